//! What a SONAME says: which component it belongs to, and which CUDA majors have it.

use crate::catalog::python::{SonameSpec, soname_spec};
use crate::catalog::{self, ComponentSpec};
use crate::formats::soname;
use crate::pattern::any_matches;
use crate::pattern::matches;
use crate::{Requirement, Version};

/// A shared library of the toolkit or of an add-on. The driver's are not among them.
#[derive(Clone, Debug)]
pub struct CudaLibrary {
    /// Such as `libcublas.so.12`.
    pub soname: String,
    /// The component that has it.
    pub component: &'static ComponentSpec,
    /// What follows `.so.`.
    pub abi: Version,
}

impl CudaLibrary {
    /// The library with this SONAME, if it is one of CUDA's.
    pub fn named(soname: &str) -> Option<Self> {
        let (stem, abi) = split(soname)?;
        let has_it = |spec: &&ComponentSpec| spec.stub.is_none() && any_matches(spec.library_patterns(), stem);
        let component = catalog::built_in().iter().map(AsRef::as_ref).find(has_it)?;
        Some(Self { soname: soname.to_owned(), component, abi })
    }

    /// The library that a catalog entry means, for a package that is built for CUDA `major`.
    pub(crate) fn of_catalog(name: &str, major: u32) -> Option<Self> {
        let Some(component) = catalog::component(name) else { return Self::named(name) };
        let spec = soname_spec(name)?;
        let abi = spec.by_major.get(&major).cloned().or(spec.follows_major.then(|| Version::new([major])))?;
        Self::named(&format!("lib{}.so.{abi}", component.libraries.first()?.files.first()?))
    }

    /// The library that auditwheel copied under a name such as `libcudnn-463fd6d5.so.9.1.0`.
    pub(crate) fn renamed_to(file: &str) -> Option<Self> {
        let (stem, version) = split(file)?;
        let (stem, hash) = stem.rsplit_once('-')?;
        if hash.len() != 8 || !hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        let library = Self::named(&format!("lib{stem}.so.{}", version.major()))?;
        let exact = library.spec().and_then(|spec| spec.by_major.values().find(|abi| abi.major() == version.major()));
        exact.map_or(Some(library), |abi| Self::named(&format!("lib{stem}.so.{abi}")))
    }

    /// The CUDA majors that have a library of this name. None is listed where the name does not tell.
    pub fn majors(&self) -> Vec<u32> {
        let Some(spec) = self.spec() else { return Vec::new() };
        if spec.follows_major {
            return vec![self.abi.major()];
        }
        spec.by_major.iter().filter(|(_, abi)| abi.major() == self.abi.major()).map(|(major, _)| *major).collect()
    }

    /// Whether CUDA `major` can have this library.
    pub fn fits(&self, major: u32) -> bool {
        let majors = self.majors();
        majors.is_empty() || majors.contains(&major)
    }

    /// Whether it is released apart from the toolkit.
    pub fn is_addon(&self) -> bool {
        self.component.addon.is_some()
    }

    /// The versions of its package that have this SONAME. `None` where the catalog knows no rule for that.
    pub fn wheel_versions(&self) -> Option<Requirement> {
        self.spec().map(|_| Requirement::of_major(self.abi.major()))
    }

    /// Whether it is a main library that does not work without others, which it opens by name.
    pub fn opens_sublibraries(&self) -> bool {
        let main = self.component.libraries.first().and_then(|library| library.files.first());
        self.spec().is_some_and(|spec| spec.sublibraries.is_some())
            && split(&self.soname).is_some_and(|(stem, _)| main.is_some_and(|main| main == stem))
    }

    /// Whether `file` is named like one of its sublibraries, such as `libcudnn_ops.so.9` for `libcudnn.so.9`.
    pub fn has_sublibrary(&self, file: &str) -> bool {
        let pattern = self.spec().and_then(|spec| spec.sublibraries.as_deref());
        let Some((pattern, (stem, version))) = pattern.zip(split(file)) else { return false };
        matches(pattern, stem) && version.major() == self.abi.major()
    }

    /// How those of its functions start that a copy of an earlier release lacks.
    pub(crate) fn release_symbols(&self) -> Option<&'static str> {
        self.spec()?.release_symbols.as_deref()
    }

    fn spec(&self) -> Option<&'static SonameSpec> {
        soname_spec(&self.component.name)
    }
}

/// `libcublas.so.12` as `cublas` and 12.
fn split(file: &str) -> Option<(&str, Version)> {
    Some((soname::split(file)?.0, soname::version_in(file)?))
}

#[cfg(test)]
mod tests {
    use super::CudaLibrary;

    #[test]
    fn a_soname_tells_the_majors_that_have_it() {
        for (soname, majors) in [
            ("libcudart.so.11.0", Some(&[11][..])),
            ("libcublasLt.so.14", Some(&[14])),
            ("libcufft.so.11", Some(&[12])),
            ("libcusolver.so.11", Some(&[11, 12])),
            ("libcusparse.so.12", Some(&[12, 13])),
            ("libcudnn_ops.so.9", Some(&[])),
            ("libcuda.so.1", None),
            ("libnvidia-ml.so.1", None),
            ("libOpenCL.so.1", None),
            ("libcurl.so.4", None),
            ("libcudart-c3a75b33.so.12", None),
        ] {
            assert_eq!(CudaLibrary::named(soname).map(|library| library.majors()).as_deref(), majors, "{soname}");
        }
    }

    #[test]
    fn a_component_and_a_major_give_the_soname() {
        for (name, major, soname) in [
            ("nvrtc", 11, "libnvrtc.so.11.2"),
            ("nvjitlink", 13, "libnvJitLink.so.13"),
            ("cufft", 13, "libcufft.so.12"),
        ] {
            assert_eq!(CudaLibrary::of_catalog(name, major).unwrap().soname, soname);
        }
    }

    #[test]
    fn a_renamed_copy_stands_for_its_original() {
        let original = |file: &str| CudaLibrary::renamed_to(file).map(|library| library.soname);
        assert_eq!(original("libcudnn-463fd6d5.so.8.9.7").as_deref(), Some("libcudnn.so.8"));
        assert_eq!(original("libnvrtc-672ee683.so.11.2").as_deref(), Some("libnvrtc.so.11.2"));
        assert_eq!(original("libnvrtc-builtins.so.12.8"), None);
    }
}
