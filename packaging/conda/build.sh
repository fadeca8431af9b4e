#!/usr/bin/env bash
set -euo pipefail

cargo install --locked --no-track --root "$PREFIX" --path crates/cuda-shim
packaging/licences >LICENSE-DEPENDENCIES
cp -R "$RECIPE_DIR/files/." "$PREFIX"

completions() {
  "$PREFIX/bin/cuda-shim" completions "$1" >"$1.completions"
  install -D -m 644 "$1.completions" "$PREFIX/share/$2"
}
completions bash bash-completion/completions/cuda-shim
completions fish fish/vendor_completions.d/cuda-shim.fish
completions zsh zsh/site-functions/_cuda-shim
