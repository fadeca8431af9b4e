//! The architectures that a toolkit can build.

use std::collections::BTreeSet;

use super::architecture::{Architecture, Capability, Features};
use cuda_shim_detect::Version;

type Release = (u32, u32);

/// The releases that [`HISTORY`] is complete for.
const KNOWN: std::ops::RangeInclusive<Release> = (10, 0)..=(13, 5);

/// Capabilities, the release that brought them, and the last major that has them.
const HISTORY: [(&[u32], Release, Option<u32>); 16] = [
    (&[30, 32], (6, 0), Some(10)),
    (&[35, 37], (7, 0), Some(11)),
    (&[50, 52, 53], (7, 0), Some(12)),
    (&[60, 61, 62], (8, 0), Some(12)),
    (&[70], (9, 0), Some(12)),
    (&[72], (9, 1), Some(12)),
    (&[75], (10, 0), None),
    (&[80], (11, 0), None),
    (&[86], (11, 1), None),
    (&[87], (11, 4), None),
    (&[89, 90], (11, 8), None),
    (&[100, 120], (12, 8), None),
    (&[101], (12, 8), Some(12)),
    (&[103, 121], (12, 9), None),
    (&[88, 110], (13, 0), None),
    (&[107], (13, 4), None),
];

/// The architectures that one toolkit can build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Support {
    pub(super) release: Version,
    pub(super) capabilities: BTreeSet<Capability>,
    /// False for a release that is not in the table and has no nvcc to ask.
    pub(super) complete: bool,
}

/// How a toolkit suits one GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// It builds machine code for this very GPU.
    Exact,
    /// It does not know the GPU, but machine code for this earlier one of the same major runs there.
    Relative(Capability),
    /// The GPU is of a later generation, and can run only PTX, of this capability at best.
    PtxOnly(Capability),
    /// The toolkit has dropped the GPU.
    TooOld,
}

impl Support {
    /// What the nvcc of this release lists.
    pub fn listed(release: &Version, capabilities: BTreeSet<Capability>) -> Self {
        Self { release: release.release(), capabilities, complete: true }
    }

    /// What is known of a release, without starting a process.
    pub fn known(release: &Version) -> Self {
        let this = (release.major(), release.minor());
        let rows = HISTORY.iter().filter(|(_, first, last)| *first <= this && last.is_none_or(|last| this.0 <= last));
        let capabilities = rows.flat_map(|(numbers, ..)| numbers.iter().copied().map(Capability)).collect();
        Self { release: release.release(), capabilities, complete: KNOWN.contains(&this) }
    }

    /// How the toolkit suits a GPU of this capability.
    pub fn fit(&self, gpu: Capability) -> Fit {
        match self.capabilities.range(..=gpu).next_back() {
            _ if self.builds(gpu.into()) => Fit::Exact,
            None => Fit::TooOld,
            Some(&nearest) if nearest.major() == gpu.major() => Fit::Relative(nearest),
            Some(&nearest) => Fit::PtxOnly(nearest),
        }
    }

    /// A release newer than the table is assumed to build the capabilities above 10.0 that the table lacks.
    pub(super) fn builds(&self, architecture: Architecture) -> bool {
        let this = (self.release.major(), self.release.minor());
        let Architecture { capability, features } = architecture;
        let is_assumed =
            !self.complete && this > *KNOWN.end() && capability > Capability(100) && row(capability).is_none();
        (self.capabilities.contains(&capability) || is_assumed)
            && features_since(capability, features).is_some_and(|first| first <= this)
    }
}

/// Says which releases can build an architecture.
pub(super) fn describe_releases(architecture: Architecture) -> String {
    let Architecture { capability, features } = architecture;
    match (row(capability), features_since(capability, features)) {
        (Some((first, last)), Some(since)) => {
            let (major, minor) = first.max(since);
            match last {
                Some(last) => format!("CUDA {major}.{minor} to {last}.x can"),
                None => format!("CUDA {major}.{minor} and later can"),
            }
        }
        (Some(_), None) => format!("{capability} has no `{}` variant in any release", features.suffix()),
        (None, _) => {
            let (oldest, newest) = KNOWN.into_inner();
            format!("no release from {}.{} to {}.{} can", oldest.0, oldest.1, newest.0, newest.1)
        }
    }
}

fn row(capability: Capability) -> Option<(Release, Option<u32>)> {
    HISTORY.iter().find(|(numbers, ..)| numbers.contains(&capability.0)).map(|&(_, first, last)| (first, last))
}

/// `--list-gpu-code` leaves the suffixes out: `a` began with 9.0 in CUDA 12.0, and `f` with 10.0 in CUDA 12.9.
fn features_since(capability: Capability, features: Features) -> Option<Release> {
    match features {
        Features::Portable => Some((0, 0)),
        Features::Specific => (capability.major() >= 9).then_some((12, 0)),
        Features::Family => (capability.major() >= 10).then_some((12, 9)),
    }
}
