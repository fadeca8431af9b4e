//! Libraries that are loaded for a package only where `LD_LIBRARY_PATH` has no copy that works.

use camino::{Utf8Path, Utf8PathBuf};

use crate::catalog::CudaLibrary;
use crate::formats::elf::Elf;
use crate::machine::{FoundBy, LoadMap, Loader};

/// A library to load before a package is imported, unless `LD_LIBRARY_PATH` has a copy that is new enough.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fallback {
    /// The environment's copy.
    pub path: Utf8PathBuf,
    /// A function that the package needs and that an older copy lacks. Without one, any copy will do.
    pub symbol: Option<String>,
}

impl Fallback {
    /// Whether this shell's loader would give the package no copy that works.
    pub fn is_needed(&self, loader: &Loader) -> bool {
        let found = self.path.file_name().and_then(|soname| loader.resolve(soname, &[]));
        match (found, &self.symbol) {
            (Some((path, FoundBy::LibraryPath)), Some(symbol)) => !exports(&path, symbol),
            // The run path of the library that calls the function is searched next.
            (_, Some(_)) => false,
            (found, None) => found.is_none(),
        }
    }

    /// One for each loaded library that another calls by a release's own names, as cuSPARSE does nvJitLink.
    ///
    /// The caller's run path leads to the right copy, but `LD_LIBRARY_PATH` is searched first.
    pub(super) fn against_older_copies(loaded: &LoadMap) -> impl Iterator<Item = Self> {
        loaded.needs.iter().filter_map(|need| {
            let start = CudaLibrary::named(&need.name)?.release_symbols()?;
            let (caller, path) = (&loaded.files[need.needer].path, &loaded.files[need.file?].path);
            let symbol = Elf::open(caller).ok()?.imports(start)?.into_iter().max()?;
            exports(path, &symbol).then(|| Self { path: path.clone(), symbol: Some(symbol) })
        })
    }
}

fn exports(library: &Utf8Path, symbol: &str) -> bool {
    let names = Elf::open(library).ok().and_then(|elf| elf.exports(symbol));
    names.is_some_and(|names| names.iter().any(|name| name == symbol))
}
