//! What the loader would load for a program or a shared library. Files are read, and never run or loaded.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::catalog::{Lookup, Owner};
use cuda_shim_detect::formats::elf::Dynamic;
use cuda_shim_detect::machine::{FoundBy, Loaded, is_stub_library, real_path, same_file};
use serde::Serialize;

use crate::diagnose::DoctorContext;

/// No real program needs more libraries.
const MAX_NEEDS: usize = 2000;

pub(super) struct Program {
    /// The program, then each library in the order of loading.
    pub files: Vec<LoadedFile>,
    pub needs: Vec<Needed>,
    /// A library's process may have loaded what the library needs, or have a run path that leads there.
    pub is_library: bool,
}

pub(super) struct LoadedFile {
    pub path: Utf8PathBuf,
    /// `None` if the file is damaged.
    pub dynamic: Option<Dynamic>,
    /// The index of the file that asked for it.
    parent: Option<usize>,
}

/// One name that the loader is asked for.
pub(super) struct Needed {
    pub soname: String,
    pub needer: Utf8PathBuf,
    pub found: Option<(Utf8PathBuf, SearchStep)>,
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
    /// The loader goes breadth first, and loads each SONAME once.
    pub fn load(doctor: &DoctorContext, path: &Utf8Path, dynamic: Dynamic) -> Self {
        let is_library = dynamic.soname.is_some() || path.file_name().is_some_and(|name| name.contains(".so"));
        // A program's `$ORIGIN` is the folder of its real file. A library's is that of the path that it is loaded by.
        let path = if is_library { path.to_owned() } else { real_path(path).unwrap_or(path.to_owned()) };
        let files = vec![LoadedFile { path, dynamic: Some(dynamic), parent: None }];
        let mut program = Self { files, needs: Vec::new(), is_library };
        for name in doctor.host.variable("LD_PRELOAD").unwrap_or_default().split([':', ' ']) {
            program.preload(doctor, name);
        }
        let mut next = 0;
        while let Some(file) = program.files.get(next).filter(|_| program.needs.len() < MAX_NEEDS) {
            for name in file.dynamic.clone().unwrap_or_default().needed {
                program.need(doctor, &name, next);
            }
            next += 1;
        }
        program
    }

    fn preload(&mut self, doctor: &DoctorContext, name: &str) {
        let Some((path, _)) = self.search(doctor, name, 0).filter(|_| !name.is_empty()) else { return };
        let soname = self.add_file(&path, 0).unwrap_or(name.to_owned());
        self.needs.push(Needed {
            soname,
            needer: self.files[0].path.clone(),
            found: Some((path, SearchStep::Preload)),
        });
    }

    fn need(&mut self, doctor: &DoctorContext, name: &str, needer: usize) {
        let has_soname = |file: &LoadedFile| file.dynamic.as_ref().is_some_and(|it| it.soname.as_deref() == Some(name));
        if self.needs.iter().any(|known| known.soname == name) || self.files.iter().any(has_soname) {
            return;
        }
        let found = self.search(doctor, name, needer);
        if let Some((path, _)) = &found {
            self.add_file(path, needer);
        }
        let soname = name.replace(char::is_control, "?");
        self.needs.push(Needed { soname, needer: self.files[needer].path.clone(), found });
    }

    fn search(&self, doctor: &DoctorContext, name: &str, needer: usize) -> Option<(Utf8PathBuf, SearchStep)> {
        if name.contains('/') {
            return Some((doctor.host.absolute(name), SearchStep::Path)).filter(|(path, _)| path.is_file());
        }
        let (path, found_by) = doctor.loader.resolve(name, &self.chain(needer))?;
        let step = match found_by {
            FoundBy::Rpath => SearchStep::Rpath,
            FoundBy::LibraryPath => SearchStep::LibraryPath,
            FoundBy::Runpath => SearchStep::Runpath,
            FoundBy::System => SearchStep::System,
        };
        Some((path, step))
    }

    /// A file, and each that led to it.
    fn chain(&self, index: usize) -> Vec<Loaded<'_>> {
        let files = std::iter::successors(Some(&self.files[index]), |file| Some(&self.files[file.parent?]));
        files.filter_map(|file| Some((file.path.as_path(), file.dynamic.as_ref()?))).collect()
    }

    /// Returns the file's SONAME.
    fn add_file(&mut self, path: &Utf8Path, parent: usize) -> Option<String> {
        let dynamic = Dynamic::read(path).ok();
        let soname = dynamic.as_ref().and_then(|dynamic| dynamic.soname.clone());
        if self.files.iter().all(|file| !same_file(&file.path, path)) {
            self.files.push(LoadedFile { path: path.to_owned(), dynamic, parent: Some(parent) });
        }
        soname
    }

    pub fn cuda_needs(&self, lookup: &Lookup) -> Vec<CudaNeed> {
        let mut needs = Vec::new();
        for Needed { soname, needer, found } in &self.needs {
            let Some((owner, name)) = lookup.library_file(soname.rsplit('/').next().unwrap_or(soname)) else {
                continue;
            };
            let (path, found_by) = found.clone().unzip();
            let is_stub = path.as_deref().is_some_and(is_stub_library);
            let (soname, needed_by, name) = (soname.clone(), needer.clone(), name.to_owned());
            needs.push(CudaNeed { soname, needed_by, path, found_by, is_stub, owner, name });
        }
        needs
    }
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
