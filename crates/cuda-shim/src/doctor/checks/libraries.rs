//! What the loader does with the chosen libraries when a program starts.

use std::collections::BTreeMap;

use crate::remedy::{Remedy, Software};
use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::Defect;
use cuda_shim_detect::formats::soname;
use cuda_shim_detect::machine::{FoundBy, is_driver_library, same_file};
use cuda_shim_detect::{Library, Shared, Toolkit, Version, catalog};

use crate::doctor::remedies::without_folder;
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};

/// Other copies that are loaded in place of the chosen libraries.
pub fn shadowed(doctor: &DoctorContext) -> Vec<Finding> {
    let Some(toolkit) = doctor.native_toolkit() else { return Vec::new() };
    shadowed_by_library_path(doctor, toolkit)
}

/// Whether two paths hold the same build of a library. Sizes are compared, since reading the files takes seconds.
pub fn is_same_library(a: &Utf8Path, b: &Utf8Path) -> bool {
    let size = |path: &Utf8Path| path.metadata().ok().map(|file| file.len());
    let names_agree = || Version::of_library(a).zip(Version::of_library(b)).is_none_or(|(a, b)| a.agrees_with(&b));
    same_file(a, b) || size(a).is_some() && size(a) == size(b) && names_agree()
}

fn shared_libraries(toolkit: &Toolkit) -> impl Iterator<Item = (&Library, &Shared)> {
    toolkit.libraries.iter().filter_map(|library| Some((library, library.shared()?)))
}

/// Whether programs link to this library themselves.
fn is_main_library(library: &Library, toolkit: &Toolkit) -> bool {
    let mut mains = toolkit.components.iter().filter_map(|component| component.spec.libraries.first());
    mains.any(|main| main.files.contains(&library.name))
}

/// The chosen library that loads this one, unless programs do so themselves.
fn loaded_by<'t>(library: &Library, soname: &str, toolkit: &'t Toolkit) -> Option<(&'t Library, &'t Shared)> {
    let mut mains = shared_libraries(toolkit).filter(|(other, _)| is_main_library(other, toolkit));
    let is_its_loader = |(other, shared): &(&Library, &Shared)| {
        shared.dynamic.needed.iter().any(|name| name == soname)
            || library.addon.is_some() && other.addon == library.addon
    };
    mains.find(is_its_loader).filter(|_| !is_main_library(library, toolkit))
}

/// Another copy of `library` that the loader takes, and the step that finds it.
fn other_copy(
    doctor: &DoctorContext,
    toolkit: &Toolkit,
    library: &Library,
    shared: &Shared,
) -> Option<(Utf8PathBuf, FoundBy)> {
    let needer =
        loaded_by(library, &shared.soname, toolkit).map(|(main, shared)| (main.path.as_path(), &shared.dynamic));
    doctor.loader.resolve(&shared.soname, needer.as_slice()).filter(|(other, _)| !is_same_library(other, &library.path))
}

fn shadowed_by_library_path(doctor: &DoctorContext, toolkit: &Toolkit) -> Vec<Finding> {
    let mut by_folder: BTreeMap<Utf8PathBuf, (bool, Vec<String>)> = BTreeMap::new();
    for (library, shared) in shared_libraries(toolkit) {
        let Some((other, FoundBy::LibraryPath)) = other_copy(doctor, toolkit, library, shared) else { continue };
        // A newer library of the toolkit is compatible. An add-on's name says nothing of its CUDA major.
        let versions = Version::of_library(&other).zip(Version::of_library(&library.path));
        let is_newer = versions.is_some_and(|(theirs, ours)| theirs > ours && !theirs.agrees_with(&ours));
        let (breaks, lines) = by_folder.entry(other.parent().unwrap_or(&other).to_owned()).or_default();
        *breaks |= !is_newer || library.addon.is_some();
        lines.push(wins_over(&other, library));
    }
    // conda's compilers give every program an RPATH, which the loader searches first.
    let links_with_rpath = doctor.host.variable("LDFLAGS").is_some_and(|flags| flags.contains("--disable-new-dtags"));
    let finding = |(folder, (breaks, lines)): (Utf8PathBuf, (bool, Vec<String>))| {
        let message = format!(
            "{folder} is on LD_LIBRARY_PATH, so programs without an RPATH load other libraries than they were built with"
        );
        let finding =
            Finding::new(FindingCode::ShadowedLibrary, Severity::error_if(breaks && !links_with_rpath), message);
        finding.evidence(lines).remedy(without_folder(doctor.host, "LD_LIBRARY_PATH", &folder))
    };
    by_folder.into_iter().map(finding).collect()
}

fn wins_over(other: &Utf8Path, library: &Library) -> String {
    format!("{} wins over {}", described(other), described(&library.path))
}

fn described(path: &Utf8Path) -> String {
    let exact = Version::of_library(path).filter(|version| version.minor() > 0 || version.patch() > 0);
    exact.map_or(path.to_string(), |version| format!("{path} ({version})"))
}

/// Libraries that the chosen ones need, and that the loader does not find.
pub fn missing_dependencies(doctor: &DoctorContext) -> Vec<Finding> {
    let Some(toolkit) = doctor.native_toolkit() else { return Vec::new() };
    if !doctor.can_predict_loader() {
        return Vec::new();
    }
    let mut needers: BTreeMap<&str, Vec<&Utf8Path>> = BTreeMap::new();
    for (library, shared) in shared_libraries(toolkit).filter(|(library, _)| is_always_loaded(library, toolkit)) {
        // The driver has findings of its own.
        for name in shared.dynamic.needed.iter().filter(|name| !is_driver_library(name)) {
            let is_chosen = shared_libraries(toolkit).any(|(_, other)| other.soname == *name)
                || toolkit.bundled_deps.contains_key(name);
            if !is_chosen && doctor.loader.resolve(name, &[(&library.path, &shared.dynamic)]).is_none() {
                needers.entry(name).or_default().push(&library.path);
            }
        }
    }
    let finding = |(name, needers): (&str, Vec<&Utf8Path>)| {
        let message = format!(
            "the loader finds no {name}, so a program that uses the libraries that need it does not link or start"
        );
        Finding::new(FindingCode::MissingDependency, Severity::Error, message)
            .evidence(needers.iter().map(|path| format!("{path} needs {name}")))
            .remedy(provide_soname(doctor, name))
    };
    needers.into_iter().map(finding).collect()
}

/// A component's main library, or one that an add-on's opens. Others are optional, like cuFile's for InfiniBand.
fn is_always_loaded(library: &Library, toolkit: &Toolkit) -> bool {
    let addon = library.addon.as_ref().and_then(|name| toolkit.component(name));
    is_main_library(library, toolkit)
        || addon.and_then(|addon| addon.spec.libraries.first()).is_some_and(|main| main.opens_siblings)
}

fn provide_soname(doctor: &DoctorContext, soname: &str) -> Remedy {
    let stem = soname::split(soname).map_or(soname, |(stem, _)| stem).to_owned();
    let lists = |spec: &catalog::ComponentSpec| spec.libraries.iter().any(|library| library.files.contains(&stem));
    match catalog::built_in().iter().find(|spec| lists(spec)) {
        Some(spec) => doctor.provide(&spec.name, Defect::Missing),
        // cuDNN needs zlib, and its wheels do not say so.
        None if stem == "z" => {
            doctor.installer().provide_software(&Software::new(["libzlib", "zlib1g", "zlib", "zlib"]))
        }
        None => Remedy::manual(format!("install the package that has {soname}")),
    }
}
