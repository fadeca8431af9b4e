//! ELF libraries, programs and archives.
#![no_main]

use cuda_shim_detect::formats::elf::Elf;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let elf = Elf::open(&cuda_shim_fuzz::file("library", bytes)).unwrap();
    let _ =
        (elf.cpu(), elf.dynamic(), elf.version_after(", V"), elf.versions_needed("libc.so.6"), elf.versions_defined());
    elf.gpu_code();
});
