//! The choices that shape the generated files, but not which toolkit they are for.

use std::fmt;
use std::str::FromStr;

use cuda_shim_detect::model::arch;
use serde::{Deserialize, Serialize};

/// How a toolkit is presented.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Options {
    /// The GPU architectures to export.
    pub arch: Option<arch::ArchSpec>,
    /// What goes on `LD_LIBRARY_PATH`.
    pub library_path: LibraryPath,
    /// Whether to export `CMAKE_TOOLCHAIN_FILE` where there is no nvcc.
    pub toolchain_file: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { arch: None, library_path: LibraryPath::Auto, toolchain_file: true }
    }
}

/// [`Options::arch`], resolved for the toolkit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Architectures {
    /// As `CUDAARCHS` takes them.
    pub cmake: String,
    /// As `TORCH_CUDA_ARCH_LIST` takes them.
    pub torch: String,
}

/// What activation puts on `LD_LIBRARY_PATH`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LibraryPath {
    /// The toolkit's libraries that the loader would miss, unless the prefix has others of the same name.
    Auto,
    /// The toolkit's and the add-ons' libraries.
    Always,
    /// Nothing.
    Never,
}

impl LibraryPath {
    /// Each mode with its name.
    pub const NAMED: [(&str, Self); 3] = [("auto", Self::Auto), ("always", Self::Always), ("never", Self::Never)];
}

impl FromStr for LibraryPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = Self::NAMED.into_iter().find(|(name, _)| *name == text);
        named.map(|(_, mode)| mode).ok_or_else(|| format!("`{text}` is not one of auto, always and never"))
    }
}

impl fmt::Display for LibraryPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMED.into_iter().find(|(_, mode)| mode == self).map_or("", |(name, _)| name))
    }
}
