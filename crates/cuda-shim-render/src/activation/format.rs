//! The forms that `cuda-shim env` prints.

/// A form in which to print an activation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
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
    /// Whether there is a way to take an activation back in this format.
    pub fn has_undo(self) -> bool {
        !matches!(self, Self::Github | Self::Dotenv | Self::Modulefile | Self::CmakePresets | Self::Clangd)
    }
}
