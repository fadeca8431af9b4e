//! One thing that `doctor` found.

use std::fmt;

use serde::Serialize;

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

/// Declares [`FindingCode`] with each one's text, so that the two cannot drift apart.
macro_rules! codes {
    ($($variant:ident = $text:literal,)*) => {
        /// What kind of finding it is. Scripts match on the text, so a code is never renamed or reused.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        pub enum FindingCode {
            $(#[serde(rename = $text)] $variant,)*
        }

        impl FindingCode {
            #[cfg(test)]
            const ALL: &[Self] = &[$(Self::$variant,)*];

            fn text(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}

codes! {
    NoToolkit = "no-toolkit",
    UnmetChoice = "unmet-choice",
    MissingPart = "missing-part",
    MissingNvcc = "missing-nvcc",
    ForeignNvcc = "foreign-nvcc",
    MixedRelease = "mixed-release",
    IncompleteAddon = "incomplete-addon",
    AddonMismatch = "addon-mismatch",
    WrongMajor = "wrong-major",
    UnknownMajor = "unknown-major",
    TorchMismatch = "torch-mismatch",
    Unreadable = "unreadable",
    WrongProcessor = "wrong-processor",
    StrayVariable = "stray-variable",
    OtherCudaOnPath = "other-cuda-on-path",
    OtherCudaInVariable = "other-cuda-in-variable",
    UnsupportedArchitecture = "unsupported-architecture",
    StrayHeader = "stray-header",
    ShadowedLibrary = "shadowed-library",
    MissingDependency = "missing-dependency",
    StubOnLoaderPath = "stub-on-loader-path",
    CompatDriver = "compat-driver",
    WslDriverShadowed = "wsl-driver-shadowed",
    HostCompilerMissing = "host-compiler-missing",
    HostCompilerRejected = "host-compiler-rejected",
    HostCompilerReplaced = "host-compiler-replaced",
    GlibcTooNew = "glibc-too-new",
    NoDriver = "no-driver",
    NoGpu = "no-gpu",
    DriverUnresponsive = "driver-unresponsive",
    DriverFailed = "driver-failed",
    DriverTooOld = "driver-too-old",
    DriverTooOldForPtx = "driver-too-old-for-ptx",
    GpuTooNew = "gpu-too-new",
    GpuTooOld = "gpu-too-old",
    UnusablePrefix = "unusable-prefix",
    NotInstalled = "not-installed",
    StaleFiles = "stale-files",
    EditedFiles = "edited-files",
    NotActivated = "not-activated",
    StaleCmakeCache = "stale-cmake-cache",
    ProbeFailed = "probe-failed",
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub code: FindingCode,
    pub severity: Severity,
    /// The cause, and what it leads to.
    pub message: String,
    /// The paths and versions behind it.
    pub evidence: Vec<String>,
    /// A command to paste, where there is one.
    pub fix: Option<String>,
}

impl Finding {
    pub fn new(code: FindingCode, severity: Severity, message: impl Into<String>) -> Self {
        Self { code, severity, message: message.into(), evidence: Vec::new(), fix: None }
    }

    pub fn evidence(mut self, lines: impl IntoIterator<Item = impl ToString>) -> Self {
        self.evidence.extend(lines.into_iter().map(|line| line.to_string()));
        self
    }

    pub fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}[{}]: {}", self.severity.name(), self.code.text(), self.message)?;
        self.evidence.iter().try_for_each(|line| writeln!(f, "  | {line}"))?;
        self.fix.iter().try_for_each(|fix| writeln!(f, "  fix: {fix}"))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::FindingCode;

    #[test]
    fn the_manual_lists_exactly_these_codes() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/doctor.md")).unwrap();
        let section = manual.split("\n## ").find(|section| section.starts_with("Findings")).unwrap();
        let listed: BTreeSet<_> =
            section.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
        assert_eq!(listed, FindingCode::ALL.iter().map(|code| code.text()).collect());
    }
}
