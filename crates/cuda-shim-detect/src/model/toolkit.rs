//! What detection finds: one coherent toolkit, with the add-ons that fit it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use serde::Serialize;
use serde_with::SerializeDisplay;

use crate::catalog::ComponentSpec;
use crate::formats::elf::Dynamic;
use crate::own_folders::fetched_into;
use crate::{Platform, Version};

/// Real paths by the name that each should be found under.
pub type Files = BTreeMap<String, Utf8PathBuf>;

/// One release of CUDA, from one install or several joined ones, and the add-ons built for its major.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Toolkit {
    /// Its version: nvcc's where there is one, else the runtime's.
    pub version: Version,
    /// What its libraries are for.
    pub platform: Platform,
    /// Where it is.
    pub source: Source,
    /// Its compiler.
    pub nvcc: Option<Nvcc>,
    /// Where it has no compiler: another release's, which a build could take by mistake.
    pub foreign_nvcc: Option<Nvcc>,
    /// The release that the prefix's PyTorch is built for, if it has one that uses CUDA.
    pub torch: Option<Version>,
    /// The components of which anything was found, add-ons last.
    pub components: Vec<Component>,
    /// Programs and their data, by their path in a classic toolkit, such as `bin/ptxas`.
    pub tools: Files,
    /// The files and folders of one merged include folder.
    pub headers: Files,
    /// Every library, add-ons' included.
    pub libraries: Vec<Library>,
    /// The link-time stubs for the driver's libraries that the install has, by library name.
    pub stubs: Files,
    /// The CMake packages that the toolkit brings, such as CCCL's.
    pub cmake_packages: Files,
    /// Other files that the libraries expect beside them, such as conda's `libstdc++.so.6`.
    pub bundled_deps: Files,
}

/// Where an install is, and how it was found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Source {
    /// The name of its layout, such as `conda` or `wheels`.
    pub layout: &'static str,
    /// Its top folder. The folders of an install that has one per component are joined by `;`.
    pub path: Utf8PathBuf,
    /// What led to it.
    pub origin: Origin,
}

impl Source {
    /// Whether `cuda-shim fix` fetched it.
    pub fn is_fetched(&self) -> bool {
        fetched_into(&self.path).is_some()
    }
}

/// What led to an install.
#[derive(Clone, Debug, PartialEq, Eq, SerializeDisplay)]
#[non_exhaustive]
pub enum Origin {
    /// The request names its path.
    Choice,
    /// It is the prefix's own.
    Prefix,
    /// This variable names it.
    Variable(String),
    /// An earlier detection used it.
    Remembered,
    /// Its nvcc is on `PATH`.
    Path,
    /// It is in a usual place, or in the loader's cache.
    System,
    /// `cuda-shim fix` made it in the user's data folder.
    Data,
}

impl Origin {
    pub(crate) fn in_words(&self) -> String {
        match self {
            Self::Choice => "the request".into(),
            Self::Prefix | Self::System => format!("the {self}"),
            Self::Data => "the data folder".into(),
            Self::Remembered => "the last install".into(),
            Self::Variable(_) | Self::Path => self.to_string(),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Choice => "choice",
            Self::Prefix => "prefix",
            Self::Variable(name) => name,
            Self::Remembered => "remembered",
            Self::Path => "PATH",
            Self::System => "system",
            Self::Data => "data",
        })
    }
}

/// The CUDA compiler.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Nvcc {
    /// The program itself, past any wrapper.
    pub path: Utf8PathBuf,
    /// The version that it states.
    pub version: Option<Version>,
}

/// One component of CUDA, such as cuBLAS or cuDNN.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Component {
    /// What the catalog says of it.
    pub spec: Arc<ComponentSpec>,
    /// Its own version.
    pub version: Option<Version>,
    /// Where it is.
    pub source: Source,
    /// Its main header, or for a component without headers its main file.
    pub path: Option<Utf8PathBuf>,
    /// Whether it has both its headers and its main library.
    pub complete: bool,
    /// For an add-on, the CUDA major that it is built for, if anything tells.
    pub cuda_major: Option<u32>,
    /// For an add-on, the config file of the CMake package that it brings itself.
    pub own_cmake_package: Option<Utf8PathBuf>,
    /// For an add-on, the include folder of the CCCL that it brings, as RAPIDS does. It must come before the toolkit's.
    pub own_cccl: Option<Utf8PathBuf>,
}

impl Component {
    /// The name that `--require` takes, such as `cudnn`.
    pub fn name(&self) -> &str {
        &self.spec.name
    }

    /// The name for people, such as `cuDNN`.
    pub fn title(&self) -> &str {
        &self.spec.title
    }

