//! Another release in the system's own folders, where CMake looks before it asks our nvcc.

use crate::remedy::Remedy;
use cuda_shim_detect::{Host, Prefix, Toolkit};
use cuda_shim_render::paths::TOOLCHAIN_FILE;
use cuda_shim_render::text::quoted;

use crate::doctor::context::chosen;
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};
use crate::resolve::mixing::other_toolkit_in_usr;

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let Some((prefix, toolkit)) = doctor.prefix.zip(doctor.toolkit()) else { return Vec::new() };
    // Activation names the root, which CMake then prefers. Without an install, the prefix leads CMake nowhere.
    if doctor.is_activated() || doctor.command.recorded.is_none() {
        return Vec::new();
    }
    Vec::from_iter(beside(doctor.host, prefix, toolkit, doctor.activate()))
}

/// The finding, if `/usr` has another release that the prefix cannot keep CMake from. `activate` is the remedy for a shell.
pub fn beside(host: &Host, prefix: &Prefix, toolkit: &Toolkit, activate: Remedy) -> Option<Finding> {
    let (usr, other) = other_toolkit_in_usr(host, toolkit)?;
    let is_systems = |name: &&str| {
        let mut named = host.variable(name).into_iter().flat_map(|cc| host.programs(cc).next().or(Some(cc.into())));
        named.any(|compiler| compiler.starts_with("/usr/bin") || compiler.starts_with("/bin"))
    };
    let cause = match ["CXX", "CC"].into_iter().find(is_systems) {
        _ if toolkit.nvcc.is_none() => "no nvcc in the prefix".to_owned(),
        Some(name) => format!("{name} set"),
        None => return None,
    };
    let message = format!(
        "{usr} has CUDA {}, and with only CMAKE_PREFIX_PATH and {cause}, CMake takes that nvcc for CUDA {}",
        other.release(),
        toolkit.version.release()
    );
    let toolchain_file = quoted(prefix.path.join(TOOLCHAIN_FILE).as_str());
    let remedy = activate.with_note(format!("or pass CMake -DCMAKE_TOOLCHAIN_FILE={toolchain_file}"));
    let finding = Finding::new(FindingCode::OtherCudaOnSystem, Severity::Warning, message);
    Some(finding.evidence([chosen(toolkit)]).remedy(remedy))
}
