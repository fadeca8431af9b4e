//! Variables such as `CFLAGS`. Any text can be read, and no option has an empty word.
#![no_main]

use cuda_shim::resolve::flags;
use cuda_shim_detect::Host;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let host = Host::new([("CFLAGS".to_owned(), text.to_owned())], "/");
    for flag in flags::find(&host, "CFLAGS", |word| word.strip_prefix("-I")) {
        assert!(!flag.word.is_empty());
    }
});
