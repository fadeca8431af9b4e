//! What detection has to tell the user.

use serde::Serialize;

use super::shortfall::Shortfall;

/// Something wrong or worth knowing, with its fix.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Problem {
    /// What kind of problem it is.
    pub kind: ProblemKind,
    /// The cause, with its paths and versions.
    pub message: String,
    /// What to do: a `cuda-shim fix` command, or a sentence.
    pub fix: Option<String>,
    /// What has to be installed to end it.
    #[serde(skip)]
    pub shortfalls: Vec<Shortfall>,
    /// Another way out than installing.
    #[serde(skip)]
    pub alternative: Option<String>,
    /// The variable that causes it.
    #[serde(skip)]
    pub variable: Option<String>,
    /// The places that were tried in vain, in words.
    #[serde(skip)]
    pub searched: Vec<String>,
}

/// The kinds of [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    /// No usable toolkit was found.
    NoToolkit,
    /// An explicit choice is absent or broken, or no install meets it.
    UnmetChoice,
    /// The toolkit lacks a component that was required or that every build needs.
    MissingPart,
    /// The toolkit has no nvcc.
    MissingNvcc,
    /// The toolkit has no nvcc, and another release's is in reach.
    ForeignNvcc,
    /// nvcc, the headers and the libraries are not all of one release.
    MixedRelease,
    /// An add-on's libraries are there and its headers are not, or the reverse.
    IncompleteAddon,
    /// An add-on's header and library state different versions.
    AddonMismatch,
    /// An add-on is built for another CUDA major.
    WrongMajor,
    /// Nothing says which CUDA major an add-on is built for.
    UnknownMajor,
    /// PyTorch is built for another CUDA major.
    TorchMismatch,
    /// A file or folder of an install cannot be read or is not what its name says.
    Unreadable,
    /// A library is built for another processor than the target's.
    WrongProcessor,
    /// A variable names something that is no CUDA install.
    StrayVariable,
    /// The prefix yields to another minor release, which lacks components that the prefix has.
    UnusedComponents,
}

impl Problem {
    pub(crate) fn new(kind: ProblemKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            fix: None,
            shortfalls: Vec::new(),
            alternative: None,
            variable: None,
            searched: Vec::new(),
        }
    }

    pub(crate) fn with_shortfall(mut self, shortfall: impl IntoIterator<Item = Shortfall>) -> Self {
        self.shortfalls.extend(shortfall);
        self
    }

    pub(crate) fn with_alternative(self, alternative: String) -> Self {
        Self { alternative: Some(alternative), ..self }
    }

    /// For a problem that no package ends.
    pub(crate) fn with_advice(self, advice: impl Into<String>) -> Self {
        Self { fix: Some(advice.into()), shortfalls: Vec::new(), ..self }
    }

    pub(crate) fn unreadable(path: &camino::Utf8Path, cause: impl std::fmt::Display) -> Self {
        Self::new(ProblemKind::Unreadable, format!("{path}: {cause}"))
    }
}
