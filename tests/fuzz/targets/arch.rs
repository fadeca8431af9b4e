//! Lists of GPU architectures: what we print for CMake and PyTorch can be read back.
#![no_main]

use cuda_shim_detect::Version;
use cuda_shim_render::arch::{ArchSpec, Support};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(spec) = text.parse::<ArchSpec>() else { return };
    assert_eq!(spec.to_string().parse::<ArchSpec>().unwrap(), spec);
    for release in [[11, 0], [12, 9], [13, 0], [99, 0]] {
        match spec.resolve_for(&Support::known(&Version::new(release)), &[]) {
            Ok(list) => {
                assert!(list.cmake().parse::<ArchSpec>().is_ok() && list.torch().parse::<ArchSpec>().is_ok());
                assert!(list.gencode().starts_with("-gencode"));
            }
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
});
