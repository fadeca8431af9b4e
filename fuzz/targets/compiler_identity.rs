//! What a compiler says about itself.
#![no_main]

#[path = "../../crates/cuda-shim-detect/src/probe/compiler/identity.rs"]
mod identity;

use cuda_shim_detect::Version;
use cuda_shim_detect::probe::compiler::Family;

libfuzzer_sys::fuzz_target!(|text: &str| {
    identity::parse_dry_run(text);
    identity::parse_macros(text);
});
