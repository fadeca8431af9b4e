//! The compiler bounds in `crt/host_config.h`.
#![no_main]

use cuda_shim::probe::compiler::Limits;

libfuzzer_sys::fuzz_target!(|header: &[u8]| {
    Limits::read(&cuda_shim_fuzz::file("host_config.h", header));
});
