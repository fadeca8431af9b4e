//! What a compiler says about itself.
#![no_main]

#[path = "../../../crates/cuda-shim/src/probe/compiler/identity.rs"]
mod identity;

libfuzzer_sys::fuzz_target!(|text: &str| {
    identity::parse_dry_run(text);
    identity::parse_macros(text);
});
