//! What the user asks for.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::catalog::{ALL, Catalog, UserLibrary};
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
#[derive(Clone, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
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
        let starts_like_a_version =
            text.starts_with(|c: char| c.is_ascii_digit() || "<>=!".contains(c)) || text.starts_with("~=");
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

impl Request {
    /// Says what is wrong with the request whatever is installed, if anything is.
    pub fn validate(&self) -> Result<(), String> {
        self.libraries.iter().try_for_each(UserLibrary::validate)?;
        let catalog = Catalog::new(&self.libraries);
        let required = self.require.iter().filter(|name| *name != ALL);
        let Some(unknown) = required.chain(self.addons.keys()).find(|name| catalog.named(name).is_none()) else {
            return Ok(());
        };
        let names: Vec<&str> = catalog.all().map(|spec| spec.name.as_str()).chain([ALL]).collect();
        let nearest = names.iter().min_by_key(|name| strsim::damerau_levenshtein(name, unknown)).unwrap_or(&"");
        Err(format!("`{unknown}` is not a known component; the nearest is `{nearest}` (known: {})", names.join(", ")))
    }

    /// The flags of `cuda-shim` that ask for the same. A described library is found again through the config file.
    pub fn flags(&self) -> Vec<String> {
        let addon = |name: &str| self.addons.get(name).map(ToString::to_string);
        let flags = [
            ("--cuda", self.cuda.as_ref().map(ToString::to_string)),
            ("--cudnn", addon("cudnn")),
            ("--nccl", addon("nccl")),
            ("--require", Some(self.require.join(",")).filter(|names| !names.is_empty())),
            ("--target", self.target.map(|target| target.to_string())),
        ];
        flags.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten().collect()
    }

    /// The versions that the toolkit may have, if the request names some.
    pub fn cuda_versions(&self) -> Option<&Requirement> {
        if let Some(Choice::Version(wanted)) = &self.cuda { Some(wanted) } else { None }
    }

    /// The user's choice for an add-on.
    pub(crate) fn addon(&self, name: &str) -> Option<Choice> {
        let root = || self.libraries.iter().find(|library| library.name == name)?.root.clone().map(Choice::Path);
        self.addons.get(name).cloned().or_else(root)
    }
}
