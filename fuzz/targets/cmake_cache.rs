//! What CMake remembers in a build folder. Windows' line ends change nothing.
#![no_main]

#[path = "../../crates/cuda-shim/src/doctor/cmake_cache.rs"]
mod cmake_cache;

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert!(cmake_cache::paths(text).eq(cmake_cache::paths(&text.replace('\n', "\r\n"))));
    cmake_cache::nvcc_version(text);
});
