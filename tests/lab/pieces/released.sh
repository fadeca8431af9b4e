# shellcheck shell=bash
# The binary of release 0.1.0, built from this checkout's history. A shallow clone lacks that commit.

mkdir -p "$PIECE/source"
# shellcheck disable=SC2154  # `provision` sets it.
git -C "$here/../.." archive ff15e89b14448c378d4a8ba04efb8ea5ab392993 | tar -x -C "$PIECE/source"
cargo build --quiet --locked --manifest-path "$PIECE/source/Cargo.toml" --target-dir "$PIECE/source/target" --bin cuda-shim
mv "$PIECE/source/target/debug/cuda-shim" "$PIECE"
rm -r "$PIECE/source"
