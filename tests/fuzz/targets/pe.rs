//! Windows programs and DLLs.
#![no_main]

use cuda_shim_detect::formats::pe::Pe;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let pe = Pe::open(&cuda_shim_fuzz::file("library.dll", bytes)).unwrap();
    let _ = (pe.cpu(), pe.exports(), pe.imports(), pe.version_after(", V"), pe.file_version());
});
