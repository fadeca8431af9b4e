//! What each component of CUDA consists of, read from the TOML files in this folder.

pub(crate) mod python;

mod cuda_library;
mod lookup;
mod releases;
mod user_library;
mod wheel_names;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

pub use cuda_library::CudaLibrary;
pub use lookup::{Lookup, Owner};
pub use releases::{first_release_with, known_releases, release_for, releases_for};
use serde::Deserialize;
pub use user_library::UserLibrary;
pub use wheel_names::{METAPACKAGE, wheel_major};
pub(crate) use wheel_names::{UNIFIED_WHEELS, component_of_wheel, is_cuda_itself, major_in};

use crate::{Platform, Version};

/// Stands in a library's `needs` for the system libraries of the static runtime.
pub const SYSTEM_LIBRARIES: &str = "cudart_static_deps";

/// One component of CUDA. A pattern is a name with at most one `*`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ComponentSpec {
    /// The name that `--require` takes.
    pub name: String,
    /// Other names that `--require` takes.
    pub aliases: Vec<String>,
    /// The name that messages use.
    pub title: String,
    /// The header that shows the component is there.
    pub header: Option<String>,
    /// Without such a header, the file that shows it is there, by its path in a classic toolkit.
    pub file: Option<String>,
    /// Whether the component is whole without its first library.
    pub header_only: bool,
    /// Whether no toolkit for Windows has it.
    pub linux_only: bool,
    /// Patterns of its other headers, for folders that it shares with other software.
    pub headers: Vec<String>,
    /// Patterns of further libraries, without `lib` and the extension.
    pub files: Vec<String>,
    /// Its programs.
    pub tools: Vec<String>,
    /// The components that it does not work without. Its wheel depends on theirs, often without a version.
    pub needs: Vec<String>,
    /// Where its headers state its version.
    pub version: Option<VersionMacros>,
    /// Set if it belongs to one release of the toolkit, and says how strictly.
    pub release: Option<Tie>,
    /// The packages that install it.
    pub packages: Packages,
    /// Its libraries, the main one first.
    pub libraries: Vec<LibrarySpec>,
    /// Set if the driver supplies its library at run time.
    pub stub: Option<StubSpec>,
    /// Set if it is released apart from the toolkit.
    pub addon: Option<AddonSpec>,
}

/// How closely a component's release must match the headers'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tie {
    /// nvcc fails or miscompiles with another release of it.
    Compiler,
    /// Another release of it works until a newer call is used.
    Runtime,
    /// Any release of the same major works.
    Loose,
}

/// The macros that hold a version.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VersionMacros {
    /// The first of these that defines the macros counts.
    pub headers: Vec<String>,
    /// One macro per number, or one that packs them all.
    pub macros: Vec<String>,
    /// For a packed macro, the multiplier of each number: 1000 and 10 make 12040 mean 12.4.
    #[serde(default)]
    pub units: Vec<u32>,
}

/// A component's package in each kind of install.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Packages {
    /// On conda-forge.
    pub conda: Option<String>,
    /// On PyPI, without any `-cu12`.
    pub wheel: Option<String>,
    /// Before CUDA 13, if another wheel held it; empty if none did.
    pub split_wheel: Option<String>,
    /// The first release that has the wheel, if the component is older.
    pub wheel_since: Option<Version>,
    /// In NVIDIA's repositories, without the release. An add-on may have several, each with `=` and a version
    /// pattern, where `{major}` stands for CUDA's major and `{abi}` for the add-on's own.
    pub nvidia: Option<String>,
    /// In Debian, if not `nvidia-cuda-dev`.
    pub debian: Option<String>,
}

/// One library.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LibrarySpec {
    /// The name of its CMake target.
    pub name: String,
    /// Its file's names without `lib` and the extension, if not `name`.
    pub files: Vec<String>,
    /// The names of its .pc files, if not `name`.
    pub pc: Option<Vec<String>>,
    /// The libraries that follow it on a link line.
    pub needs: Vec<String>,
    /// If set, there is also an archive, `<name>_static`, which needs these.
    #[serde(rename = "static")]
    pub static_needs: Option<Vec<String>>,
    /// Whether it opens other libraries of its folder by name.
    pub opens_siblings: bool,
    /// Whether it is an archive that, unlike most of NVIDIA's, needs neither C++'s library nor the CUDA runtime.
    pub self_contained: bool,
    /// Whether other vendors ship a library of this name too.
    pub generic: bool,
}

