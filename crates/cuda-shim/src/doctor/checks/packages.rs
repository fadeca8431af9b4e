//! The CUDA libraries that the prefix's Python packages need, and that are not there.

use cuda_shim_detect::catalog::releases_for;
use cuda_shim_detect::machine::{Loader, same_file};
use cuda_shim_detect::packages::{NeededLibrary, PackageNeeds};
use cuda_shim_detect::{Defect, Need, Requirement, Shortfall};
use itertools::Itertools;

use super::{package_builds, package_surroundings};
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};
use crate::remedy::{Installer, Remedy};

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    if reason_to_skip(doctor).is_some() {
        return findings;
    }
    for needs in doctor.package_needs() {
        let (optional, required): (Vec<_>, Vec<_>) =
            missing(needs, &doctor.loader).partition(|needed| needed.is_optional);
        if !required.is_empty() {
            findings.push(
                package_builds::stale_local_build(doctor, needs)
                    .unwrap_or_else(|| missing_libraries(doctor, needs, &required)),
            );
        }
        findings.extend(package_builds::mismatched_extension(doctor, needs));
        findings.extend(package_surroundings::missing_headers(doctor, needs));
        findings.extend(package_surroundings::two_runtimes(doctor, needs));
        findings.extend(addons_of_other_major(doctor, needs));
        findings.extend(optional_libraries(needs, &optional));
    }
    findings
}

/// What `install` says of missing libraries. It leaves their packages to `fix`.
pub fn without_remedies(all: &[PackageNeeds], installer: &Installer) -> Vec<Finding> {
    let mut findings = Vec::new();
    if all.iter().flat_map(|needs| &needs.libraries).all(|needed| needed.file.is_some()) {
        return findings;
    }
    let loader = Loader::new(installer.host, installer.host.platform());
    for needs in all {
        let required: Vec<&NeededLibrary> = missing(needs, &loader).filter(|needed| !needed.is_optional).collect();
        if !required.is_empty() {
            let finding = Finding::new(FindingCode::MissingLibrary, Severity::Error, missing_message(needs, &required));
            findings.push(finding.remedy(installer.fix_command().with(["--runtime-only"])));
        }
    }
    findings
}

/// Why the packages' needs cannot be checked here.
pub fn reason_to_skip(doctor: &DoctorContext) -> Option<&'static str> {
    if doctor.prefix.is_none() {
        Some("no prefix")
    } else if doctor.host.platform().is_windows() {
        Some("their DLLs are not read")
    } else if doctor.host.system_path("/") == "/" && !doctor.can_predict_loader() {
        Some("this system's loader cannot be predicted")
    } else {
        None
    }
}

/// A library that the loader finds in this shell, such as on `LD_LIBRARY_PATH`, is not missing.
fn missing<'n>(needs: &'n PackageNeeds, loader: &Loader) -> impl Iterator<Item = &'n NeededLibrary> {
    needs.libraries.iter().filter(|it| it.file.is_none() && loader.resolve(&it.library.soname, &[]).is_none())
}

fn missing_libraries(doctor: &DoctorContext, needs: &PackageNeeds, missing: &[&NeededLibrary]) -> Finding {
    let remedy = provide(doctor, missing, needs.major).unwrap_or_else(|| {
        Remedy::manual(format!("install {}, or a build of {} for a newer CUDA", sonames(missing), needs.package.name))
    });
    let finding = Finding::new(FindingCode::MissingLibrary, Severity::Error, missing_message(needs, missing));
    finding.evidence(evidence(needs, missing)).remedy(remedy)
}

/// `major` is the one that the package uses.
fn provide(doctor: &DoctorContext, missing: &[&NeededLibrary], major: Option<u32>) -> Option<Remedy> {
    let need = |needed: &&NeededLibrary| Need {
        version: needed.library.wheel_versions().filter(|_| needed.library.is_addon()),
        ..Need::new(&needed.library.component.name, Defect::Missing)
    };
    let needs: Vec<Need> = missing.iter().map(need).dedup().collect();
    let in_use = match &doctor.detection.toolkit {
        Ok(toolkit) => Some(Shortfall::new(Vec::new(), &toolkit.version, &toolkit.source, &toolkit.components)),
        Err(problem) => problem.shortfalls.first().cloned(),
    };
    let is_of_major =
        |in_use: &Shortfall| major.is_none_or(|major| in_use.releases.iter().all(|it| it.major() == major));
    match in_use.filter(is_of_major) {
        Some(in_use) => doctor.run_time_installer().provide_libraries(&Shortfall { needs, ..in_use }),
        None => doctor
            .run_time_installer()
            .provide_other_major(&needs, &releases_for(Some(&Requirement::of_major(major?)), None)),
    }
}

/// An add-on keeps its SONAME from one CUDA major to the next, so a process has only one of the two.
fn addons_of_other_major(doctor: &DoctorContext, needs: &PackageNeeds) -> Vec<Finding> {
    let Some((toolkit, major)) = doctor.toolkit().zip(needs.major) else { return Vec::new() };
    // Only an add-on that fits the toolkit's major is among its components.
    let built_for = toolkit.version.major();
    if major == built_for {
        return Vec::new();
    }
    let finding = |needed: &NeededLibrary| {
        let file = needed.file.as_ref()?;
        toolkit.libraries.iter().find(|library| library.addon.is_some() && same_file(&library.path, file))?;
        let message = format!(
            "{} is built for CUDA {major}, and gets the {} for CUDA {built_for}, since an environment holds only one",
            title(needs),
            needed.library.component.title
        );
        let advice = format!(
            "install a build of {} for CUDA {built_for}, or give it an environment of its own",
            needs.package.name
        );
        Some(Finding::new(FindingCode::LibraryConflict, Severity::Warning, message).evidence([file]).advice(advice))
    };
    let required = needs.libraries.iter().filter(|needed| !needed.is_optional);
    required.filter_map(finding).unique_by(|finding| finding.message.clone()).collect()
}

fn missing_message(needs: &PackageNeeds, missing: &[&NeededLibrary]) -> String {
    let of_major = needs.major.map(|major| format!(" of CUDA {major}")).unwrap_or_default();
    let verb = if missing.len() == 1 { "is" } else { "are" };
    format!("{} needs {}{of_major}, which {verb} not installed", title(needs), sonames(missing))
}

fn optional_libraries(needs: &PackageNeeds, missing: &[&NeededLibrary]) -> Option<Finding> {
    if missing.is_empty() {
        return None;
    }
    let message = format!("{} has optional plug-ins that do not load without {}", title(needs), sonames(missing));
    Some(Finding::new(FindingCode::OptionalLibrary, Severity::Note, message))
}

pub(super) fn title(needs: &PackageNeeds) -> String {
    format!("{} {}", needs.package.name, needs.package.version)
}

fn sonames(libraries: &[&NeededLibrary]) -> String {
    libraries.iter().map(|needed| needed.library.soname.as_str()).collect::<Vec<_>>().join(", ")
}

/// One line for each file that asks for some of the libraries.
fn evidence(needs: &PackageNeeds, libraries: &[&NeededLibrary]) -> Vec<String> {
    let line = |group: &[&NeededLibrary]| match &group[0].needer {
        Some(needer) => format!("{needer} needs {}", sonames(group)),
        None => format!("{} opens {} when it first uses the GPU", needs.package.name, sonames(group)),
    };
    libraries.chunk_by(|a, b| a.needer == b.needer).map(line).collect()
}
