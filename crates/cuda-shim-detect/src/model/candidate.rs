//! One row of the list of installs.

use serde::Serialize;

use crate::{Source, Version};

/// A toolkit or a copy of an add-on, chosen or not.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// `cuda`, or the add-on's name.
    pub name: String,
    /// Its version, if any file tells.
    pub version: Option<Version>,
    /// Where it is.
    #[serde(flatten)]
    pub source: Source,
    /// Whether it has a compiler.
    pub has_nvcc: bool,
    /// Why it was not chosen; `None` if it was.
    pub lost_because: Option<String>,
    /// Whether it supplies components that the chosen toolkit, which is of the same release, lacks.
    pub joined: bool,
}
