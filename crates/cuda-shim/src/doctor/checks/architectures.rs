//! The GPU architectures that this shell's builds would be for.

use crate::remedy::Remedy;
use cuda_shim_detect::Toolkit;
use cuda_shim_render::arch::{ArchError, ArchSpec, Support};

use crate::doctor::context::chosen;
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};

const TORCH_VARIABLE: &str = "TORCH_CUDA_ARCH_LIST";

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let Some(toolkit) = doctor.toolkit() else { return Vec::new() };
    let in_variables = ["CUDAARCHS", TORCH_VARIABLE].into_iter().filter_map(|name| unsupported(doctor, toolkit, name));
    in_variables.chain(for_torch(doctor)).collect()
}

fn unsupported(doctor: &DoctorContext, toolkit: &Toolkit, name: &str) -> Option<Finding> {
    let value = doctor.host.variable(name)?;
    let support = Support::known(&toolkit.version);
    let error = value.parse::<ArchSpec>().ok()?.resolve_for(&support, &[]).err()?;
    if !matches!(error, ArchError::Unsupported { .. } | ArchError::Clash(_)) {
        return None;
    }
    let remedy = match ArchSpec::AllMajor.resolve_for(&support, &[]) {
        Ok(all) => Remedy::set(name, if name == TORCH_VARIABLE { all.torch() } else { all.cmake() }),
        Err(_) => Remedy::unset(&[name]),
    };
    let finding = Finding::new(
        FindingCode::UnsupportedArchitecture,
        Severity::error_if(toolkit.nvcc.is_some()),
        error.to_string(),
    );
    Some(finding.evidence([format!("{name}={value}"), chosen(toolkit)]).remedy(remedy))
}

/// PyTorch asks the GPU which architecture to build for, and fails with an `IndexError` where there is none.
pub fn for_torch(doctor: &DoctorContext) -> Option<Finding> {
    let builds_extensions = doctor.toolkit().is_some_and(|toolkit| toolkit.torch.is_some() && toolkit.nvcc.is_some());
    if !builds_extensions
        || !doctor.gpus().is_empty()
        || doctor.effective.options.arch.is_some()
        || doctor.host.variable(TORCH_VARIABLE).is_some()
    {
        return None;
    }
    let message = "there is no GPU for PyTorch to take an architecture from, so building an extension needs --arch";
    let remedy = Remedy::from(doctor.install_for("80".parse().ok()?))
        .with_note("or the architecture of the GPU that will run it");
    Some(Finding::new(FindingCode::NoArchitecture, Severity::Note, message).remedy(remedy))
}
