//! A sublibrary that the chosen cuDNN lacks, and that the loader finds in another release.
//!
//! cuDNN opens its sublibraries by name, so it takes such a file as its own.

use std::collections::BTreeMap;

use crate::remedy::Remedy;
use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::catalog::CudaLibrary;
use cuda_shim_detect::machine::FoundBy;
use cuda_shim_detect::{Library, Version};

use super::libraries::is_same_library;
use crate::doctor::remedies::without_folder;
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let Some(toolkit) = doctor.native_toolkit() else { return Vec::new() };
    let mut findings = Vec::new();
    for main in toolkit.libraries.iter().filter(|library| library.addon.is_some()) {
        let library = main.shared().and_then(|shared| CudaLibrary::named(&shared.soname));
        let Some(library) = library.filter(CudaLibrary::opens_sublibraries) else { continue };
        let version = toolkit.component(&library.component.name).and_then(|component| component.version.as_ref());
        for (folder, (found_by, files)) in foreign_sublibraries(doctor, main, &library, version) {
            let chosen = format!("{} {}", library.component.title, version.map(Version::to_string).unwrap_or_default());
            let message = format!(
                "{} lacks a sublibrary that the loader finds in {folder}, so a program can load two releases of it",
                chosen.trim_end()
            );
            let is_in_variable = found_by == FoundBy::LibraryPath;
            let remedy = if is_in_variable {
                without_folder(doctor.host, "LD_LIBRARY_PATH", &folder)
            } else {
                Remedy::manual(format!("remove the {} in {folder}, or use that one alone", library.component.title))
            };
            let evidence = files.iter().map(|file| format!("{file} is not in {}", main.folder()));
            let finding = Finding::new(FindingCode::ForeignSublibrary, Severity::error_if(is_in_variable), message);
            findings.push(finding.evidence(evidence).remedy(remedy));
        }
    }
    findings
}

/// The files, by their folder and how the loader comes to search it.
fn foreign_sublibraries(
    doctor: &DoctorContext,
    main: &Library,
    library: &CudaLibrary,
    version: Option<&Version>,
) -> BTreeMap<Utf8PathBuf, (FoundBy, Vec<Utf8PathBuf>)> {
    let start = format!("lib{}_", main.name);
    let end = format!(".so.{}", library.abi);
    let mut by_folder: BTreeMap<Utf8PathBuf, (FoundBy, Vec<Utf8PathBuf>)> = BTreeMap::new();
    for name in doctor.loader.names_starting_with(&start) {
        if !name.ends_with(&end) || !library.has_sublibrary(&name) || main.folder().join(&name).exists() {
            continue;
        }
        let Some((file, found_by)) = doctor.loader.resolve(&name, &[]) else { continue };
        let folder = file.parent().unwrap_or(&file).to_owned();
        if !is_of_same_release(&file, &folder.join(&library.soname), main, version) {
            by_folder.entry(folder).or_insert((found_by, Vec::new())).1.push(file);
        }
    }
    by_folder
}

/// `their_main` is the main library beside `file`, which need not exist.
fn is_of_same_release(file: &Utf8Path, their_main: &Utf8Path, main: &Library, version: Option<&Version>) -> bool {
    match Version::of_library(file).filter(|exact| *exact > Version::new([exact.major()])).zip(version) {
        Some((theirs, ours)) => theirs.agrees_with(ours),
        None => is_same_library(their_main, &main.path),
    }
}
