# `pkg-config` crate 0.3.34 | links, and compiles a kernel with NVRTC
step link
cargo build --locked --manifest-path "$SOURCES/crates/Cargo.toml" --target-dir target --package with-pkg-config
step run
target/debug/with-pkg-config
