//! What CMake remembers in a build folder. Windows' line ends change nothing.
#![no_main]

use cuda_shim::doctor::cmake_cache;

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert!(cmake_cache::paths(text).eq(cmake_cache::paths(&text.replace('\n', "\r\n"))));
    let _ = (cmake_cache::nvcc_version(text), cmake_cache::found_versions(text).count());
    cmake_cache::pc_versions(text).count();
});
