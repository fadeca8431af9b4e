//! What the loader does with the chosen libraries when a program starts.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::machine::same_file;
use cuda_shim_detect::remedy::Packages;
use cuda_shim_detect::{Library, Shared, Toolkit, Version, catalog};

use crate::diagnose::fixes::without_folder;
use crate::diagnose::{DoctorContext, Finding, FindingCode, Severity};
use crate::probe::gpus::on_library_path;

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let Some(toolkit) = doctor.native_toolkit() else { return Vec::new() };
    let mut findings = shadowed(doctor, toolkit);
    findings.extend(missing_dependencies(doctor, toolkit));
    findings
}

/// Whether two paths hold one library. Two builds of one never have the same size, and reading them takes seconds.
pub(super) fn is_same_library(a: &Utf8Path, b: &Utf8Path) -> bool {
    let size = |path: &Utf8Path| path.metadata().ok().map(|file| file.len());
    let names_agree = || Version::of_library(a).zip(Version::of_library(b)).is_none_or(|(a, b)| a.agrees_with(&b));
    same_file(a, b) || size(a).is_some() && size(a) == size(b) && names_agree()
}

fn shared_libraries(toolkit: &Toolkit) -> impl Iterator<Item = (&Library, &Shared)> {
    toolkit.libraries.iter().filter_map(|library| Some((library, library.shared()?)))
}

fn shadowed(doctor: &DoctorContext, toolkit: &Toolkit) -> Vec<Finding> {
    let mut on_path: BTreeMap<Utf8PathBuf, (bool, Vec<String>)> = BTreeMap::new();
    let mut in_system = Vec::new();
    for (library, shared) in shared_libraries(toolkit) {
        let line = |other: &Utf8Path| format!("{} wins over {}", described(other), described(&library.path));
        match on_library_path(doctor.host, &shared.soname) {
            Some(other) if is_same_library(&other, &library.path) => {}
            Some(other) => {
                // A newer library of the toolkit is compatible. An add-on's name says nothing of its CUDA major.
                let versions = Version::of_library(&other).zip(Version::of_library(&library.path));
                let is_newer = versions.is_some_and(|(theirs, ours)| theirs > ours && !theirs.agrees_with(&ours));
                let (breaks, lines) = on_path.entry(other.parent().unwrap_or(&other).to_owned()).or_default();
                *breaks |= !is_newer || library.addon.is_some();
                lines.push(line(&other));
            }
            // Activation puts the toolkit's own libraries in front of the system's, but not the add-ons.
            None if library.addon.as_ref() == Some(&library.name) => {
                let other = doctor.loader.find(&shared.soname).filter(|other| !is_same_library(other, &library.path));
                in_system.extend(other.as_deref().map(line));
            }
            None => {}
        }
    }

    let mut findings = Vec::from_iter(on_path.into_iter().map(|(folder, (breaks, lines))| {
        let message =
            format!("{folder} is on LD_LIBRARY_PATH, so programs load other libraries than they were built with");
        let fix = without_folder(doctor.host, "LD_LIBRARY_PATH", &folder);
        Finding::new(FindingCode::ShadowedLibrary, Severity::error_if(breaks), message).evidence(lines).fix(fix)
    }));
    if !in_system.is_empty() {
        let message =
            "a program that was linked without a run path loads the system's copy; CMake and the .pc files set one";
        let finding = Finding::new(FindingCode::ShadowedLibrary, Severity::Warning, message).evidence(in_system);
        findings.push(finding.fix("cuda-shim run -- YOUR_PROGRAM"));
    }
    findings
}

fn described(path: &Utf8Path) -> String {
    let exact = Version::of_library(path).filter(|version| version.minor() > 0 || version.patch() > 0);
    exact.map_or(path.to_string(), |version| format!("{path} ({version})"))
}

fn missing_dependencies(doctor: &DoctorContext, toolkit: &Toolkit) -> Vec<Finding> {
    // A loader that does not find even the C library by the usual means, such as Nix's, cannot be predicted.
    if doctor.loader.find("libc.so.6").is_none() {
        return Vec::new();
    }
    let mut needers: BTreeMap<&str, Vec<&Utf8Path>> = BTreeMap::new();
    for (library, shared) in shared_libraries(toolkit).filter(|(library, _)| is_always_loaded(library, toolkit)) {
        for name in shared.dynamic.needed.iter().filter(|name| !is_supplied(doctor, toolkit, library, name)) {
            needers.entry(name).or_default().push(&library.path);
        }
    }
    let finding = |(name, needers): (&str, Vec<&Utf8Path>)| {
        let message =
            format!("the loader finds no {name}, so a program that uses what needs it does not link or start");
        Finding::new(FindingCode::MissingDependency, Severity::Error, message)
            .evidence(needers.iter().map(|path| format!("{path} needs {name}")))
            .fix(supplier(doctor, name))
    };
    needers.into_iter().map(finding).collect()
}

/// Whether a program that loads `needer` gets the library `name` too.
fn is_supplied(doctor: &DoctorContext, toolkit: &Toolkit, needer: &Library, name: &str) -> bool {
    let mut run_path = needer.shared().into_iter().flat_map(|shared| &shared.dynamic.search_path);
    let holds_it = |folder: &String| {
        let folder = folder.replace("${ORIGIN}", "$ORIGIN").replace("$ORIGIN", needer.folder().as_str());
        Utf8Path::new(&folder).join(name).is_file()
    };
    // The driver has findings of its own.
    name.starts_with("libcuda.so")
        || name.starts_with("libnvidia-")
        || shared_libraries(toolkit).any(|(_, other)| other.soname == name)
        || toolkit.bundled_deps.contains_key(name)
        || doctor.loader.find(name).is_some()
        || run_path.any(holds_it)
        || on_library_path(doctor.host, name).is_some()
}

/// A component's main library, or one that an add-on's opens. Others are optional, like cuFile's for InfiniBand.
fn is_always_loaded(library: &Library, toolkit: &Toolkit) -> bool {
    toolkit.components.iter().any(|component| {
        let Some(main) = component.spec.libraries.first() else { return false };
        main.files.contains(&library.name) || main.opens_siblings && library.addon.as_deref() == Some(component.name())
    })
}

fn supplier(doctor: &DoctorContext, soname: &str) -> String {
    let stem = soname.strip_prefix("lib").and_then(|rest| rest.split(".so").next()).unwrap_or(soname).to_owned();
    let lists = |spec: &catalog::ComponentSpec| spec.libraries.iter().any(|library| library.files.contains(&stem));
    match catalog::built_in().iter().find(|spec| lists(spec)) {
        Some(spec) => doctor.add_component(&spec.name),
        // cuDNN needs zlib, and its wheels do not say so.
        None if stem == "z" => doctor.advisor.install_other(&Packages::new(["libzlib", "zlib1g", "zlib", "zlib"])),
        None => format!("install the package that has {soname}"),
    }
}
