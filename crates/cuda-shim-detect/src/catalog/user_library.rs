//! The libraries that a config file adds to the catalog.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::catalog;

/// A library that the user describes. It is then found and presented as cuDNN is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct UserLibrary {
    /// Its name for CMake, pkg-config and `--require`.
    pub name: String,
    /// Its files or folders in an include folder. The first must exist.
    pub headers: Vec<String>,
    /// Its libraries without `lib` and the extension, in link order. The first must exist.
    pub libraries: Vec<String>,
    /// Where it is, if not in the prefix or the system.
    pub root: Option<Utf8PathBuf>,
}

impl UserLibrary {
    /// Says what is wrong with the description, if anything is.
    pub fn validate(&self) -> Result<(), String> {
        let is_plain = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-+.".contains(c))
        };
        let taken = |spec: &std::sync::Arc<catalog::ComponentSpec>| {
            let mut pc_names = spec.libraries.iter().flat_map(|library| library.pc.iter().flatten());
            spec.answers_to(&self.name) || pc_names.any(|name| name.eq_ignore_ascii_case(&self.name))
        };
        if let Some(name) = std::iter::once(&self.name).chain(&self.libraries).find(|name| !is_plain(name)) {
            Err(format!("`{name}` is not a library's name; use letters, digits and _-+. only"))
        } else if let Some(header) = self.headers.iter().find(|header| !header.split('/').all(is_plain)) {
            Err(format!("`{header}` is not a path inside an include folder; write one like cudf/types.hpp"))
        } else if catalog::built_in().iter().any(taken) || self.name.eq_ignore_ascii_case("CUDAToolkit") {
            Err(format!("`{}` is built in; remove the entry or give it another name", self.name))
        } else if self.headers.is_empty() && self.libraries.is_empty() {
            Err(format!("`{}` needs `headers` or `libraries`", self.name))
        } else {
            Ok(())
        }
    }
}
