# `cudarc` 0.19.10 | links, and compiles a kernel with NVRTC
step link
cargo build --locked --manifest-path "$SOURCES/crates/Cargo.toml" --target-dir target --package with-cudarc
step run
with_driver target/debug/with-cudarc
