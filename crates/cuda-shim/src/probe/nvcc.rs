//! Asks nvcc which GPU architectures it builds.

use std::collections::BTreeSet;
use std::process::Command;

use camino::Utf8Path;

use super::child::answer;
use cuda_shim_detect::Version;
use cuda_shim_render::arch::{Capability, Support};

/// What `nvcc` lists. Without an nvcc that answers, what is known of the release.
pub fn supported_architectures(release: &Version, nvcc: Option<&Utf8Path>) -> Support {
    match nvcc.and_then(list_gpu_code) {
        Some(capabilities) => Support::listed(release, capabilities),
        None => Support::known(release),
    }
}

fn list_gpu_code(nvcc: &Utf8Path) -> Option<BTreeSet<Capability>> {
    let output = answer(Command::new(nvcc).arg("--list-gpu-code")).filter(|output| output.status.success())?;
    let listing = String::from_utf8_lossy(&output.stdout);
    let numbers = listing.split_whitespace().filter_map(|word| word.strip_prefix("sm_")?.parse::<u32>().ok());
    let capabilities: BTreeSet<_> = numbers.map(|number| Capability::new(number / 10, number % 10)).collect();
    (!capabilities.is_empty()).then_some(capabilities)
}
