# `cust_raw` 0.11.3 | links, and calls the driver
step link
cargo build --locked --manifest-path "$SOURCES/crates/Cargo.toml" --target-dir target --package with-cust
step run
with_driver target/debug/with-cust
