//! From a name that a build or a program asks for to the component that has it.

use std::sync::Arc;

use super::{BUILT_IN, Catalog, ComponentSpec, LibrarySpec, UserLibrary};
use crate::Version;
use crate::formats::soname::split;
use crate::pattern::matches;

/// The component that a name belongs to.
#[derive(Clone, Debug)]
pub struct Owner {
    /// The component.
    pub component: Arc<ComponentSpec>,
    /// Its library, if the name means one that the catalog lists.
    pub library: Option<LibrarySpec>,
}

impl Owner {
    /// What `--require` calls it: the component, or the library if that is not the component's main one.
    pub fn required_as(&self) -> &str {
        let is_main = |library: &&LibrarySpec| self.component.libraries[0].name == library.name;
        self.library.as_ref().filter(|library| !is_main(library)).map_or(&self.component.name, |library| &library.name)
    }

    /// What messages call it.
    pub fn title(&self) -> &str {
        if self.required_as() == self.component.name { &self.component.title } else { self.required_as() }
    }

    /// Whether the library may be absent from a whole component, as a static archive may.
    pub fn is_packaged_apart(&self, release: &Version) -> bool {
        self.library.as_ref().is_some_and(|library| super::separate_package(&library.name, release).is_some())
    }
}

/// Looks names up among the built-in components and the user's own libraries.
pub struct Lookup(Catalog);

impl Lookup {
    /// A lookup that also knows the config file's `libraries`.
    pub fn new(libraries: &[UserLibrary]) -> Self {
        Self(Catalog::new(libraries))
    }

    /// What `--require name` means.
    pub fn required(&self, name: &str) -> Option<Owner> {
        let component = self.0.named(name)?;
        Some(Owner { library: component.library_named(name).cloned(), component: component.clone() })
    }

    /// The owner of `#include <name>`. The longest pattern wins, so `cuda_profiler_api.h` is not cudart's `cuda_*.h`.
    pub fn header(&self, name: &str) -> Option<Owner> {
        let first = name.split('/').next()?;
        let fit = |spec: &ComponentSpec| {
            if spec.header.as_deref() == Some(name) {
                return Some(usize::MAX);
            }
            // An add-on may have folders called `host` or `device`, and so may any project.
            if spec.addon.is_some() && first != name && !name.to_lowercase().contains(&spec.name.to_lowercase()) {
                return None;
            }
            spec.header_patterns().filter(|pattern| matches(pattern, first)).map(str::len).max()
        };
        let fits = self.0.all().filter_map(|spec| Some((fit(spec)?, spec)));
        fits.max_by_key(|(length, _)| *length).map(|(_, spec)| whole_component(spec))
    }

    /// The owner of `-l<name>`.
    pub fn library(&self, name: &str) -> Option<Owner> {
        let listed = self.with_library(|library| library.files.iter().any(|file| file == name));
        listed.or_else(|| self.with_component(|spec| spec.files.iter().any(|pattern| matches(pattern, name))))
    }