/// Where the functions of a driver library are declared.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StubSpec {
    /// The word before each function's name.
    pub marker: String,
    /// The error that each function of a stub returns.
    pub returns: u8,
    /// The headers to read, where they exist.
    pub headers: Vec<String>,
    /// Functions whose header comes in another package.
    #[serde(default)]
    pub always: Vec<String>,
}

/// What only a library released apart from the toolkit has.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AddonSpec {
    /// Whether it comes from the user's config file.
    #[serde(skip)]
    pub is_described: bool,
    /// What its CMake variables start with. The first is its targets' namespace too.
    pub cmake: Vec<String>,
    /// Whether it gets a find module even when it is absent, so that a project is told what to do.
    pub always_a_module: bool,
    /// Other names that projects use for its main target.
    pub targets: Vec<String>,
    /// The variables that name its root.
    pub variables: Vec<String>,
    /// Patterns of files beside its libraries that it opens at run time.
    pub plugins: Vec<String>,
    /// Its newest major version from each CUDA major on, where the names of NVIDIA's packages have that.
    pub newest_abi: BTreeMap<u32, u32>,
    /// A function that returns the CUDA version it was built with.
    pub cuda_function: Option<String>,
    /// The text in its library just before the CUDA version that it was built with.
    pub cuda_text: Option<String>,
}

impl ComponentSpec {
    /// Whether `--require name` means this component.
    pub(crate) fn answers_to(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name) || self.aliases.iter().any(|alias| alias.eq_ignore_ascii_case(name))
    }

    /// The library that `--require name` means, unless that is the component's own name.
    pub fn library_named(&self, name: &str) -> Option<&LibrarySpec> {
        self.libraries.iter().find(|library| library.name.eq_ignore_ascii_case(name)).filter(|_| !self.answers_to(name))
    }

    /// Patterns of all that it puts in an include folder.
    pub(crate) fn header_patterns(&self) -> impl Iterator<Item = &str> {
        self.header.iter().chain(&self.headers).filter_map(|header| header.split('/').next())
    }

    /// Patterns of the libraries that can only be this component's.
    pub(crate) fn library_patterns(&self) -> impl Iterator<Item = &str> {
        let listed = self.libraries.iter().filter(|library| !library.generic).flat_map(|library| &library.files);
        listed.chain(&self.files).map(String::as_str)
    }

    /// Fills in each library's default file and .pc names, and adds its `_static` archive.
    fn completed(mut self) -> Self {
        let suffixed = |names: &[String]| names.iter().map(|name| format!("{name}_static")).collect::<Vec<_>>();
        let mut archives = Vec::new();
        for library in &mut self.libraries {
            if library.files.is_empty() {
                library.files.push(library.name.clone());
            }
            let pc = library.pc.get_or_insert_with(|| vec![library.name.clone()]);
            if let Some(needs) = &library.static_needs {
                archives.push(LibrarySpec {
                    name: format!("{}_static", library.name),
                    files: suffixed(&library.files),
                    pc: Some(suffixed(pc)),
                    needs: needs.clone(),
                    ..LibrarySpec::default()
                });
            }
        }
        self.libraries.extend(archives);
        self
    }
}

impl From<&UserLibrary> for ComponentSpec {
    fn from(library: &UserLibrary) -> Self {
        let described = |(index, name): (usize, &String)| LibrarySpec {
            name: name.clone(),
            pc: Some(if index == 0 { vec![library.name.clone()] } else { Vec::new() }),
            needs: if index == 0 { library.libraries[1..].to_vec() } else { Vec::new() },
            ..LibrarySpec::default()
        };
        let addon = AddonSpec {
            is_described: true,
            cmake: vec![library.name.clone()],
            targets: vec![format!("{0}::{0}", library.name)],
            ..AddonSpec::default()
        };
        let spec = Self {
            name: library.name.clone(),
            title: library.name.clone(),
            header: library.headers.first().cloned(),
            headers: library.headers.clone(),
            libraries: library.libraries.iter().enumerate().map(described).collect(),
            addon: Some(addon),
            ..Self::default()
        };
        spec.completed()
    }
}

