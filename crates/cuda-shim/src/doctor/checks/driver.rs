//! The driver and its GPUs, against the toolkit.

use crate::probe::driver::{Driver, DriverError};
use crate::probe::nvcc::supported_architectures;
use crate::remedy::Remedy;
use cuda_shim_detect::{Toolkit, Version};
use cuda_shim_render::arch::{Fit, Gpu, Support};

use super::driver_path::{self, NO_DEVICE, cuda_status};
use crate::doctor::context::chosen;
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};
use crate::probe::gpus::TIMEOUT_VARIABLE;

/// `NVML_ERROR_LIB_RM_VERSION_MISMATCH`.
const NVML_MISMATCH: i32 = 18;
// Values of `CUresult`.
const SYSTEM_NOT_READY: i32 = 802;
const SYSTEM_DRIVER_MISMATCH: i32 = 803;
const COMPAT_NOT_SUPPORTED_ON_DEVICE: i32 = 804;
const UNKNOWN: i32 = 999;

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let mut findings = driver_path::stubs(doctor);
    // A stub reports no real version or GPU, so the other checks would mislead.
    if driver_path::loads_a_stub(doctor) {
        return findings;
    }
    let wrong_driver = driver_path::wsl(doctor).or_else(|| driver_path::compat(doctor));
    let explains_failure = wrong_driver.as_ref().is_some_and(|finding| finding.severity == Severity::Error);
    findings.extend(wrong_driver);
    if !explains_failure {
        findings.extend(driver_status(doctor));
    }
    findings.extend(fit(doctor));
    findings
}

/// Whether the driver and the GPUs run what the toolkit builds.
pub fn fit(doctor: &DoctorContext) -> Vec<Finding> {
    let (Some(toolkit), Ok(driver)) = (doctor.native_toolkit(), &doctor.driver) else { return Vec::new() };
    driver_too_old(doctor, toolkit, driver).into_iter().chain(gpus(doctor, toolkit, &driver.gpus)).collect()
}

fn driver_status(doctor: &DoctorContext) -> Option<Finding> {
    let libraries = &doctor.driver_libraries;
    let paths = || libraries.cuda.iter().chain(&libraries.nvml);
    let driver = match &doctor.driver {
        Ok(driver) => driver,
        Err(cause) => {
            let fix =
                format!("see `sudo dmesg | grep NVRM`, then reboot; {TIMEOUT_VARIABLE}=60 waits longer for a slow one");
            return Some(
                Finding::new(FindingCode::DriverUnresponsive, Severity::Error, cause).evidence(paths()).advice(fix),
            );
        }
    };
    let failures = || driver.cuda_failure.iter().chain(&driver.nvml_failure);
    let is_mismatched = matches!(driver.nvml_failure, Some(DriverError::Call { status: NVML_MISMATCH, .. }));
    if libraries.cuda.is_none() {
        let message = "no NVIDIA driver is in the loader's reach: building works, and running on a GPU does not";
        return Some(Finding::new(FindingCode::NoDriver, Severity::Note, message).evidence(paths()));
    }
    if driver.cuda_failure.is_none() && !driver.gpus.is_empty() {
        return None;
    }
    if driver.cuda_failure.is_none() || cuda_status(driver) == Some(NO_DEVICE) && !is_mismatched {
        return Some(no_gpu(doctor).evidence(failures()));
    }
    let (message, fix) = match cuda_status(driver) {
        status if is_mismatched || matches!(status, Some(SYSTEM_DRIVER_MISMATCH | COMPAT_NOT_SUPPORTED_ON_DEVICE)) => (
            "the driver's libraries and its kernel module are of different versions, as after an upgrade",
            "sudo reboot",
        ),
        Some(SYSTEM_NOT_READY) => {
            ("the GPUs wait for NVSwitch's fabric manager", "sudo systemctl start nvidia-fabricmanager")
        }
        Some(UNKNOWN) => (
            "the driver fails to start, as it may after a suspend",
            "sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm",
        ),
        _ => ("the driver fails to start", "reinstall the NVIDIA driver, then reboot"),
    };
    Some(
        Finding::new(FindingCode::DriverFailed, Severity::Error, message)
            .evidence(paths())
            .evidence(failures())
            .advice(fix),
    )
}

