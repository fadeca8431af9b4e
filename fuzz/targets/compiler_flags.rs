//! Variables such as `CFLAGS`. The command that takes an option out is one assignment, whatever the text.
#![no_main]

use cuda_shim::diagnose::flags;
use cuda_shim_detect::Host;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let host = Host::new([("CFLAGS".to_owned(), text.to_owned())], "/");
    for flag in flags::find(&host, "CFLAGS", |word| word.strip_prefix("-I")) {
        assert!(!flag.value.is_empty() && text.contains(flag.value));
        let words = shlex::split(&flag.removal.to_string()).unwrap();
        assert!(words.len() == 2 && words[1].starts_with("CFLAGS="), "{words:?}");
    }
});
