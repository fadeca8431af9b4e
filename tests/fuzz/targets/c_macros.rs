//! Version macros. A definition on the first line wins, whatever follows it.
#![no_main]

use cuda_shim_detect::formats::c_header::number;

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    number(source, "V");
    assert_eq!(number(&[b"#define V 12090\n", source].concat(), "V"), Some(12090));
});
