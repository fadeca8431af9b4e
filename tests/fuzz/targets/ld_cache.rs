//! glibc's `ld.so.cache`.
#![no_main]

/// The library's own is `non_exhaustive`, which the included file cannot match on from here.
#[derive(Clone, Copy)]
enum Cpu {
    X86_64,
    Aarch64,
    Ppc64le,
}

#[path = "../../../crates/cuda-shim-detect/src/formats/ld_cache.rs"]
mod ld_cache;

libfuzzer_sys::fuzz_target!(|cache: &[u8]| {
    for cpu in [Cpu::X86_64, Cpu::Aarch64, Cpu::Ppc64le] {
        assert!(ld_cache::paths(cache, cpu, "").all(|path| !path.contains('\0')));
    }
});
