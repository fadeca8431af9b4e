//! Components that are missing or do not belong together. Detection finds most of them.

use cuda_shim_detect::Defect;
use cuda_shim_detect::formats::elf::Elf;
use cuda_shim_detect::{Component, Problem, Toolkit, Version};
use cuda_shim_render::arch::ArchSpec;

use crate::doctor::context::chosen;
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};

/// How nvJitLink's functions begin. Each ends in the release that introduced it, as `__nvJitLinkAddData_12_4` does.
const NVJITLINK_SYMBOLS: &str = "__nvJitLink";

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let mut findings: Vec<_> = doctor.detection.problems.iter().map(|problem| with_evidence(doctor, problem)).collect();
    match &doctor.detection.toolkit {
        Ok(toolkit) => findings.extend(nvjitlink(doctor, toolkit)),
        Err(problem) => findings.insert(
            0,
            Finding { severity: Severity::Error, leaves_no_toolkit: true, ..with_evidence(doctor, problem) },
        ),
    }
    if let Some(Err(failure)) = &doctor.resolution {
        let finding = Finding::new(FindingCode::UnsupportedArchitecture, Severity::Error, &failure.message);
        findings.push(finding.evidence(doctor.toolkit().map(chosen)).remedy(doctor.install_for(ArchSpec::AllMajor)));
    }
    findings
}

fn with_evidence(doctor: &DoctorContext, problem: &Problem) -> Finding {
    let mut finding = Finding::of(problem, &doctor.installer());
    match doctor.toolkit() {
        Some(toolkit) => finding.evidence.push(chosen(toolkit)),
        None => {
            for found in doctor.detection.candidates.iter().filter(|candidate| candidate.name == "cuda") {
                if let Some(version) = &found.version {
                    finding.evidence.push(format!("found: CUDA {version} in {}", found.source.path));
                }
            }
        }
    }
    if finding.fix.is_none() && finding.severity == Severity::Error {
        return finding.advice("reinstall the package that owns the file");
    }
    finding
}

/// cuSPARSE and others call nvJitLink by names that hold their own release.
fn nvjitlink(doctor: &DoctorContext, toolkit: &Toolkit) -> Option<Finding> {
    let linker = toolkit.components.iter().find(|component| component.name() == "nvjitlink")?;
    undefined_symbol(doctor, toolkit).or_else(|| {
        toolkit.library("cusparse")?;
        let version = linker.version.as_ref().filter(|version| version.release() < toolkit.version.release())?;
        let message =
            "nvJitLink is older than the toolkit, so cuSPARSE may fail to load with an undefined __nvJitLink symbol";
        let finding = Finding::new(FindingCode::MixedRelease, Severity::Warning, message)
            .evidence([format!("nvJitLink {version} in {}", linker.source.path), chosen(toolkit)]);
        Some(finding.remedy(doctor.provide("nvjitlink", Defect::WrongVersion)))
    })
}

fn undefined_symbol(doctor: &DoctorContext, toolkit: &Toolkit) -> Option<Finding> {
    let linker = toolkit.library("nvJitLink")?;
    let soname = &linker.shared()?.soname;
    let offered = Elf::open(&linker.path).ok()?.exports(NVJITLINK_SYMBOLS)?;
    let lacking = |component: &Component| {
        let library = toolkit.library(component.spec.libraries.first()?.files.first()?)?;
        library.shared().filter(|shared| shared.dynamic.needed.contains(soname))?;
        let wanted = Elf::open(&library.path).ok()?.imports(NVJITLINK_SYMBOLS)?;
        Some((library.path.as_path(), wanted.into_iter().find(|symbol| !offered.contains(symbol))?))
    };
    let (component, (path, symbol)) = toolkit.components.iter().find_map(|it| Some((it, lacking(it)?)))?;
    let release =
        symbol.rsplit("Link").next()?.split_once('_').and_then(|(_, end)| Version::leading(&end.replace('_', ".")));
    let is_too_new = release.is_some_and(|release| release > toolkit.version.release());
    let message = format!("{} is of a later release than nvJitLink, so it does not load", component.title());
    let finding = Finding::new(FindingCode::MixedRelease, Severity::Error, message)
        .evidence([format!("{path} needs {symbol}, which {} lacks", linker.path), chosen(toolkit)]);
    Some(finding.remedy(doctor.provide(if is_too_new { component.name() } else { "nvjitlink" }, Defect::WrongVersion)))
}
