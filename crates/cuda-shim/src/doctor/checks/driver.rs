//! The driver and its GPUs, against the toolkit.

use crate::probe::compat;
use crate::probe::driver::{Driver, DriverError};
use crate::probe::nvcc::supported_architectures;
use crate::remedy::{Remedy, pytorch};
use cuda_shim_detect::{Toolkit, Version};
use cuda_shim_render::Choices;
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
    findings.extend(wrong_driver.or_else(|| driver_status(doctor)));
    findings.extend(fit(doctor));
    findings
}

/// Whether the driver and the GPUs run what the toolkit builds, and what the packages are built for.
pub fn fit(doctor: &DoctorContext) -> Vec<Finding> {
    let mut findings = Vec::from_iter(driver_too_old(doctor));
    findings.extend(required_compat(doctor));
    findings.extend(doctor.native_toolkit().into_iter().flat_map(|toolkit| gpus(doctor, toolkit, doctor.gpus())));
    findings
}

/// The latest release that anything in the prefix is built for.
fn needed_release(doctor: &DoctorContext) -> Option<Version> {
    let of_packages = doctor.command.packages.newest_major().map(|major| Version::new([major, 0]));
    let of_torch = doctor.prefix.and_then(|prefix| prefix.torch_cuda());
    doctor.native_toolkit().map(|toolkit| toolkit.version.release()).max(of_torch).max(of_packages)
}

fn required_compat(doctor: &DoctorContext) -> Option<Finding> {
    if !doctor.effective.requires_compat() || compat::folder_in(&doctor.prefix?.path).is_some() {
        return None;
    }
    let finding = Finding::new(
        FindingCode::CompatDriver,
        Severity::Error,
        "the compatibility driver is required, and the prefix has none",
    );
    Some(finding.remedy(doctor.installer().provide_compat(needed_release(doctor).as_ref())))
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

fn driver_too_old(doctor: &DoctorContext) -> Option<Finding> {
    let (release, driver) = (needed_release(doctor)?, doctor.driver_with_compat()?);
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
    let mut finding = finding
        .evidence([format!("{name} supports CUDA up to {supported}")])
        .evidence(doctor.native_toolkit().map(chosen));
    let failure = doctor.compat.as_ref().and_then(|compat| compat.answer.as_ref().err());
    finding = finding
        .evidence(failure.map(|cause| format!("the prefix's compatibility driver does not start here: {cause}")));
    let remedy = match (can_use_compat(doctor, &release), finding.severity) {
        (true, Severity::Error) => Some(doctor.run_time_installer().provide_compat(Some(&release))),
        (true, _) => Some(doctor.run_time_installer().fix_command().with(["--require", Choices::COMPAT]).into()),
        (false, _) => other_pytorch(doctor, driver).or_else(|| {
            let is_toolkit_too_new = doctor.native_toolkit().is_none_or(|it| it.version.release() > *supported);
            is_toolkit_too_new.then(|| doctor.switch_release(|release| doctor.suits_machine(release)))?
        }),
    };
    Some(finding.remedy(
        remedy.map_or(Remedy::manual("upgrade the driver"), |remedy| remedy.with_note("or upgrade the driver")),
    ))
}

/// A PyTorch that the driver runs, if the prefix has one of a later major.
fn other_pytorch(doctor: &DoctorContext, driver: &Driver) -> Option<Remedy> {
    if doctor.prefix?.torch_cuda()?.major() <= driver.cuda.as_ref()?.major() {
        return None;
    }
    pytorch::replacement(&doctor.installer(), driver)
}

/// Whether fetching a compatibility driver for `release` is worth a try.
fn can_use_compat(doctor: &DoctorContext, release: &Version) -> bool {
    let has_failed = doctor.compat.as_ref().is_some_and(|compat| compat.answer.is_err());
    let suits_gpu =
        |gpu: &Gpu| compat::is_supported_on(gpu) && Support::known(release).fit(gpu.capability) != Fit::TooOld;
    doctor.prefix.is_some() && !has_failed && !cfg!(windows) && doctor.gpus().first().is_some_and(suits_gpu)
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
