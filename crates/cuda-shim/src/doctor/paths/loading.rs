//! CUDA's libraries that the loader does not find.

use crate::remedy::{Remedy, Step};
use crate::resolve::prefix;
use crate::ui::CommandLine;
use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::catalog::CudaLibrary;
use cuda_shim_detect::catalog::releases_for;
use cuda_shim_detect::locate::library_in;
use cuda_shim_detect::machine::is_driver_library;
use cuda_shim_detect::{Library, Requirement, Toolkit};
use itertools::Itertools;

use super::missing::{self, NotFound};
use super::{PathContext, distinct, with_verb};
use crate::doctor::context::chosen;
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};

/// `program` is what a printed command calls the program.
pub(super) fn findings(context: &PathContext, reports: &[NotFound], program: &str) -> Vec<Finding> {
    let doctor = context.doctor;
    let (mut of_toolkit, mut of_prefix, mut absent, mut of_other_release) = (vec![], vec![], vec![], vec![]);
    let mut findings = Vec::new();
    for report in reports {
        let soname = &report.wanted.name;
        if is_driver_library(soname) {
            findings.push(no_driver(doctor, report));
        } else if let Some(library) = doctor.toolkit().and_then(|toolkit| with_soname(toolkit, soname)) {
            of_toolkit.push((report, library.path.clone()));
        } else if let Some(path) = installed_apart(doctor, soname) {
            of_prefix.push((report, path));
        } else if doctor.toolkit().is_some_and(|toolkit| would_have(toolkit, report)) {
            absent.push(report);
        } else {
            of_other_release.push(report);
        }
    }
    findings.extend(not_on_search_path(&of_toolkit).map(|finding| finding.remedy(run(doctor, program))));
    findings.extend(not_on_search_path(&of_prefix).map(|finding| finding.remedy(on_library_path(doctor, &of_prefix))));
    if let Some(mut finding) = missing::not_installed(context, &absent) {
        let remedy = finding.remedy.take().unwrap_or_default();
        findings.push(finding.remedy(remedy.with_note("a program without a run path then needs `cuda-shim run`")));
    }
    findings.extend(other_release(doctor, &of_other_release, program));
    findings
}

/// The chosen library that the loader would accept for this name.
fn with_soname<'t>(toolkit: &'t Toolkit, soname: &str) -> Option<&'t Library> {
    toolkit.libraries.iter().find(|library| {
        library.shared().is_some_and(|shared| shared.soname == soname || format!("lib{}.so", library.name) == soname)
    })
}

/// A file of this name that `run` does not put on the loader's path: a package's own, or the compiler's NVVM.
fn installed_apart(doctor: &DoctorContext, soname: &str) -> Option<Utf8PathBuf> {
    let of_compiler = || doctor.toolkit()?.tool(&format!("nvvm/lib64/{soname}"));
    doctor.prefix.and_then(|prefix| library_in(prefix, soname)).or_else(of_compiler)
}

/// Whether the toolkit lacks the component, and that component's package for the toolkit has this SONAME.
fn would_have(toolkit: &Toolkit, report: &NotFound) -> bool {
    let component = &report.wanted.owner.component.name;
    let has_any = toolkit.components.iter().any(|it| it.name() == component && it.complete);
    !has_any && CudaLibrary::named(&report.wanted.name).is_none_or(|library| library.fits(toolkit.version.major()))
}

fn not_on_search_path(reports: &[(&NotFound, Utf8PathBuf)]) -> Option<Finding> {
    if reports.is_empty() {
        return None;
    }
    let sonames = distinct(reports.iter().map(|(report, _)| report.wanted.name.as_str()));
    let message = format!("{} installed where the loader does not look", with_verb(&sonames));
    let lines = reports.iter().flat_map(|(report, path)| [report.evidence.clone(), format!("installed: {path}")]);
    Some(Finding::new(FindingCode::LibraryNotFound, Severity::Error, message).evidence(lines))
}

/// Starts the program with the chosen libraries on `LD_LIBRARY_PATH`.
pub(super) fn run(doctor: &DoctorContext, program: &str) -> Remedy {
    let mut command = CommandLine::new(["cuda-shim", "run"]);
    if let Some(prefix) = doctor.prefix {
        command = command.with(["--prefix", prefix.path.as_str()]);
    }
    if !doctor.effective.repeats_install {
        command = command.with(doctor.effective.request.flags());
    }
    let shell = if doctor.has_variables() { "this shell" } else { "an activated shell" };
    Remedy::from(command.with(["--", program])).with_note(format!("or link it again in {shell}, to give it a run path"))
}

