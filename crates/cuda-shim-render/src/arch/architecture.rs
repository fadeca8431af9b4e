//! One GPU architecture, and the kinds of code that are built for it.

use std::fmt;

pub(super) use cuda_shim_detect::formats::fatbin::Features;
use serde::{Deserialize, Serialize};

/// A compute capability. It prints as `8.6`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Capability(pub(super) u32);

impl Capability {
    /// The capability `major.minor`. A minor is one digit.
    pub fn new(major: u32, minor: u32) -> Self {
        Self(major.saturating_mul(10).saturating_add(minor.min(9)))
    }

    /// The generation. Machine code runs on its own and later minors of one major.
    pub fn major(self) -> u32 {
        self.0 / 10
    }

    /// The number in `sm_86`.
    pub fn number(self) -> u32 {
        self.0
    }

    /// Whether this GPU runs machine code for the architecture with this number and no letter.
    pub fn runs_machine_code(self, architecture: u32) -> bool {
        Self(architecture).major() == self.major() && architecture <= self.0
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major(), self.0 % 10)
    }
}

/// A target of nvcc. It prints as `90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Architecture {
    pub capability: Capability,
    pub features: Features,
}

impl From<Capability> for Architecture {
    fn from(capability: Capability) -> Self {
        Self { capability, features: Features::Portable }
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.capability.0, self.features.suffix())
    }
}

/// What is built for an architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CodeKind {
    /// Machine code.
    Real,
    /// PTX, which the driver compiles for this or any later GPU.
    Virtual,
    /// Both of them.
    Both,
}

/// A GPU. It prints as `NVIDIA H100 (compute capability 9.0)`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gpu {
    /// Its product name.
    pub name: String,
    /// Its compute capability.
    pub capability: Capability,
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (compute capability {})", self.name, self.capability)
    }
}
