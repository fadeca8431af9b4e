//! GPU architectures: what the user asks for, what a toolkit can build, and how each build tool spells the result.

mod architecture;
mod coverage;
mod list;
mod support;

use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

use architecture::{Architecture, CodeKind, Features};
pub use architecture::{Capability, Gpu};
pub use coverage::{Coverage, describe_code};
pub use list::List;
pub use support::{Fit, Support};

use cuda_shim_detect::Version;

/// Embedded GPUs that nvcc lists, and that `torch.utils.cpp_extension` raises an error for in PyTorch 2.11.
const UNKNOWN_TO_TORCH: [Capability; 2] = [Capability(88), Capability(101)];

/// A request for architectures.
#[derive(Clone, Debug, Default, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub enum ArchSpec {
    /// Those of this machine's GPUs.
    #[default]
    Native,
    /// Every one that the toolkit has.
    All,
    /// The oldest of each generation that the toolkit has.
    AllMajor,
    /// Just these.
    List(List),
}

/// Why a request cannot be met.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ArchError {
    /// The text is no request.
    #[error(
        "`{0}` is not a GPU architecture; write native, all, all-major, or a list like 80,90a or \"8.0;9.0+PTX\" or sm_120"
    )]
    Spelling(String),
    /// `native` was asked for, and there is no GPU.
    #[error("no GPU was found, so `native` names no architecture; use `all-major`, or a list like 80,90")]
    NoGpu,
    /// The toolkit cannot build an architecture.
    #[error("CUDA {release} cannot build for {wanted}; {alternative}")]
    Unsupported {
        /// The toolkit's release.
        release: Version,
        /// The architecture, or the GPU that has it.
        wanted: String,
        /// The releases that can.
        alternative: String,
    },
    /// nvcc refuses machine code for both `100` and `100f`, which it files under one name.
    #[error("nvcc cannot build machine code for both sm_{0} and sm_{0}f; keep one of them")]
    Clash(String),
    /// Only nvcc could tell what this release builds.
    #[error("the architectures of CUDA {0} are not known, and there is no nvcc to ask; install nvcc, or give a list")]
    UnknownRelease(Version),
}

/// A request as one toolkit meets it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resolved {
    list: List,
    for_torch: List,
    notes: Vec<String>,
}

impl ArchSpec {
    /// Meets the request with a toolkit's architectures. Only `native` looks at `gpus`.
    pub fn resolve_for(&self, support: &Support, gpus: &[Gpu]) -> Result<Resolved, ArchError> {
        let all = support.capabilities.iter().copied();
        let mut notes = Vec::new();
        let list = match self {
            Self::All | Self::AllMajor if !support.complete => {
                return Err(ArchError::UnknownRelease(support.release.clone()));
            }
            Self::All => List::covering(all),
            Self::AllMajor => {
                let mut oldest: Vec<_> = all.collect();
                oldest.dedup_by_key(|capability| capability.major());
                List::covering(oldest)
            }
            Self::Native => native(support, gpus, &mut notes)?,
            Self::List(list) if !support.builds(Capability(121).into()) => {
                let known = list.with_first_blackwells();
                if known != *list {
                    notes.push(format!("CUDA {} has no sm_103 or sm_121, so they are left out", support.release));
                }
                checked(support, &known)?
            }
            Self::List(list) => checked(support, list)?,
        };
        let mut for_torch = without_families(support, &list);
        if *self == Self::All {
            for_torch.0.retain(|architecture, _| !UNKNOWN_TO_TORCH.contains(&architecture.capability));
        }
        Ok(Resolved { list, for_torch, notes })
    }
}

fn native(support: &Support, gpus: &[Gpu], notes: &mut Vec<String>) -> Result<List, ArchError> {
    let release = &support.release;
    let mut list = List::default();
    let mut dropped = None;
    for gpu in gpus {
        let note = match support.fit(gpu.capability) {
            Fit::Exact => {
                list.add(gpu.capability, CodeKind::Real);
                format!("found {gpu}")
            }
            Fit::Relative(nearest) => {
                list.add(nearest, CodeKind::Both);
                format!("{gpu} is newer than CUDA {release}, so it gets the machine code and PTX of {nearest}")
            }
            Fit::PtxOnly(nearest) => {
                list.add(nearest, CodeKind::Virtual);
                format!("{gpu} is newer than CUDA {release}, so it gets PTX for {nearest}, which the driver compiles")
            }
            Fit::TooOld => {
                let error = unsupported(support, gpu.capability.into(), gpu.to_string());
                dropped.insert(error).to_string()
            }
        };
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    // An old card that only drives the display must not stop a build for the others.
    if list.0.is_empty() { Err(dropped.unwrap_or(ArchError::NoGpu)) } else { Ok(list) }
}

fn checked(support: &Support, list: &List) -> Result<List, ArchError> {
    let is_real = |architecture| list.0.get(&architecture).is_some_and(|code| *code != CodeKind::Virtual);
    for &architecture in list.0.keys() {
        if !support.builds(architecture) {
            return Err(unsupported(support, architecture, format!("sm_{architecture}")));
        }
        let portable = Architecture::from(architecture.capability);
        if architecture.features == Features::Family && is_real(architecture) && is_real(portable) {
            return Err(ArchError::Clash(portable.to_string()));
        }
    }
    Ok(list.clone())
}

fn unsupported(support: &Support, architecture: Architecture, wanted: String) -> ArchError {
    ArchError::Unsupported {
        release: support.release.clone(),
        wanted,
        alternative: support::describe_releases(architecture),
    }
}

/// PyTorch has no `f`. The `a` variant of each member of the family has the same instructions and more.
fn without_families(support: &Support, list: &List) -> List {
    // 10.1, renamed 11.0 in CUDA 13, is a family of its own.
    let family = |capability: Capability| if capability == Capability(101) { 11 } else { capability.major() };
    let mut result = List::default();
    for (&architecture, &code) in &list.0 {
        if architecture.features != Features::Family {
            result.add(architecture, code);
            continue;
        }
        let first = architecture.capability;
        let later = support.capabilities.range(first..).copied().filter(|&member| family(member) == family(first));
        for capability in later.chain([first]) {
            result.add(Architecture { capability, features: Features::Specific }, code);
        }
    }
    result
}

impl Resolved {
    /// The value of `CUDAARCHS` or `CMAKE_CUDA_ARCHITECTURES`.
    pub fn cmake(&self) -> String {
        self.list.to_string()
    }

    /// nvcc's flags, separated by spaces.
    pub fn gencode(&self) -> String {
        self.list.gencode()
    }

    /// The value of `TORCH_CUDA_ARCH_LIST`.
    pub fn torch(&self) -> String {
        self.for_torch.torch()
    }

    /// What to tell the user: the GPUs found, and why one did not get its own architecture.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl FromStr for ArchSpec {
    type Err = ArchError;

    fn from_str(text: &str) -> Result<Self, ArchError> {
        match text.trim().to_ascii_lowercase().as_str() {
            "native" => Ok(Self::Native),
            "all" => Ok(Self::All),
            "all-major" => Ok(Self::AllMajor),
            _ => text.parse().map(Self::List),
        }
    }
}

impl fmt::Display for ArchSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Native => f.pad("native"),
            Self::All => f.pad("all"),
            Self::AllMajor => f.pad("all-major"),
            Self::List(list) => list.fmt(f),
        }
    }
}