fn no_gpu(doctor: &DoctorContext) -> Finding {
    const NAME: &str = "CUDA_VISIBLE_DEVICES";
    let finding =
        Finding::new(FindingCode::NoGpu, Severity::Note, "the driver shows programs no GPU: building still works");
    match doctor.host.raw_variable(NAME) {
        Some(value) => finding.evidence([format!("{NAME}={value}")]).remedy(Remedy::unset(&[NAME])),
        None => finding,
    }
}

fn driver_too_old(doctor: &DoctorContext, toolkit: &Toolkit, driver: &Driver) -> Option<Finding> {
    let release = toolkit.version.release();
    let supported = driver.cuda.as_ref().filter(|supported| **supported < release)?;
    // Within a major, from CUDA 11 on, a driver runs a newer toolkit's machine code but cannot compile its PTX.
    let finding = if supported.major() < release.major() || release.major() < 11 {
        let message = format!(
            "the driver is too old for CUDA {}: programs build, and fail at their first CUDA call",
            release.major()
        );
        Finding::new(FindingCode::DriverTooOld, Severity::Error, message)
    } else {
        let message = format!(
            "the driver is too old for CUDA {release}'s PTX: machine code for the GPU runs (see `cuda-shim arch`), and PTX does not"
        );
        Finding::new(FindingCode::DriverTooOldForPtx, Severity::Warning, message)
    };
    let name = driver.version.as_ref().map_or("the driver".into(), |version| format!("driver {version}"));
    let evidence = [format!("{name} supports CUDA up to {supported}"), chosen(toolkit)];
    let switch = doctor.switch_release(|release| doctor.suits_machine(release));
    let remedy =
        switch.map_or(Remedy::manual("upgrade the driver"), |switch| switch.with_note("or upgrade the driver"));
    Some(finding.evidence(evidence).remedy(remedy))
}

fn gpus(doctor: &DoctorContext, toolkit: &Toolkit, gpus: &[Gpu]) -> Vec<Finding> {
    let Some(first) = gpus.first() else { return Vec::new() };
    let support = supported_architectures(&toolkit.version, doctor.command.trust.nvcc(toolkit));
    let release = toolkit.version.release();
    let mut findings = Vec::new();
    for gpu in gpus {
        let finding = match support.fit(gpu.capability) {
            Fit::Exact => continue,
            Fit::TooOld => {
                let message = format!("CUDA {release} has dropped {gpu}, so no kernel runs on it");
                // Programs use the first GPU unless told otherwise.
                Finding::new(FindingCode::GpuTooOld, Severity::error_if(gpu == first), message)
            }
            fit => {
                let effect = match fit {
                    Fit::Relative(nearest) => format!("build for {nearest}, whose machine code runs there"),
                    _ => "only PTX runs there, which the driver compiles at start-up".into(),
                };
                let message = format!("{gpu} is newer than CUDA {release}, so nvcc rejects its architecture; {effect}");
                Finding::new(FindingCode::GpuTooNew, Severity::Warning, message)
            }
        };
        let builds_for_it = |release: &Version| Support::known(release).fit(gpu.capability) == Fit::Exact;
        let switch = doctor.switch_release(|release| builds_for_it(release) && doctor.suits_machine(release));
        let remedy = switch.unwrap_or(Remedy::manual("install a CUDA release that supports this GPU"));
        let finding = finding.evidence([chosen(toolkit)]).remedy(remedy);
        if !findings.contains(&finding) {
            findings.push(finding);
        }
    }
    findings
}
