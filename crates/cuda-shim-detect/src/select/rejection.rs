//! Why a toolkit was not chosen.

use std::fmt;

use super::package_majors::PackageMajors;
use crate::{Origin, Problem, Requirement, Version};

/// The reason that a candidate lost, recorded when it does.
#[derive(Clone)]
pub(super) enum Rejection {
    /// `--cuda` names another install.
    NotNamed,
    /// It is outside the prefix, whose install did not choose it.
    NotRecorded,
    /// It is in the data folder, and the prefix was not told to take it.
    InDataFolder,
    /// Its version is not the requested one.
    Version(Requirement),
    /// PyTorch is built for this release, of another major.
    TorchMajor(Version),
    /// The prefix's packages are built for other majors.
    PackageMajor(PackageMajors),
    /// It is broken, lacks a required component, or would be mixed with the prefix's.
    Fault(Problem),
    /// It lacks nvcc, and a complete toolkit of its major is there.
    NoNvcc,
    /// The prefix has a toolkit of another major.
    PrefixMajor,
    /// PyTorch is built for this release, which the chosen toolkit is.
    TorchRelease(Version),
    /// The prefix's packages are of this release, which the chosen toolkit is.
    PrefixRelease(Version),
    /// Nothing is wrong with it, and the chosen toolkit, from this origin, comes first.
    Outranked(Origin),
    /// It fills in what the chosen toolkit lacks.
    Joined,
}

impl Rejection {
    /// Whether the request rules the candidate out, whatever its state.
    pub(super) fn is_by_request(&self) -> bool {
        matches!(
            self,
            Self::NotNamed
                | Self::NotRecorded
                | Self::InDataFolder
                | Self::Version(_)
                | Self::TorchMajor(_)
                | Self::PackageMajor(_)
        )
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotNamed => f.write_str("the request names another install"),
            Self::NotRecorded => f.write_str("the last `install` did not choose it; a new one would consider it"),
            Self::InDataFolder => f.write_str("a prefix takes it only with --cuda"),
            Self::Version(wanted) => write!(f, "the request is for {wanted}"),
            Self::TorchMajor(release) | Self::TorchRelease(release) => write!(f, "PyTorch is built for CUDA {release}"),
            Self::PackageMajor(needed) => needed.fmt(f),
            Self::Fault(problem) => problem.fmt(f),
            Self::NoNvcc => f.write_str("it has no nvcc, and the chosen toolkit is complete"),
            Self::PrefixMajor => f.write_str("the prefix has another major"),
            Self::PrefixRelease(release) => write!(f, "the prefix's packages are of CUDA {release}"),
            Self::Outranked(Origin::System) => f.write_str("the `cuda` link or a newer release comes first"),
            Self::Outranked(origin) => write!(f, "the one from {} comes first", origin.in_words()),
            Self::Joined => f.write_str("joined: it fills in what the chosen toolkit lacks"),
        }
    }
}