    /// The owner of a file name or SONAME such as `libcudart.so.12`, and the name that `-l` takes.
    pub fn library_file<'f>(&self, file: &'f str) -> Option<(Owner, &'f str)> {
        let (name, _) = split(file)?;
        Some((self.library(name)?, name))
    }

    /// The library whose functions are named like `symbol`: its prefix, then a capital letter.
    pub fn symbol(&self, symbol: &str) -> Option<Owner> {
        let libraries = self.0.all().flat_map(|spec| &spec.libraries);
        let longest = libraries.filter_map(|library| symbol_prefix_length(library, symbol)).max()?;
        self.with_library(|library| symbol_prefix_length(library, symbol) == Some(longest))
    }

    /// The owner of a program such as `ptxas`.
    pub fn tool(&self, name: &str) -> Option<Owner> {
        self.with_component(|spec| spec.tools.iter().any(|tool| tool == name))
    }

    /// The owner of a .pc file's name, which may end in a release, as `cudart-12.9` does.
    pub fn pc(&self, name: &str) -> Option<Owner> {
        let versioned = name.rsplit_once('-').filter(|(_, release)| release.parse::<Version>().is_ok());
        let plain = versioned.map_or(name, |(plain, _)| plain);
        self.with_library(|library| library.pc.iter().flatten().any(|pc| pc == plain))
    }

    /// The add-on that `find_package(name)` asks for.
    pub fn cmake_package(&self, name: &str) -> Option<Owner> {
        self.with_component(|spec| {
            spec.addon.iter().flat_map(|addon| &addon.cmake).any(|it| it.eq_ignore_ascii_case(name))
        })
    }

    /// The owner of a CMake target such as `CUDA::cublas` or `CUDNN::cudnn_all`.
    pub fn cmake_target(&self, target: &str) -> Option<Owner> {
        match target.split_once("::")? {
            ("CUDA", name) => self.with_library(|library| library.name == name).or_else(|| self.required(name)),
            (namespace, _) => self.cmake_package(namespace),
        }
    }

    fn with_component(&self, is_match: impl Fn(&ComponentSpec) -> bool) -> Option<Owner> {
        self.0.all().find(|spec| is_match(spec)).map(whole_component)
    }

    fn with_library(&self, is_match: impl Fn(&LibrarySpec) -> bool) -> Option<Owner> {
        self.0.all().find_map(|spec| {
            let library = spec.libraries.iter().find(|library| !library.generic && is_match(library))?;
            Some(Owner { component: spec.clone(), library: Some(library.clone()) })
        })
    }
}

/// The length of the longest of the library's prefixes that `symbol` has before a capital letter.
fn symbol_prefix_length(library: &LibrarySpec, symbol: &str) -> Option<usize> {
    let prefixes = BUILT_IN.symbol_prefixes.get(&library.name).into_iter().flatten().chain([&library.name]);
    prefixes
        .filter(|prefix| symbol.strip_prefix(*prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase)))
        .map(String::len)
        .max()
}

fn whole_component(component: &Arc<ComponentSpec>) -> Owner {
    Owner { component: component.clone(), library: None }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::built_in;

    fn component(owner: Option<Owner>) -> Option<String> {
        owner.map(|owner| owner.component.name.clone())
    }

    #[test]
    fn every_name_in_the_catalog_leads_to_its_component() {
        let lookup = Lookup::new(&[]);
        for spec in built_in() {
            let mut owners = Vec::from_iter(spec.header.iter().map(|header| lookup.header(header)));
            for library in spec.libraries.iter().filter(|library| !library.generic) {
                owners.extend(library.files.iter().map(|file| lookup.library(file)));
                owners.extend(library.pc.iter().flatten().map(|pc| lookup.pc(pc)));
                owners.push(lookup.cmake_target(&format!("CUDA::{}", library.name)));
            }
            owners.extend(spec.addon.iter().flat_map(|addon| &addon.targets).map(|name| lookup.cmake_target(name)));
            for owner in owners {
                let required = owner.as_ref().and_then(|owner| lookup.required(owner.required_as()));
                assert_eq!(component(owner).as_ref(), Some(&spec.name));
                assert_eq!(component(required).as_ref(), Some(&spec.name));
            }
        }
    }

    #[test]
    fn the_most_exact_name_wins_and_other_software_is_left_alone() {
        let lookup = Lookup::new(&[]);
        for (header, expected) in [
            ("cuda_profiler_api.h", Some("profiler")),
            ("cuda_fp16.h", Some("cudart")),
            ("cuda/std/array", Some("cccl")),
            ("nv/target", Some("cccl")),
            ("crt/host_defines.h", Some("crt")),
            ("host/socket.h", None),
            ("zlib.h", None),
        ] {
            assert_eq!(component(lookup.header(header)).as_deref(), expected, "{header}");
        }
        for (symbol, expected) in [
            ("cuInit", Some("cuda_driver")),
            ("cudaMalloc", Some("cudart")),
            ("__cudaRegisterFatBinary", Some("cudart")),
            ("cublasCreate_v2", Some("cublas")),
            ("cublasLtCreate", Some("cublasLt")),
            ("cuFileRead", Some("cuFile")),
            ("cuda_helper", None),
            ("curl_easy_init", None),
        ] {
            let library = lookup.symbol(symbol).and_then(|owner| owner.library).map(|library| library.name);
            assert_eq!(library.as_deref(), expected, "{symbol}");
        }
    }
}
