//! Versions, requests, choices and target triples: whatever parses prints as something that parses the same.
#![no_main]

use std::fmt::{Debug, Display};
use std::str::FromStr;

use cuda_shim_detect::{Choice, Platform, Requirement, Version};

fn survives_printing<T: FromStr<Err: Debug> + Display + Debug + PartialEq>(text: &str) -> Option<T> {
    let value = text.parse::<T>().ok()?;
    assert_eq!(value.to_string().parse::<T>().unwrap(), value);
    Some(value)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    survives_printing::<Choice>(text);
    survives_printing::<Platform>(text);
    if let Some(request) = survives_printing::<Requirement>(text) {
        assert!(request.lowest().is_none_or(|lowest| request.accepts(lowest)));
    }
    if let Some(version) = survives_printing::<Version>(text) {
        assert!(text.parse::<Requirement>().unwrap().accepts(&version));
        assert_eq!(Version::leading(text), Some(version));
    }
    Version::leading(text);
});
