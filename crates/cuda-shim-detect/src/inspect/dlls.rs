//! Pairs Windows import libraries with their DLLs.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;

use super::libraries::Wanted;
use crate::Problem;
use crate::context::Context;
use crate::locate::Folder;
use crate::toolkit::{Library, LibraryKind};

/// The libraries of `folders`. Earlier folders win.
pub(super) fn read(
    context: &Context,
    folders: &[Folder],
    wanted: &Wanted,
    problems: &mut Vec<Problem>,
) -> Vec<Library> {
    let mut imports: BTreeMap<String, Utf8PathBuf> = BTreeMap::new();
    let mut dlls: BTreeMap<String, Utf8PathBuf> = BTreeMap::new();
    for folder in folders {
        let listing = context.listings.of(&folder.path);
        problems.extend(listing.problem.clone());
        for (pattern, found) in [("*.lib", &mut imports), ("*.dll", &mut dlls)] {
            for file in listing.matching(pattern) {
                // `cudart64_12.dll` goes with `cudart.lib`.
                let stem = &file[..file.len() - ".lib".len()];
                let name = stem.split_once("64_").map_or(stem, |(name, _)| name);
                if !found.contains_key(name) && !stem.ends_with(".alt") && (wanted.takes)(folder, name) {
                    match listing.usable(file) {
                        Ok(path) => drop(found.insert(name.to_owned(), path)),
                        Err(problem) => problems.push(problem),
                    }
                }
            }
        }
    }
    for (name, dll) in &dlls {
        imports.entry(name.clone()).or_insert_with(|| dll.clone());
    }
    let library = |(name, path): (String, Utf8PathBuf)| {
        let kind = dlls.remove(&name).map_or(LibraryKind::Static, LibraryKind::Dll);
        Library { name, path, addon: None, kind }
    };
    imports.into_iter().map(library).collect()
}
