//! The builds of PyTorch that are published, and the GPUs that each has code for.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::package_specs;
use crate::{Cpu, Requirement, Version};

/// PyTorch's wheels and conda-forge's packages.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PublishedBuilds {
    /// The address under which PyTorch has a package index for each CUDA release.
    index: String,
    /// The last patch of each version, the oldest first.
    pub versions: Vec<PyTorchVersion>,
    /// The builds on PyTorch's indexes.
    pub wheels: Vec<PyTorchBuild>,
    /// conda-forge's builds.
    pub conda: Vec<PyTorchBuild>,
}

/// One version of PyTorch.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PyTorchVersion {
    /// Its number.
    pub torch: Version,
    /// The packages that are published beside it for each CUDA release, with the version that goes with it.
    pub companions: BTreeMap<String, Version>,
    /// The Pythons that it has wheels for.
    pub python: Requirement,
    /// The CUDA release of its wheel on PyPI, for Linux on x86-64.
    pub on_pypi: Version,
}

/// The builds for one CUDA release.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PyTorchBuild {
    /// The CUDA release.
    pub cuda: Version,
    /// The versions of PyTorch that have this build.
    pub torch: Requirement,
    #[serde(default)]
    x86_64: Vec<u32>,
    #[serde(default)]
    aarch64: Vec<u32>,
}

impl PublishedBuilds {
    /// The catalog's.
    pub fn known() -> &'static Self {
        package_specs().iter().find_map(|spec| spec.published.as_ref()).expect("the catalog lists PyTorch's builds")
    }

    /// The address of the index that has this build.
    pub fn index_of(&self, build: &PyTorchBuild) -> String {
        format!("{}/{}", self.index, build.label())
    }
}

impl PyTorchBuild {
    /// What follows the `+` in its version, such as `cu128`.
    pub fn label(&self) -> String {
        format!("cu{}{}", self.cuda.major(), self.cuda.minor())
    }

    /// The architectures that it has machine code for. There are none if it is not built for this processor.
    pub fn architectures(&self, cpu: Cpu) -> &[u32] {
        match cpu {
            Cpu::X86_64 => &self.x86_64,
            Cpu::Aarch64 => &self.aarch64,
            Cpu::Ppc64le => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::PublishedBuilds;

    #[test]
    fn each_wheel_on_pypi_is_one_of_the_builds() {
        let known = PublishedBuilds::known();
        for version in &known.versions {
            let mut builds = known.wheels.iter().filter(|build| build.torch.accepts(&version.torch));
            assert!(builds.any(|build| build.cuda == version.on_pypi), "{}", version.torch);
        }
    }
}
