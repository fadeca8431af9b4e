//! Whether the prefix's Python packages have code that runs on this machine's GPUs.

use cuda_shim_detect::packages::{PackageNeeds, TORCH, has_cpu_only_torch};
use cuda_shim_render::arch::{Coverage, Gpu, describe_code};
use itertools::Itertools;

use super::packages::title;
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};
use crate::probe::driver::Driver;
use crate::remedy::{Remedy, pytorch};

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let Some(driver) = doctor.driver_with_compat() else { return Vec::new() };
    let mut findings = Vec::from_iter(cpu_build(doctor, driver));
    let (torch, others): (Vec<_>, Vec<_>) = doctor.package_needs().iter().partition(|it| it.package.name == TORCH);
    for gpu in driver.gpus.iter().unique_by(|gpu| gpu.capability.number()) {
        let of_torch = torch.iter().find_map(|needs| lacking_code(doctor, driver, gpu, needs));
        // Another PyTorch takes other builds of its extensions anyway.
        let is_replaced = |needs: &PackageNeeds| {
            needs.rejected_torch.is_some() || (of_torch.is_some() && needs.package.extends_torch())
        };
        let kept = others.iter().filter(|needs| !is_replaced(needs));
        let of_others: Vec<_> = kept.filter_map(|needs| lacking_code(doctor, driver, gpu, needs)).collect();
        findings.extend(of_torch.into_iter().chain(of_others));
    }
    findings.extend(others.iter().filter_map(|needs| major_beyond_driver(doctor, driver, needs)));
    findings
}

fn cpu_build(doctor: &DoctorContext, driver: &Driver) -> Option<Finding> {
    let gpu = driver.gpus.first()?;
    if !has_cpu_only_torch(doctor.prefix?) {
        return None;
    }
    let message = format!("PyTorch is built for the CPU alone, so it does not use {gpu}");
    let remedy = pytorch::replacement(&doctor.installer(), driver).unwrap_or_else(|| build_for(TORCH, gpu));
    Some(Finding::new(FindingCode::CpuBuild, Severity::Error, message).remedy(remedy))
}

/// A package may have a library for each architecture or CUDA release, so the one that suits the GPU best counts.
fn lacking_code(doctor: &DoctorContext, driver: &Driver, gpu: &Gpu, needs: &PackageNeeds) -> Option<Finding> {
    let package = &needs.package;
    let libraries =
        package.gpu_code().map(|(path, code)| (Coverage::of(code, gpu.capability, driver.cuda.as_ref()), path, code));
    let (coverage, path, code) = libraries.min_by_key(|(coverage, ..)| coverage.clone())?;
    // Programs use the first GPU unless told otherwise.
    let is_first = driver.gpus.first() == Some(gpu);
    let (finding_code, message) = match coverage {
        Coverage::Runs => return None,
        // No code of that major runs, which is a finding of its own.
        Coverage::NeedsDriver(release)
            if driver.cuda.as_ref()?.major() < release.major() && package.major.is_some() =>
        {
            return None;
        }
        Coverage::NeedsDriver(release) => (
            FindingCode::DriverTooOldForPtx,
            format!("{} has only PTX for {gpu}, and that needs a driver for CUDA {release}", title(needs)),
        ),
        Coverage::NoCode => (FindingCode::UnsupportedGpu, format!("{} has no code for {gpu}", title(needs))),
    };
    let replacement = match (package.name == TORCH, is_first) {
        (true, true) => pytorch::replacement(&doctor.installer(), driver),
        (true, false) => pytorch::replacement_for(&doctor.installer(), driver, &driver.gpus),
        (false, _) => None,
    };
    let finding = Finding::new(finding_code, Severity::error_if(is_first), message);
    let finding = finding.evidence([format!("{path} has {}", describe_code(code))]);
    Some(finding.remedy(replacement.unwrap_or_else(|| build_for(&package.name, gpu))))
}

/// The driver's own check covers the toolkit's major and PyTorch's.
fn major_beyond_driver(doctor: &DoctorContext, driver: &Driver, needs: &PackageNeeds) -> Option<Finding> {
    let (major, supported) = (needs.package.major?, driver.cuda.as_ref()?);
    let in_use = doctor.prefix?.torch_cuda().or(doctor.toolkit().map(|toolkit| toolkit.version.clone()));
    let is_reported = needs.rejected_torch.is_some() || in_use.is_some_and(|release| release.major() == major);
    if driver.gpus.is_empty() || major <= supported.major() || is_reported {
        return None;
    }
    let message = format!("{} is built for CUDA {major}, and the driver supports CUDA up to {supported}", title(needs));
    let advice =
        format!("install a build of {} for CUDA {}, or upgrade the driver", needs.package.name, supported.major());
    Some(Finding::new(FindingCode::DriverTooOld, Severity::Error, message).advice(advice))
}

fn build_for(package: &str, gpu: &Gpu) -> Remedy {
    let architecture = gpu.capability.number();
    Remedy::manual(format!("install a build of {package} for sm_{architecture}, or build it from source for that"))
}