    /// Whether it is released apart from the toolkit.
    pub fn is_addon(&self) -> bool {
        self.spec.addon.is_some()
    }
}

/// One library.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Library {
    /// The name that `-l` takes.
    pub name: String,
    /// The file to link to, in its real folder.
    pub path: Utf8PathBuf,
    /// The name of the add-on that it belongs to; `None` for the toolkit's own.
    pub addon: Option<String>,
    /// How it is linked.
    pub kind: LibraryKind,
}

/// How a library is linked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum LibraryKind {
    /// An archive.
    Static,
    /// An ELF shared library.
    Shared(Shared),
    /// A Windows library that loads this DLL. Where there is no import library, the library's path is the DLL's too.
    Dll(Utf8PathBuf),
}

/// What matters about a shared library when a program starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shared {
    /// The name that programs load it by.
    pub soname: String,
    /// Whether its folder also has it as `lib<name>.so`, which wheels do not.
    pub has_unversioned_name: bool,
    /// What it tells the loader.
    pub dynamic: Dynamic,
    /// Whether its folder holds only libraries of the same toolkit or add-on.
    pub has_own_folder: bool,
    /// Whether the loader finds this very file unaided.
    pub found_by_loader: bool,
    /// Whether the prefix has another file with the same SONAME.
    pub soname_conflict: bool,

    /// The libraries that it needs, at any depth, and that neither its RPATH or RUNPATH nor the loader reaches.
    pub unresolved_deps: Vec<Utf8PathBuf>,
    /// Whether it still loads through a link in a folder that lacks its bundled dependencies.
    pub loads_without_bundled_deps: bool,
}

impl Library {
    /// The folder that it is really in.
    pub fn folder(&self) -> &Utf8Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Its run-time facts, if it is an ELF shared library.
    pub fn shared(&self) -> Option<&Shared> {
        if let LibraryKind::Shared(shared) = &self.kind { Some(shared) } else { None }
    }

    /// Whether it is an archive.
    pub fn is_static(&self) -> bool {
        matches!(self.kind, LibraryKind::Static)
    }
}

impl Toolkit {
    /// The component with this name, if it is complete.
    pub fn component(&self, name: &str) -> Option<&Component> {
        find_component(&self.components, name)
    }

    /// The library that `-l<name>` means: the shared one where there are both.
    pub fn library(&self, name: &str) -> Option<&Library> {
        find_library(&self.libraries, name)
    }

    /// The real path of what `#include <name>` means.
    pub fn header(&self, name: &str) -> Option<Utf8PathBuf> {
        find_header(&self.headers, name)
    }

    /// The real path of a file of a classic toolkit, such as `nvvm/bin/cicc`.
    pub fn tool(&self, name: &str) -> Option<Utf8PathBuf> {
        find(&self.tools, name)
    }

    /// The real folders that together hold every header, for a compiler's `-I`.
    pub fn include_folders(&self) -> Vec<Utf8PathBuf> {
        let cccl = self.headers.get("cccl").map(Utf8PathBuf::as_path);
        distinct(self.headers.values().filter_map(|path| path.parent()).chain(cccl))
    }

    /// The real folders that together hold every library. Wheels have only versioned names there.
    pub fn library_folders(&self) -> Vec<Utf8PathBuf> {
        distinct(self.libraries.iter().map(Library::folder))
    }
}

pub(crate) fn find_component<'a>(components: &'a [Component], name: &str) -> Option<&'a Component> {
    components.iter().find(|component| component.complete && component.name() == name)
}

pub(crate) fn find_library<'a>(libraries: &'a [Library], name: &str) -> Option<&'a Library> {
    libraries.iter().filter(|library| library.name == name).min_by_key(|library| library.is_static())
}

pub(crate) fn find_header(headers: &Files, name: &str) -> Option<Utf8PathBuf> {
    // CUDA 13 keeps Thrust, CUB and libcu++ one level down.
    find(headers, name).or_else(|| find(headers, &format!("cccl/{name}")))
}

/// Looks `name` up among files and folders that are listed by their leading parts.
pub(crate) fn find(files: &Files, name: &str) -> Option<Utf8PathBuf> {
    let inside = |(at, _)| files.get(&name[..at]).map(|folder| folder.join(&name[at + 1..]));
    files.get(name).cloned().or_else(|| name.match_indices('/').find_map(inside)).filter(|path| path.is_file())
}

pub(crate) fn distinct<'a>(folders: impl IntoIterator<Item = &'a Utf8Path>) -> Vec<Utf8PathBuf> {
    folders.into_iter().unique_by(|folder| folder.as_str()).map(Utf8Path::to_owned).collect()
}
