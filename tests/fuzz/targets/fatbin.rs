//! The section in which nvcc keeps a binary's kernels.
#![no_main]

use cuda_shim_detect::formats::fatbin::GpuCode;
use cuda_shim_render::arch::{Capability, Coverage, describe_code};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(code) = GpuCode::read(bytes, Some(0..bytes.len() as u64)) {
        assert!(code.groups.iter().all(|group| group.count > 0 && !group.images.is_empty()));
        let _ = (Coverage::of(&code, Capability::new(9, 0), Some(&"12.8".parse().unwrap())), describe_code(&code));
    }
});
