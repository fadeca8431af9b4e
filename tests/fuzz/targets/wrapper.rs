//! Shell scripts that stand in for nvcc.
#![no_main]

#[path = "../../../crates/cuda-shim-detect/src/formats/wrapper.rs"]
mod wrapper;

libfuzzer_sys::fuzz_target!(|script: &str| {
    wrapper::nvcc_paths(script);
});