/// Libraries that some package managers ship apart from their component.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SeparatePackage {
    pub(crate) libraries: Vec<String>,
    /// The first release that this holds for. A later entry overrules an earlier one.
    pub(crate) since: Option<Version>,
    /// A kind of package that is not named does not have the libraries.
    pub(crate) packages: Packages,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CatalogFile {
    all: Vec<String>,
    #[serde(deserialize_with = "completed_components")]
    component: Vec<Arc<ComponentSpec>>,
    symbol_prefixes: BTreeMap<String, Vec<String>>,
    separate: Vec<SeparatePackage>,
    release: Vec<releases::Release>,
    soname: Vec<python::SonameSpec>,
    python_package: Vec<python::PythonPackageSpec>,
}

fn completed_components<'de, D: serde::Deserializer<'de>>(file: D) -> Result<Vec<Arc<ComponentSpec>>, D::Error> {
    Ok(Vec::<ComponentSpec>::deserialize(file)?.into_iter().map(|spec| Arc::new(spec.completed())).collect())
}

/// The catalog as the build script converted it.
pub(crate) const TEXT: &str = include_str!(concat!(env!("OUT_DIR"), "/catalog.json"));

static BUILT_IN: LazyLock<CatalogFile> =
    LazyLock::new(|| serde_json::from_str(TEXT).expect("catalog.toml fits `CatalogFile`"));

/// Every component that cuda-shim knows by itself.
pub fn built_in() -> &'static [Arc<ComponentSpec>] {
    &BUILT_IN.component
}

/// The name in `--require` that stands for [`whole_toolkit`].
pub const ALL: &str = "all";

/// The compiler and every library that a release has.
pub(crate) fn whole_toolkit(release: &Version, platform: Platform) -> impl Iterator<Item = &'static str> {
    let is_in_release = move |name: &&str| first_release_with(name).is_none_or(|first| first <= release);
    let is_on_platform =
        move |name: &&str| !platform.is_windows() || component(name).is_some_and(|spec| !spec.linux_only);
    BUILT_IN.all.iter().map(String::as_str).filter(is_in_release).filter(is_on_platform)
}

/// The built-in component that `--require name` means.
pub fn component(name: &str) -> Option<&'static ComponentSpec> {
    built_in().iter().find(|spec| spec.answers_to(name)).map(Arc::as_ref)
}

/// The packages of a library that is shipped apart from its component.
pub fn separate_package(library: &str, release: &Version) -> Option<&'static Packages> {
    let mut entries =
        BUILT_IN.separate.iter().filter(|entry| entry.since.as_ref().is_none_or(|since| since <= release));
    entries.rfind(|entry| entry.libraries.iter().any(|name| name == library)).map(|entry| &entry.packages)
}

/// The built-in components and the user's own libraries.
pub(crate) struct Catalog {
    specs: Vec<Arc<ComponentSpec>>,
}

impl Catalog {
    pub(crate) fn new(libraries: &[UserLibrary]) -> Self {
        Self {
            specs: built_in().iter().cloned().chain(libraries.iter().map(|library| Arc::new(library.into()))).collect(),
        }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Arc<ComponentSpec>> {
        self.specs.iter()
    }

    pub(crate) fn toolkit(&self) -> impl Iterator<Item = &Arc<ComponentSpec>> {
        self.all().filter(|spec| spec.addon.is_none())
    }

    pub(crate) fn addons(&self) -> impl Iterator<Item = &Arc<ComponentSpec>> {
        self.all().filter(|spec| spec.addon.is_some())
    }

    /// The component with this name, or the one that has a library of this name.
    pub(crate) fn named(&self, name: &str) -> Option<&Arc<ComponentSpec>> {
        let has_library =
            |spec: &ComponentSpec| spec.libraries.iter().any(|library| library.name.eq_ignore_ascii_case(name));
        self.all().find(|spec| spec.answers_to(name)).or_else(|| self.all().find(|spec| has_library(spec)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_need_names_something_in_the_catalog() {
        let catalog = Catalog::new(&[]);
        for spec in catalog.all() {
            let libraries = spec.libraries.iter().flat_map(|library| &library.needs);
            for need in
                spec.needs.iter().chain(libraries).filter(|need| ![SYSTEM_LIBRARIES, "z"].contains(&need.as_str()))
            {
                assert!(catalog.named(need).is_some(), "{} needs {need}", spec.name);
            }
        }
    }
}
