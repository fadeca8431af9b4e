//! pip.

use camino::Utf8PathBuf;
use serde::Serialize;

use crate::Prefix;
use crate::remedy::{CommandLine, Package};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Pip {
    python: Utf8PathBuf,
    /// False in a venv that was made without pip.
    #[serde(skip)]
    pub(super) is_installed: bool,
    /// Whether it installs into the user's site folder.
    #[serde(skip)]
    is_for_user: bool,
}

impl Pip {
    pub(super) fn of(prefix: &Prefix) -> Self {
        Self {
            python: prefix.python(),
            is_installed: prefix.site_packages.iter().any(|folder| folder.join("pip").is_dir()),
            is_for_user: prefix.is_user_base(),
        }
    }

    pub(super) fn install(&self, packages: &[Package], keep: &[Package]) -> Vec<CommandLine> {
        self.with_pip(self.command(&["pip", "install"]).with(packages).with(keep))
    }

    pub(super) fn reinstall(&self, packages: &[Package]) -> Vec<CommandLine> {
        self.with_pip(self.command(&["pip", "install"]).with(packages).with(["--force-reinstall", "--no-deps"]))
    }

    fn with_pip(&self, command: CommandLine) -> Vec<CommandLine> {
        if self.is_installed { vec![command] } else { vec![self.command(&["ensurepip"]), command] }
    }

    fn command(&self, words: &[&str]) -> CommandLine {
        let command = CommandLine::new([self.python.as_str(), "-m"]).with(words);
        if self.is_for_user { command.with(["--user"]) } else { command }
    }
}
