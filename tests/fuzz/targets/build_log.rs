//! The output of a build. What is quoted from it is safe to print.
#![no_main]

use cuda_shim::doctor::log::scan;
use cuda_shim_detect::catalog::Lookup;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let scan = scan(bytes, &Lookup::new(&[])).unwrap();
    for sighting in scan.sightings {
        assert!((1..=scan.lines).contains(&sighting.line));
        assert!(!sighting.text.contains(char::is_control));
    }
});