fn on_library_path(doctor: &DoctorContext, reports: &[(&NotFound, Utf8PathBuf)]) -> Remedy {
    let mut folders: Vec<&str> = reports.iter().filter_map(|(_, path)| path.parent().map(Utf8Path::as_str)).collect();
    folders.dedup();
    folders.extend(doctor.host.variable("LD_LIBRARY_PATH"));
    Remedy::set("LD_LIBRARY_PATH", folders.join(":"))
}

fn no_driver(doctor: &DoctorContext, report: &NotFound) -> Finding {
    let soname = &report.wanted.name;
    let message = format!("{soname} comes with the NVIDIA driver, and the loader did not find it");
    let finding = Finding::new(FindingCode::LibraryNotFound, Severity::Error, message).evidence([&report.evidence]);
    match doctor.loader.resolve(soname, &[]) {
        Some((path, _)) => finding
            .evidence([format!("this shell finds {path}")])
            .advice("run the program in this shell; a container gets the driver from `docker run --gpus all`"),
        None => finding.advice("install the NVIDIA driver; a container gets it from `docker run --gpus all`"),
    }
}

fn other_release(doctor: &DoctorContext, reports: &[&NotFound], program: &str) -> Option<Finding> {
    if reports.is_empty() {
        return None;
    }
    let sonames = distinct(reports.iter().map(|report| report.wanted.name.as_str())).join(", ");
    let libraries: Vec<CudaLibrary> = reports.iter().filter_map(|it| CudaLibrary::named(&it.wanted.name)).collect();
    let majors = libraries.iter().flat_map(CudaLibrary::majors);
    let major = majors.filter(|major| libraries.iter().all(|library| library.fits(*major))).max();
    let of_major = major.map(|major| format!(" of CUDA {major}")).unwrap_or_default();
    let (code, message) = match doctor.toolkit() {
        Some(_) => (
            FindingCode::LibraryOfOtherRelease,
            format!("the program needs {sonames}{of_major}, and what is installed is of another release"),
        ),
        None => (FindingCode::ComponentNotInstalled, format!("nothing that is installed has {sonames}{of_major}")),
    };
    let finding = Finding::new(code, Severity::Error, message)
        .evidence(reports.iter().map(|report| &report.evidence))
        .evidence(doctor.toolkit().map(chosen));
    let rebuild = "build the program again with the chosen toolkit, or install a build of it for that release";
    Some(match supply(doctor, &libraries, major, program) {
        Some(remedy) if doctor.toolkit().is_some() => finding.remedy(remedy.with_note(format!("or {rebuild}"))),
        Some(remedy) => finding.remedy(remedy),
        None => finding.advice(format!("give the program an environment that has {sonames}, or {rebuild}")),
    })
}

/// Fetches the libraries into a prefix of their release, which leaves the chosen toolkit alone, and runs the program there.
fn supply(doctor: &DoctorContext, libraries: &[CudaLibrary], major: Option<u32>, program: &str) -> Option<Remedy> {
    let major = major.or(doctor.toolkit().map(|toolkit| toolkit.version.major())).filter(|_| !libraries.is_empty())?;
    let wanted = Requirement::of_major(major);
    releases_for(Some(&wanted), None).first()?;
    let folder = prefix::for_release(doctor.host, Some(&wanted)).ok()?;
    let components = distinct(libraries.iter().map(|library| library.component.name.as_str())).join(",");
    let mut fix = CommandLine::new(["cuda-shim", "fix", "--prefix", folder.as_str(), "--runtime-only"]);
    fix = fix.with(["--cuda", &major.to_string(), "--require", &components]);
    for library in libraries.iter().filter(|it| it.is_addon()).unique_by(|it| &it.component.name) {
        if ["cudnn", "nccl"].contains(&library.component.name.as_str()) {
            fix = fix.with([format!("--{}", library.component.name), library.abi.major().to_string()]);
        }
    }
    let mut remedy = Remedy::from(fix);
    remedy
        .add(Step::Run { command: CommandLine::new(["cuda-shim", "run", "--prefix", folder.as_str(), "--", program]) });
    Some(remedy)
}

/// `finding`, which is about a wrong copy of a library, with the machine's cause for that if it has one.
pub(super) fn with_cause_of_other_copy(context: &PathContext, finding: Finding, program: &str) -> Finding {
    use FindingCode::{AddonMismatch, DamagedPackage, MixedRelease, ShadowedLibrary, WrongMajor};
    context.explained(finding, &[ShadowedLibrary, MixedRelease, DamagedPackage, WrongMajor, AddonMismatch], || {
        match context.doctor.toolkit() {
            Some(_) => run(context.doctor, program),
            None => Remedy::manual("install the release of the library that the program was built with"),
        }
    })
}
