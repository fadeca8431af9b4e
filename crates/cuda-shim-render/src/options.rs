//! The choices that shape the generated files, but not which toolkit they are for.

use serde::{Deserialize, Serialize};

use crate::arch;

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
    /// Whether to leave the Python hook out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_python_hook: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { arch: None, library_path: LibraryPath::Auto, toolchain_file: true, no_python_hook: false }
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
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum LibraryPath {
    /// Nothing, but `run` adds the libraries that the loader would miss.
    Auto,
    /// The toolkit's and the add-ons' libraries.
    Always,
    /// Nothing, even under `run`.
    Never,
}
