lab := env("CUDA_SHIM_LAB", home_directory() / ".cache/cuda-shim-lab")

# List the recipes
default:
    @{{ just_executable() }} --list

# Build and run an ordinary CUDA project against NVIDIA's wheels
demo:
    tests/demo

# Provision the lab and run the tests
test *arguments:
    tests/run {{ arguments }}

# Kills, a full disk, overlayfs and other users; needs root
faults:
    cargo test --locked --test faults -- --nocapture --test-threads 1

# Check formatting, Rust lints and shell code
lint:
    cargo fmt --all --check
    cargo clippy --workspace --all-targets --locked -- -D warnings
    tests/lab/provision tools
    git grep -lE '^(#!.*\b(ba)?sh|# shellcheck shell=.*)$' -- ':!templates' ':!*.rs' ':!*.md' ':!justfile' \
        | xargs "{{ lab }}/tools/bin/shellcheck" --external-sources
