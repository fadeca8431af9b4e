//! What Meson remembers in a build folder.
#![no_main]

use cuda_shim::doctor::meson_info;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = (meson_info::dependencies(text), meson_info::cuda_compiler(text), meson_info::source_folder(text));
});
