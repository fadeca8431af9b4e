//! What the loader would load for a program or a shared library. Files are read, and never run or loaded.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::catalog::{Lookup, Owner};
use cuda_shim_detect::formats::elf::Dynamic;
use cuda_shim_detect::machine::{FoundBy, LoadMap, Loaded, LoadedFile, Needed, is_stub_library, real_path};
use serde::Serialize;

use crate::doctor::DoctorContext;

pub(super) struct Program {
    /// The program, then each library in the order of loading.
    pub loaded: LoadMap,
    /// How each name was found.
    steps: HashMap<String, SearchStep>,
    /// A library's process may have loaded what the library needs, or have a run path that leads there.
    pub is_library: bool,
}

/// The step of the loader's search that finds a file.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub(super) enum SearchStep {
    Preload,
    /// The need is a path and not a name.
    Path,
    Rpath,
    LibraryPath,
    Runpath,
    System,
}

/// A need for one of CUDA's libraries.
#[derive(Serialize)]
pub(super) struct CudaNeed {
    pub soname: String,
    pub needed_by: Utf8PathBuf,
    pub path: Option<Utf8PathBuf>,
    pub found_by: Option<SearchStep>,
    pub is_stub: bool,
    #[serde(skip)]
    pub owner: Owner,
    /// What `-l` calls it.
    #[serde(skip)]
    pub name: String,
}

impl Program {
    pub fn load(doctor: &DoctorContext, path: &Utf8Path, dynamic: Dynamic) -> Self {
        let is_library = dynamic.soname.is_some() || path.file_name().is_some_and(|name| name.contains(".so"));
        // A program's `$ORIGIN` is the folder of its real file. A library's is that of the path that it is loaded by.
        let path = if is_library { path.to_owned() } else { real_path(path).unwrap_or(path.to_owned()) };
        let (mut loaded, mut steps) = (LoadMap::starting_at(LoadedFile::new(path, dynamic)), HashMap::new());
        for name in doctor.host.variable("LD_PRELOAD").unwrap_or_default().split([':', ' ']).filter(|it| !it.is_empty())
        {
            let Some((path, _)) = search(doctor, name, &loaded.needers(0)) else { continue };
            let file = LoadedFile::read(path);
            let name = file.dynamic.as_ref().and_then(|it| it.soname.clone()).unwrap_or(name.to_owned());
            steps.insert(name.clone(), SearchStep::Preload);
            let file = Some(loaded.add(file, Some(0)));
            loaded.needs.push(Needed { name, needer: 0, file });
        }
        loaded.follow(|name, needers| {
            let (path, step) = search(doctor, name, needers)?;
            steps.insert(name.to_owned(), step);
            Some(LoadedFile::read(path))
        });
        Self { loaded, steps, is_library }
    }

    pub fn cuda_needs(&self, lookup: &Lookup) -> Vec<CudaNeed> {
        let path_of = |index: usize| self.loaded.files[index].path.clone();
        let need = |Needed { name: soname, needer, file }: &Needed| {
            let (owner, name) = lookup.library_file(soname.rsplit('/').next()?)?;
            let path = file.map(path_of);
            Some(CudaNeed {
                soname: soname.replace(char::is_control, "?"),
                needed_by: path_of(*needer),
                found_by: self.steps.get(soname).copied(),
                is_stub: path.as_deref().is_some_and(is_stub_library),
                name: name.to_owned(),
                path,
                owner,
            })
        };
        self.loaded.needs.iter().filter_map(need).collect()
    }
}

fn search(doctor: &DoctorContext, name: &str, needers: &[Loaded]) -> Option<(Utf8PathBuf, SearchStep)> {
    if name.contains('/') {
        return Some((doctor.host.absolute(name), SearchStep::Path)).filter(|(path, _)| path.is_file());
    }
    let (path, found_by) = doctor.loader.resolve(name, needers)?;
    let step = match found_by {
        FoundBy::Rpath => SearchStep::Rpath,
        FoundBy::LibraryPath => SearchStep::LibraryPath,
        FoundBy::Runpath => SearchStep::Runpath,
        FoundBy::System => SearchStep::System,
    };
    Some((path, step))
}

impl SearchStep {
    pub fn name(self) -> &'static str {
        match self {
            Self::Preload => "LD_PRELOAD",
            Self::Path => "path",
            Self::Rpath => "RPATH",
            Self::LibraryPath => "LD_LIBRARY_PATH",
            Self::Runpath => "RUNPATH",
            Self::System => "system",
        }
    }
}

impl From<SearchStep> for &str {
    fn from(step: SearchStep) -> Self {
        step.name()
    }
}

impl CudaNeed {
    pub fn row(&self) -> [String; 2] {
        let stub = if self.is_stub { ", a stub" } else { "" };
        let place = match self.path.as_ref().zip(self.found_by) {
            Some((path, step)) => format!("{path} ({}{stub})", step.name()),
            None => "not found".into(),
        };
        [format!("  {}", self.soname), place]
    }
}
