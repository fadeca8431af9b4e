//! NVIDIA's wheels whose files are not what their records say. `pip check` does not see these.

use crate::remedy::{Installer, damage};
use cuda_shim_detect::Toolkit;
use cuda_shim_detect::catalog::wheel_major;
use cuda_shim_detect::machine::distributions::Distribution;

use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};

/// The most files that one finding lists.
const SHOWN: usize = 3;

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    damaged(&doctor.installer(), doctor.toolkit(), false)
}

/// Only the wheels that another major's has overwritten. Where there is no such pair, it looks at no file.
pub fn overwritten(installer: &Installer, toolkit: Option<&Toolkit>) -> Vec<Finding> {
    damaged(installer, toolkit, true)
}

fn damaged(installer: &Installer, toolkit: Option<&Toolkit>, only_with_rival: bool) -> Vec<Finding> {
    let Some(prefix) = installer.prefix else { return Vec::new() };
    let wheels = damage::nvidia_wheels(prefix);
    let in_use = prefix.torch_cuda().or(toolkit.map(|toolkit| toolkit.version.clone())).map(|it| it.major());
    let in_use = in_use.or_else(|| wheels.iter().filter_map(|wheel| wheel_major(&wheel.name).1).max());
    let mut findings = Vec::new();
    // The wheels of an add-on for two majors own the same files, so only one of them can be whole.
    for wheel in wheels.iter().filter(|wheel| wheel_major(&wheel.name).1.is_none_or(|major| Some(major) == in_use)) {
        let rival = damage::rival(wheel, &wheels);
        if rival.is_some() || !only_with_rival {
            findings.extend(finding(installer, wheel, rival));
        }
    }
    findings
}

fn finding(installer: &Installer, wheel: &Distribution, rival: Option<&Distribution>) -> Option<Finding> {
    let mut evidence = damage::differences(wheel, rival.is_some());
    if evidence.is_empty() {
        return None;
    }
    if evidence.len() > SHOWN {
        let more = evidence.len() - SHOWN;
        evidence.truncate(SHOWN);
        evidence.push(format!("and {more} more"));
    }
    let message = match rival {
        Some(rival) => format!(
            "{} has overwritten files of {} {}, since the two own the same paths",
            rival.name, wheel.name, wheel.version
        ),
        None => format!("{} {} is on record, but some of its files are gone or damaged", wheel.name, wheel.version),
    };

    Some(
        Finding::new(FindingCode::DamagedPackage, Severity::Error, message)
            .evidence(evidence)
            .remedy(installer.repair_wheel(wheel)),
    )
}
