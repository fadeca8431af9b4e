//! The one type for what `install`, `run`, `doctor` and `fix` have to say about the machine.

use std::fmt;

use crate::remedy::{Installer, Remedy};
use camino::Utf8PathBuf;
use cuda_shim_detect::{Problem, ProblemKind};
use serde::Serialize;

use super::FindingCode;

/// How much a finding matters, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It breaks or silently corrupts a build or its program.
    Error,
    /// It breaks some builds, or will once the shell is used for one.
    Warning,
    Note,
}

impl Severity {
    pub fn error_if(condition: bool) -> Self {
        if condition { Self::Error } else { Self::Warning }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub code: FindingCode,
    pub severity: Severity,
    /// The cause, and what it leads to.
    pub message: String,
    /// The paths and versions behind it.
    pub evidence: Vec<String>,
    /// The remedy as a command to paste.
    pub fix: Option<String>,
    pub remedy: Option<Remedy>,
    /// The log or program that shows it. `None` for a finding about the machine.
    pub path: Option<Utf8PathBuf>,
    /// Whether it rests on the wording of a message that is not known.
    pub likely: bool,
    /// The machine's finding that explains it.
    #[serde(skip)]
    pub cause: Option<FindingCode>,
    /// Whether it is why no toolkit could be chosen.
    #[serde(skip)]
    pub leaves_no_toolkit: bool,
}

impl Finding {
    pub fn new(code: FindingCode, severity: Severity, message: impl Into<String>) -> Self {
        Self {
            code,
            severity,
            message: message.into(),
            evidence: Vec::new(),
            fix: None,
            remedy: None,
            path: None,
            likely: false,
            cause: None,
            leaves_no_toolkit: false,
        }
    }

    pub fn evidence(mut self, lines: impl IntoIterator<Item = impl ToString>) -> Self {
        self.evidence.extend(lines.into_iter().map(|line| line.to_string()));
        self
    }

    pub fn remedy(self, remedy: impl Into<Remedy>) -> Self {
        let remedy = Some(remedy.into()).filter(|remedy| !remedy.steps.is_empty());
        Self { fix: remedy.as_ref().map(Remedy::to_string), remedy, ..self }
    }

    /// For a remedy that is a sentence, or text that only a shell can run.
    pub fn advice(self, text: impl Into<String>) -> Self {
        self.remedy(Remedy::manual(text))
    }

    /// The remedy, if `cuda-shim fix` carries it out.
    pub fn automatic_remedy(&self) -> Option<&Remedy> {
        // The `fix` for a log or a program has flags of its own.
        if self.path.is_some() {
            return None;
        }
        self.remedy.as_ref().filter(|remedy| remedy.is_automatic() && self.severity != Severity::Note)
    }

    pub fn of(problem: &Problem, installer: &Installer) -> Self {
        use Severity::{Error, Note, Warning};
        let (code, severity) = match problem.kind {
            ProblemKind::NoToolkit => (FindingCode::NoToolkit, Error),
            ProblemKind::UnmetChoice => (FindingCode::UnmetChoice, Error),
            ProblemKind::MissingPart => (FindingCode::MissingComponent, Error),
            ProblemKind::MissingNvcc => (FindingCode::MissingNvcc, Warning),
            ProblemKind::ForeignNvcc => (FindingCode::ForeignNvcc, Warning),
            ProblemKind::UnusedComponents => (FindingCode::UnusedComponents, Warning),
            // A mixture that no build survives leaves no toolkit, and is an error for that reason.
            ProblemKind::MixedRelease => (FindingCode::MixedRelease, Warning),
            // An environment that only runs programs has add-ons without headers.
            ProblemKind::IncompleteAddon => (FindingCode::IncompleteAddon, Warning),
            ProblemKind::AddonMismatch => (FindingCode::AddonMismatch, Error),
            ProblemKind::WrongMajor => (FindingCode::WrongMajor, Error),
            ProblemKind::UnknownMajor => (FindingCode::UnknownMajor, Note),
            ProblemKind::TorchMismatch => (FindingCode::TorchMismatch, Error),
            ProblemKind::WrongProcessor => (FindingCode::WrongProcessor, Error),
            ProblemKind::StrayVariable => (FindingCode::StrayVariable, Warning),
            ProblemKind::Unreadable => (FindingCode::Unreadable, Error),
        };
        Self::new(code, severity, &problem.message).remedy(installer.remedy(problem))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hedge = if self.likely { "likely cause: " } else { "" };
        writeln!(f, "{}[{}]: {hedge}{}", self.severity.name(), self.code.text(), self.message)?;
        self.evidence.iter().try_for_each(|line| writeln!(f, "  | {line}"))?;
        self.fix.iter().try_for_each(|fix| writeln!(f, "  fix: {fix}"))
    }
}
