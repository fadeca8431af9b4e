//! An add-on's symbols and machine code, which tell its CUDA major, through a whole detection.
#![no_main]

libfuzzer_sys::fuzz_target!(|library: &[u8]| {
    cuda_shim_fuzz::detect_with(&[("lib/libcudnn.so.9", library)]);
});
