//! Parts of the install that are missing or do not belong together. Detection finds most of them.

use cuda_shim_detect::model::arch::ArchSpec;
use cuda_shim_detect::{Problem, ProblemKind as Kind, Toolkit};

use crate::diagnose::context::chosen;
use crate::diagnose::{DoctorContext, Finding, FindingCode, Severity};

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let mut findings: Vec<_> = doctor.detection.problems.iter().map(|problem| graded(doctor, problem)).collect();
    match &doctor.detection.toolkit {
        Ok(toolkit) => {
            findings.extend(nvcc_needs(doctor, toolkit));
            findings.extend(nvrtc_builtins(doctor, toolkit));
            findings.extend(old_nvjitlink(doctor, toolkit));
        }
        Err(problem) => findings.insert(0, Finding { severity: Severity::Error, ..graded(doctor, problem) }),
    }
    if let Some(Err(failure)) = &doctor.resolution {
        let finding = Finding::new(FindingCode::UnsupportedArchitecture, Severity::Error, &failure.message);
        findings
            .push(finding.evidence(doctor.toolkit().map(chosen)).fix(doctor.install_for(Some(&ArchSpec::AllMajor))));
    }
    findings
}

fn graded(doctor: &DoctorContext, problem: &Problem) -> Finding {
    use Severity::{Error, Note, Warning};
    let (code, severity) = match problem.kind {
        Kind::NoToolkit => (FindingCode::NoToolkit, Error),
        Kind::UnmetChoice => (FindingCode::UnmetChoice, Error),
        Kind::MissingPart => (FindingCode::MissingPart, Error),
        Kind::MissingNvcc => (FindingCode::MissingNvcc, Warning),
        Kind::ForeignNvcc => (FindingCode::ForeignNvcc, Warning),
        // A mixture that no build survives leaves no toolkit, and is an error for that reason.
        Kind::MixedRelease => (FindingCode::MixedRelease, Warning),
        // An environment that only runs programs has add-ons without headers.
        Kind::IncompleteAddon => (FindingCode::IncompleteAddon, Warning),
        Kind::AddonMismatch => (FindingCode::AddonMismatch, Error),
        Kind::WrongMajor => (FindingCode::WrongMajor, Error),
        Kind::UnknownMajor => (FindingCode::UnknownMajor, Note),
        Kind::TorchMismatch => (FindingCode::TorchMismatch, Error),
        Kind::WrongProcessor => (FindingCode::WrongProcessor, Error),
        Kind::StrayVariable => (FindingCode::StrayVariable, Warning),
        _ => (FindingCode::Unreadable, Error),
    };
    let passed_over = || {
        let toolkits = doctor.detection.candidates.iter().filter(|candidate| candidate.name == "cuda");
        let line = |found: &cuda_shim_detect::Candidate| {
            Some(format!("found: CUDA {} in {}", found.version.as_ref()?, found.source.path))
        };
        toolkits.filter_map(line).collect()
    };
    let evidence = doctor.toolkit().map_or_else(passed_over, |toolkit| vec![chosen(toolkit)]);
    let fix = problem.fix.clone().or((severity == Error).then(|| "reinstall the package that owns the file".into()));
    Finding { fix, ..Finding::new(code, severity, &problem.message).evidence(evidence) }
}

/// nvcc runs ptxas for every kernel, and links every program to the static runtime unless told otherwise.
fn nvcc_needs(doctor: &DoctorContext, toolkit: &Toolkit) -> Vec<Finding> {
    let Some(nvcc) = &toolkit.nvcc else { return Vec::new() };
    let ptxas = format!("bin/{}", doctor.host.platform().program("ptxas"));
    let lacks_archive = toolkit.component("cudart").is_some() && toolkit.library("cudart_static").is_none();
    let gaps = [
        (toolkit.tool(&ptxas).is_none(), "nvcc", "nvcc lacks ptxas, so it compiles no kernel"),
        (lacks_archive, "cudart", "nvcc lacks the static runtime, so it links no program"),
    ];
    let finding = |(_, component, message): (bool, &str, &str)| {
        Finding::new(FindingCode::MissingPart, Severity::Error, message)
            .evidence([&nvcc.path])
            .fix(doctor.reinstall_component(toolkit, component))
    };
    gaps.into_iter().filter(|(is_missing, ..)| *is_missing).map(finding).collect()
}

/// NVRTC opens this library by name, so nothing notices its absence until a kernel is compiled.
fn nvrtc_builtins(doctor: &DoctorContext, toolkit: &Toolkit) -> Option<Finding> {
    let nvrtc = toolkit.library("nvrtc").filter(|library| !library.is_static())?;
    toolkit.library("nvrtc-builtins").is_none().then(|| {
        Finding::new(
            FindingCode::MissingPart,
            Severity::Error,
            "NVRTC lacks libnvrtc-builtins, so it loads but compiles nothing",
        )
        .evidence([&nvrtc.path])
        .fix(doctor.reinstall_component(toolkit, "nvrtc"))
    })
}

/// cuSPARSE calls nvJitLink by names that hold its own release, such as `__nvJitLinkAddData_12_4`.
fn old_nvjitlink(doctor: &DoctorContext, toolkit: &Toolkit) -> Option<Finding> {
    toolkit.library("cusparse")?;
    let linker = toolkit.components.iter().find(|component| component.name() == "nvjitlink")?;
    let version = linker.version.as_ref().filter(|version| version.release() < toolkit.version.release())?;
    let message =
        "nvJitLink is older than the toolkit, so cuSPARSE may fail to load with an undefined __nvJitLink symbol";
    let finding = Finding::new(FindingCode::MixedRelease, Severity::Warning, message)
        .evidence([format!("nvJitLink {version} in {}", linker.source.path), chosen(toolkit)]);
    Some(finding.fix(doctor.add_component("nvjitlink")))
}
