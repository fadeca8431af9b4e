//! Function declarations. Every name becomes a symbol of a stub, so it must be an identifier.
#![no_main]

use cuda_shim_detect::formats::c_header::functions;

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    for name in functions(source, "API") {
        assert!(!name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'), "{name:?}");
    }
});
