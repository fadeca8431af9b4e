lab := env("CUDA_SHIM_LAB", home_directory() / ".cache/cuda-shim-lab")
as_root := if `id -u` == "0" { "" } else { "sudo --preserve-env" }

# List the recipes
default:
    @{{ just_executable() }} --list

# Build and run an ordinary CUDA project against NVIDIA's wheels
demo:
    tests/demo

# Run the quick tier and the lab's tests
test *arguments:
    tests/run {{ arguments }}

# Kills, a full disk, overlayfs and other users, as root in a private mount namespace
faults *arguments:
    tests/lab/provision tools wheels13
    CUDA_SHIM_LAB="{{ lab }}" cargo test --locked --test faults \
        --config 'target."cfg(unix)".runner = "{{ as_root }} unshare --mount"' -- --show-output {{ arguments }}

# Build for Windows and test under wine; needs wine and mingw
windows *arguments:
    tests/wine/run {{ arguments }}

# Check formatting, and lint the Rust, shell and Python code
lint:
    cargo fmt --all --check
    cargo clippy --workspace --all-targets --locked -- -D warnings
    cargo clippy --test lab --test faults --test wine --locked -- -D warnings
    cargo fmt --manifest-path tests/fuzz/Cargo.toml --check
    cargo clippy --manifest-path tests/fuzz/Cargo.toml --target-dir target --no-default-features -- -D warnings
    tests/lab/provision tools linters
    git grep -lE '^(#!.*\b(ba)?sh|# shellcheck shell=.*)$' -- ':!templates' ':!*.rs' ':!*.md' ':!*.snap' ':!justfile' \
        | xargs "{{ lab }}/tools/bin/shellcheck" --external-sources
    "{{ lab }}/tools/bin/shellcheck" tests/projects/checks/*.sh
    git ls-files -z '*.py' | xargs -0 "{{ lab }}/linters/bin/ruff" check --no-cache
    git ls-files -z 'templates/python/*.py' 'packaging/auto/*.py' \
        | xargs -0 "{{ lab }}/linters/bin/mypy" --strict --cache-dir target/mypy

# Check the dependencies' licences and sources, and the workflows
audit:
    tests/lab/provision auditors tools
    cargo fetch --locked
    "{{ lab }}/auditors/bin/cargo-deny" --offline check bans licenses sources
    "{{ lab }}/auditors/bin/actionlint" -shellcheck "{{ lab }}/tools/bin/shellcheck"

# Build published projects with and without cuda-shim; takes about 20 GB
projects *filters:
    cargo build --locked
    tests/projects/run target/debug/cuda-shim {{ filters }}

# Go from bare environments to builds, one at a time; each takes about 7 GB
journeys *names:
    tests/journeys/run {{ names }}

# Measure cuda-shim beside its peers
bench *options:
    cargo build --locked --release
    tests/bench/run target/release/cuda-shim {{ options }}

# Build the crates, the wheels and the conda package, and try each outside the checkout
packages *kinds:
    packaging/try {{ kinds }}

# Fuzz each parser for ten minutes; needs cargo-fuzz and a nightly toolchain
fuzz seconds="600" *targets:
    tests/fuzz/run {{ seconds }} {{ targets }}
