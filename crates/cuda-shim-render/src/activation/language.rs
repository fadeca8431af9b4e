//! The shell languages that hooks are written in.

use serde::Serialize;

use super::{Format, HEADING};
use crate::{Result, text};

/// A shell language, named by the extension that conda and the template engine know it by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Language {
    pub extension: &'static str,
}

impl Language {
    pub const SH: Self = Self { extension: "sh" };
    pub const FISH: Self = Self { extension: "fish" };
    pub const CSH: Self = Self { extension: "csh" };
    pub const POWERSHELL: Self = Self { extension: "ps1" };
    pub const CMD: Self = Self { extension: "bat" };
    pub const ALL: [Self; 5] = [Self::SH, Self::FISH, Self::CSH, Self::POWERSHELL, Self::CMD];

    /// The languages that get hooks on this system.
    pub const WITH_HOOKS: &[Self] = if cfg!(windows) {
        &[Self::POWERSHELL, Self::CMD]
    } else {
        &[Self::SH, Self::FISH, Self::CSH, Self::POWERSHELL]
    };

    /// The language of a format that a shell evaluates.
    pub fn of_format(format: Format) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.format() == format)
    }

    pub fn format(self) -> Format {
        match self {
            Self::FISH => Format::Fish,
            Self::CSH => Format::Csh,
            Self::POWERSHELL => Format::Powershell,
            Self::CMD => Format::Cmd,
            _ => Format::Sh,
        }
    }

    /// The language of a venv's activate script. That of `bin/activate` has no extension.
    pub fn of_script(path: &str) -> Option<Self> {
        let extension = camino::Utf8Path::new(path).extension().unwrap_or("sh");
        Self::ALL.into_iter().find(|language| language.extension == extension)
    }

    /// As [`Self::render`], for a file that is ours as a whole.
    pub fn render_file(self, name: &str, context: impl Serialize) -> Result<String> {
        let (comment, line_end) = if self == Self::CMD { ("@REM", "\r\n") } else { ("#", "\n") };
        Ok(format!("{comment} {HEADING}{line_end}{}", self.render(name, context)?))
    }

    /// Fills this language's template called `name`.
    pub fn render(self, name: &str, context: impl Serialize) -> Result<String> {
        let text = text::render(&format!("shell/{0}/{name}.{0}", self.extension), context)?;
        // cmd can miss a label in a file with bare line feeds.
        Ok(if self == Self::CMD { text.replace('\n', "\r\n") } else { text })
    }
}
