//! Works out which release a toolkit and each of its components is.

use super::candidate::Contents;
use super::libraries;
use crate::catalog::{ComponentSpec, Tie};
use crate::locate::{Context, Install};
use crate::{Library, Version};

/// The toolkit's version: the most exact one that agrees with the `release` that its headers state.
pub(super) fn version(
    context: &Context,
    install: &Install,
    contents: &Contents,
    release: Option<&Version>,
) -> Option<Version> {
    let recorded = |name: &str| install.records.version(context, context.catalog.named(name)?, release?.major());
    let mut known = Vec::new();
    if let Some(nvcc) = &contents.nvcc {
        known.extend(nvcc.version.clone());
        known.extend(recorded("nvcc"));
    }
    known.extend(contents.library("cudart").and_then(libraries::version));
    known.extend(recorded("cudart"));
    known.retain(|version| version.major() > 0);

    let Some(release) = release.filter(|release| release.major() > 0) else { return known.into_iter().next() };
    let exact = known.iter().find(|version| version.release() == *release && version.patch() > 0);
    Some(exact.map_or(release.clone(), Version::triple))
}

/// What tells a component's own version.
pub(super) struct VersionEvidence<'a> {
    /// What its header says.
    pub(super) stated: Option<Version>,
    /// What its package's record says.
    pub(super) recorded: Option<Version>,
    pub(super) library: Option<&'a Library>,
}

impl VersionEvidence<'_> {
    pub(super) fn version(self, spec: &ComponentSpec) -> Option<Version> {
        let Self { stated, recorded, library } = self;
        let of_file = || library.and_then(libraries::version);
        // A name with no patch number is a SONAME, which says too little: CUDA 11.8's runtime is `libcudart.so.11.0`.
        let exact_of_file = || of_file().filter(|version| version.patch() > 0);
        match (stated, spec.release) {
            // The runtime's header states only the release.
            (Some(release), Some(Tie::Runtime)) if spec.stub.is_none() => {
                Some(exact_of_file().or(recorded).filter(|exact| exact.agrees_with(&release)).unwrap_or(release))
            }
            (Some(stated), _) => Some(stated),
            // The file name is not used, because CUPTI's has a year in place of the release.
            (None, Some(Tie::Loose)) => recorded,
            (None, Some(_)) => exact_of_file().or(recorded),
            (None, None) => exact_of_file().or(recorded).or_else(of_file),
        }
    }
}
