//! Parts of the install that are missing or do not belong together. Detection finds most of them.

use cuda_shim_detect::arch::Spec;
use cuda_shim_detect::{Problem, ProblemKind as Kind, Toolkit};

use crate::doctor::patient::chosen;
use crate::doctor::{Code, Finding, Patient, Severity};

pub fn check(patient: &Patient) -> Vec<Finding> {
    let mut findings: Vec<_> = patient.detection.problems.iter().map(|problem| graded(patient, problem)).collect();
    match &patient.detection.toolkit {
        Ok(toolkit) => {
            findings.extend(nvcc_needs(patient, toolkit));
            findings.extend(nvrtc_builtins(patient, toolkit));
            findings.extend(old_nvjitlink(patient, toolkit));
        }
        Err(problem) => findings.insert(0, Finding { severity: Severity::Error, ..graded(patient, problem) }),
    }
    if let Some(Err(failure)) = &patient.setup {
        let finding = Finding::new(Code::UnsupportedArchitecture, Severity::Error, &failure.message);
        findings.push(finding.evidence(patient.toolkit().map(chosen)).fix(patient.install_for(Some(&Spec::AllMajor))));
    }
    findings
}

fn graded(patient: &Patient, problem: &Problem) -> Finding {
    use Severity::{Error, Note, Warning};
    let (code, severity) = match problem.kind {
        Kind::NoToolkit => (Code::NoToolkit, Error),
        Kind::UnmetChoice => (Code::UnmetChoice, Error),
        Kind::MissingPart => (Code::MissingPart, Error),
        Kind::MissingNvcc => (Code::MissingNvcc, Warning),
        Kind::ForeignNvcc => (Code::ForeignNvcc, Warning),
        // A mixture that no build survives leaves no toolkit, and is an error for that reason.
        Kind::MixedRelease => (Code::MixedRelease, Warning),
        // An environment that only runs programs has add-ons without headers.
        Kind::IncompleteAddon => (Code::IncompleteAddon, Warning),
        Kind::AddonMismatch => (Code::AddonMismatch, Error),
        Kind::WrongMajor => (Code::WrongMajor, Error),
        Kind::UnknownMajor => (Code::UnknownMajor, Note),
        Kind::TorchMismatch => (Code::TorchMismatch, Error),
        Kind::WrongProcessor => (Code::WrongProcessor, Error),
        Kind::StrayVariable => (Code::StrayVariable, Warning),
        _ => (Code::Unreadable, Error),
    };
    let passed_over = || {
        let toolkits = patient.detection.candidates.iter().filter(|candidate| candidate.name == "cuda");
        let line = |found: &cuda_shim_detect::Candidate| {
            Some(format!("found: CUDA {} in {}", found.version.as_ref()?, found.source.path))
        };
        toolkits.filter_map(line).collect()
    };
    let evidence = patient.toolkit().map_or_else(passed_over, |toolkit| vec![chosen(toolkit)]);
    let fix = problem.fix.clone().or((severity == Error).then(|| "reinstall the package that owns the file".into()));
    Finding { fix, ..Finding::new(code, severity, &problem.message).evidence(evidence) }
}

/// nvcc runs ptxas for every kernel, and links every program to the static runtime unless told otherwise.
fn nvcc_needs(patient: &Patient, toolkit: &Toolkit) -> Vec<Finding> {
    let Some(nvcc) = &toolkit.nvcc else { return Vec::new() };
    let ptxas = format!("bin/{}", patient.host.platform().program("ptxas"));
    let lacks_archive = toolkit.component("cudart").is_some() && toolkit.library("cudart_static").is_none();
    let gaps = [
        (toolkit.tool(&ptxas).is_none(), "nvcc", "nvcc lacks ptxas, so it compiles no kernel"),
        (lacks_archive, "cudart", "nvcc lacks the static runtime, so it links no program"),
    ];
    let finding = |(_, part, message): (bool, &str, &str)| {
        Finding::new(Code::MissingPart, Severity::Error, message)
            .evidence([&nvcc.path])
            .fix(patient.mend_part(toolkit, part))
    };
    gaps.into_iter().filter(|(is_missing, ..)| *is_missing).map(finding).collect()
}

/// NVRTC opens this library by name, so nothing notices its absence until a kernel is compiled.
fn nvrtc_builtins(patient: &Patient, toolkit: &Toolkit) -> Option<Finding> {
    let nvrtc = toolkit.library("nvrtc").filter(|library| !library.is_static())?;
    toolkit.library("nvrtc-builtins").is_none().then(|| {
        Finding::new(
            Code::MissingPart,
            Severity::Error,
            "NVRTC lacks libnvrtc-builtins, so it loads but compiles nothing",
        )
        .evidence([&nvrtc.path])
        .fix(patient.mend_part(toolkit, "nvrtc"))
    })
}

/// cuSPARSE calls nvJitLink by names that hold its own release, such as `__nvJitLinkAddData_12_4`.
fn old_nvjitlink(patient: &Patient, toolkit: &Toolkit) -> Option<Finding> {
    toolkit.library("cusparse")?;
    let linker = toolkit.components.iter().find(|part| part.name() == "nvjitlink")?;
    let version = linker.version.as_ref().filter(|version| version.release() < toolkit.version.release())?;
    let message =
        "nvJitLink is older than the toolkit, so cuSPARSE may fail to load with an undefined __nvJitLink symbol";
    let finding = Finding::new(Code::MixedRelease, Severity::Warning, message)
        .evidence([format!("nvJitLink {version} in {}", linker.source.path), chosen(toolkit)]);
    Some(finding.fix(patient.add_part("nvjitlink")))
}
