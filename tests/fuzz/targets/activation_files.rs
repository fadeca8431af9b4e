//! The two files that a hook reads at every activation.
#![no_main]

use cuda_shim_render::activation::ActivationFile;
use cuda_shim_render::watch::WatchList;

libfuzzer_sys::fuzz_target!(|text: &str| {
    ActivationFile::parse(text);
    if let Some(list) = WatchList::parse(text) {
        assert_eq!(WatchList::parse(&list.to_text()), Some(list));
    }
});
