//! Another release in the system's own folders, where CMake looks before it asks our nvcc.

use crate::remedy::Remedy;
use cuda_shim_detect::{Host, Prefix, Toolkit};
use cuda_shim_render::paths::TOOLCHAIN_FILE;
use cuda_shim_render::text::quoted;

use super::variables::release_at;
use crate::doctor::context::chosen;
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let Some((prefix, toolkit)) = doctor.prefix.zip(doctor.toolkit()) else { return Vec::new() };
    // Activation names the root, which CMake then prefers. Without an install, the prefix leads CMake nowhere.
    if doctor.is_activated() || doctor.command.recorded.is_none() {
        return Vec::new();
    }
    Vec::from_iter(beside(doctor.host, prefix, toolkit, doctor.activate()))
}

/// The finding, if `/usr` has another release than the toolkit's. `activate` is the remedy for a shell.
pub fn beside(host: &Host, prefix: &Prefix, toolkit: &Toolkit, activate: Remedy) -> Option<Finding> {
    let usr = host.system_path("/usr");
    let ours = toolkit.version.release();
    let other = release_at(&usr, toolkit).filter(|other| *other != ours && !toolkit.platform.is_windows())?;
    let message = format!(
        "{usr} has CUDA {other}, and with only CMAKE_PREFIX_PATH, CMake takes its nvcc or its libraries and mixes them with CUDA {ours}"
    );
    let toolchain_file = quoted(prefix.path.join(TOOLCHAIN_FILE).as_str());
    let remedy = activate.with_note(format!("or pass CMake -DCMAKE_TOOLCHAIN_FILE={toolchain_file}"));
    let finding = Finding::new(FindingCode::OtherCudaOnSystem, Severity::Warning, message);
    Some(finding.evidence([chosen(toolkit)]).remedy(remedy))
}
