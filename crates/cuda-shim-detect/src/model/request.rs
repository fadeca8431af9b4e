//! What the user asks for.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::catalog::{self, Catalog};
use crate::model::version::stored_as_text;
use crate::{Platform, Requirement};

/// The user's choices. The default takes the first usable install.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Request {
    /// Which toolkit.
    pub cuda: Option<Choice>,
    /// Components that must be there, such as `nvcc` or `cudnn`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub require: Vec<String>,
    /// What programs are built for, if not this machine.
    pub target: Option<Platform>,
    /// Which copy of an add-on, by its name, such as `cudnn`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub addons: BTreeMap<String, Choice>,
    /// Further libraries to find.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub libraries: Vec<UserLibrary>,
    /// Installs that an earlier detection used. While they exist, they come right after the prefix's own.
    #[serde(skip)]
    pub remembered: Vec<Utf8PathBuf>,
}

/// An install, named by its place or its version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Choice {
    /// The install at this path.
    Path(Utf8PathBuf),
    /// The first install with such a version.
    Version(Requirement),
}

impl Choice {
    /// The same choice, with a relative path taken from `folder`.
    pub fn anchored(self, folder: &Utf8Path) -> Self {
        match self {
            Self::Path(path) => Self::Path(folder.join(path).components().collect()),
            version @ Self::Version(_) => version,
        }
    }
}

impl FromStr for Choice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let starts_like_a_version = text.starts_with(|c: char| c.is_ascii_digit() || "<>=!".contains(c));
        if text.trim().is_empty() {
            Err("the value is empty; give a path, or a version such as 12.4".into())
        } else if starts_like_a_version && !text.contains(['/', '\\']) {
            text.parse().map(Self::Version).map_err(|error| format!("{error}, or ./{text} for a folder"))
        } else {
            Ok(Self::Path(text.into()))
        }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.fmt(f),
            Self::Version(requirement) => requirement.fmt(f),
        }
    }
}

stored_as_text!(Choice);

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

impl Request {
    /// Says what is wrong with the request whatever is installed, if anything is.
    pub fn validate(&self) -> Result<(), String> {
        self.libraries.iter().try_for_each(UserLibrary::validate)?;
        let catalog = Catalog::new(&self.libraries);
        let Some(unknown) = self.require.iter().chain(self.addons.keys()).find(|name| catalog.named(name).is_none())
        else {
            return Ok(());
        };
        let names: Vec<&str> = catalog.all().map(|spec| spec.name.as_str()).collect();
        let nearest = names.iter().min_by_key(|name| strsim::damerau_levenshtein(name, unknown)).unwrap_or(&"");
        Err(format!("`{unknown}` is not a known component; the nearest is `{nearest}` (known: {})", names.join(", ")))
    }

    /// The user's choice for an add-on.
    pub(crate) fn addon(&self, name: &str) -> Option<Choice> {
        let root = || self.libraries.iter().find(|library| library.name == name)?.root.clone().map(Choice::Path);
        self.addons.get(name).cloned().or_else(root)
    }
}
