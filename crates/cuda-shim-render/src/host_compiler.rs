//! The C++ compiler that nvcc hands everything but device code to.

use std::collections::BTreeMap;
use std::fmt;

use camino::Utf8PathBuf;
use cuda_shim_detect::Version;
use serde::{Deserialize, Serialize};

/// A family of compilers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// The GNU compilers.
    Gcc,
    /// LLVM's compilers.
    Clang,
    /// Microsoft's compiler.
    #[strum(serialize = "cl")]
    Msvc,
}

/// An installed compiler. It prints as `gcc 12.2.0 (/usr/bin/g++)`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostCompiler {
    /// The program that nvcc should call as `gcc`.
    pub c: Utf8PathBuf,
    /// The C++ compiler.
    pub cxx: Utf8PathBuf,
    /// Its family.
    pub family: Family,
    /// Its version, as its own macros give it.
    pub version: Version,
}

impl fmt::Display for HostCompiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ({})", self.family, self.version, self.cxx)
    }
}

/// What compilers said about themselves, by their paths.
pub type CompilerCache = BTreeMap<Utf8PathBuf, CachedCompiler>;

/// A compiler's answer, which holds while its file keeps its size and time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CachedCompiler {
    /// Its family.
    pub family: Family,
    /// Its version.
    pub version: Version,
    /// The file's size.
    pub size: u64,
    /// The file's modification time, in seconds.
    pub modified: u64,
}
