//! What Meson remembers in a build folder, read from its introspection files.

use camino::Utf8PathBuf;
use cuda_shim_detect::Version;
use serde::Deserialize;

/// An entry of `intro-dependencies.json`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Dependency {
    pub name: String,
    pub version: String,
    pub link_args: Vec<String>,
}

/// The CUDA compiler of `intro-compilers.json`.
#[derive(Debug, Deserialize)]
pub struct Compiler {
    /// The command, which may start with a launcher such as ccache.
    pub exelist: Vec<Utf8PathBuf>,
    pub version: Version,
}

pub fn dependencies(json: &str) -> Vec<Dependency> {
    serde_json::from_str(json).unwrap_or_default()
}

pub fn cuda_compiler(json: &str) -> Option<Compiler> {
    field(json, "/host/cuda")
}

/// The source folder in `meson-info.json`.
pub fn source_folder(json: &str) -> Option<Utf8PathBuf> {
    field(json, "/directories/source")
}

fn field<T: serde::de::DeserializeOwned>(json: &str, pointer: &str) -> Option<T> {
    T::deserialize(serde_json::from_str::<serde_json::Value>(json).ok()?.pointer(pointer)?).ok()
}
