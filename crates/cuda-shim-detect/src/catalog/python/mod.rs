//! The catalog's tables about SONAMEs, and about Python packages that need CUDA.

pub(crate) mod pytorch;

use std::collections::BTreeMap;

use serde::Deserialize;

use super::BUILT_IN;
use crate::Version;
use crate::pattern::matches;

/// How the SONAMEs of some components' libraries are numbered. Their packages' versions start with the same number.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SonameSpec {
    components: Vec<String>,
    /// Whether the first number is the CUDA major.
    pub(crate) follows_major: bool,
    /// What follows `.so.` for each CUDA major, where that is not the major itself.
    pub(crate) by_major: BTreeMap<u32, Version>,
    /// The pattern of the libraries that the main one opens by name and does not work without.
    pub(crate) sublibraries: Option<String>,
    /// How the functions start that end in the release which their caller was built with. An older copy lacks those.
    pub(crate) release_symbols: Option<String>,
}

/// What a Python package's files do not show. A library is a component's name, for its main library, or a SONAME.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PythonPackageSpec {
    /// Patterns of the package's name, in lower case and with `-` between the words.
    names: Vec<String>,
    /// The first version that this holds for.
    pub(crate) since: Option<Version>,
    /// The CUDA major that it is built for, if neither its name nor its libraries tell.
    pub(crate) cuda: Option<u32>,
    /// Whether it is built for no CUDA major, and uses the one that the environment has.
    pub(crate) fits_any_major: bool,
    /// What shows that this build has CUDA at all, where some are for the CPU alone.
    pub(crate) has_cuda_if: Option<TextInFile>,
    /// The libraries that it asks the loader for by name.
    pub(crate) opens: Vec<String>,
    /// The file that asks for those, from `site-packages`, if it has a run path that may lead to them.
    pub(crate) opener: Option<String>,
    /// The libraries that its own code looks for in NVIDIA's wheels.
    pub(crate) locates: Vec<String>,
    /// The add-ons that it needs, although only one of its plug-ins links to them.
    pub(crate) requires: Vec<String>,
    /// Set if it compiles with the runtime's headers as it runs. It tries these folders of `site-packages`, then `CUDA_HOME`.
    pub(crate) header_folders: Option<Vec<String>>,
    /// The library whose kernels decide which GPUs it runs on, from `site-packages`. Without it, any library may.
    pub(crate) kernels: Option<String>,
    /// Whether it refuses a PyTorch of another CUDA release, even within one major.
    pub(crate) needs_torchs_release: bool,
    /// The first version that does not abort where the runtimes of two majors can be opened.
    pub(crate) bears_two_runtimes_since: Option<Version>,
    /// Whether it chooses its libraries itself, so that one is loaded for it only where it would find none that works.
    pub(crate) loads_its_own: bool,
    /// Patterns of its own libraries that other packages link to.
    pub(crate) libraries: Vec<String>,
    /// The variables whose toolkit it takes ptxas from, in place of the compiler wheel that came with it.
    pub(crate) takes_compiler_from: Vec<String>,
    /// Whether it has an XLA that finds libdevice outside a wheel only through `XLA_FLAGS`.
    pub(crate) needs_xla_flag: bool,
    /// The builds that can take its place. Only PyTorch's are listed.
    published: Option<pytorch::PublishedBuilds>,
}

/// Text that one of a package's files holds.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TextInFile {
    /// From `site-packages`.
    pub(crate) file: String,
    pub(crate) text: String,
}

pub(crate) fn soname_spec(component: &str) -> Option<&'static SonameSpec> {
    BUILT_IN.soname.iter().find(|spec| spec.components.iter().any(|name| name == component))
}

pub(crate) fn package_specs() -> &'static [PythonPackageSpec] {
    &BUILT_IN.python_package
}

/// The entries for every version of a package, the oldest first.
pub(crate) fn specs_of(name: &str) -> impl DoubleEndedIterator<Item = &'static PythonPackageSpec> {
    package_specs().iter().filter(move |spec| spec.names.iter().any(|pattern| matches(pattern, name)))
}

/// The entry for one version of a package.
pub(crate) fn package_spec(name: &str, version: &str) -> Option<&'static PythonPackageSpec> {
    let version = Version::leading(version);
    specs_of(name).rfind(|spec| spec.since <= version)
}

/// The CUDA major that a package's name or version states.
pub(crate) fn named_major(name: &str, version: &str) -> Option<u32> {
    super::major_in(name).or_else(|| super::major_in(version))
}

/// Whether a package's name and version are enough to tell that it needs CUDA.
pub(crate) fn is_known_to_need_cuda(name: &str, version: &str) -> bool {
    let lists_needs = |spec: &PythonPackageSpec| spec.cuda.is_some() || !spec.requires.is_empty();
    named_major(name, version).is_some() || package_spec(name, version).is_some_and(lists_needs)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::CudaLibrary;
    use crate::catalog::component;

    #[test]
    fn every_name_in_the_tables_is_a_component_or_a_library() {
        for name in BUILT_IN.soname.iter().flat_map(|spec| &spec.components) {
            assert!(component(name).is_some(), "{name}");
        }
        for spec in package_specs() {
            for name in [&spec.opens, &spec.locates].into_iter().flatten() {
                assert!(CudaLibrary::of_catalog(name, 12).is_some(), "{name}");
            }
            assert!(spec.requires.iter().all(|name| component(name).is_some()), "{:?}", spec.names);
        }
    }

    #[test]
    fn the_last_entry_that_fits_the_version_counts() {
        let major = |version: &str| package_spec("ctranslate2", version).and_then(|spec| spec.cuda);
        assert_eq!(
            [major("2.24.0"), major("3.24.0"), major("4.0.0"), major("4.10.1")],
            [None, Some(11), Some(12), Some(12)]
        );
    }
}
