//! The forms that `cuda-shim env` prints.

use std::fmt;
use std::str::FromStr;

/// A form in which to print an activation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For bash, zsh, dash and other POSIX shells.
    Sh,
    /// For fish.
    Fish,
    /// For tcsh.
    Csh,
    /// For PowerShell.
    Powershell,
    /// A batch file for Windows' cmd.
    Cmd,
    /// Lines for the file that GitHub Actions names in `GITHUB_ENV`.
    Github,
    /// A `.env` file.
    Dotenv,
    /// A Tcl modulefile, for Environment Modules and Lmod.
    Modulefile,
    /// The operations and the values that they give, for programs.
    Json,
    /// A `CMakeUserPresets.json` with one configure preset.
    CmakePresets,
    /// A `.clangd` file.
    Clangd,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Sh,
        Self::Fish,
        Self::Csh,
        Self::Powershell,
        Self::Cmd,
        Self::Github,
        Self::Dotenv,
        Self::Modulefile,
        Self::Json,
        Self::CmakePresets,
        Self::Clangd,
    ];

    /// Whether there is a way to take an activation back in this format.
    pub fn has_undo(self) -> bool {
        !matches!(self, Self::Github | Self::Dotenv | Self::Modulefile | Self::CmakePresets | Self::Clangd)
    }

    /// The name that `--format` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sh => "sh",
            Self::Fish => "fish",
            Self::Csh => "csh",
            Self::Powershell => "powershell",
            Self::Cmd => "cmd",
            Self::Github => "github",
            Self::Dotenv => "dotenv",
            Self::Modulefile => "modulefile",
            Self::Json => "json",
            Self::CmakePresets => "cmake-presets",
            Self::Clangd => "clangd",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|format| format.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|format| format.name()).collect();
            format!("`{name}` is not a format; use one of {}", names.join(", "))
        })
    }
}
