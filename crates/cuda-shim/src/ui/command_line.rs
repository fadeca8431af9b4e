//! Commands to run or to paste.

use std::fmt;

use cuda_shim_render::text::{powershell_string, sh_word};
use itertools::Itertools;
use serde::Serialize;

/// A program with its arguments. It is never passed through a shell, and prints as one would take it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CommandLine {
    /// The program, then its arguments.
    pub words: Vec<String>,
    /// Variables that are set for this command alone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<(String, String)>,
}

impl CommandLine {
    pub fn new(words: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { words: Vec::new(), variables: Vec::new() }.with(words)
    }

    /// The same command with further arguments.
    pub fn with(mut self, words: impl IntoIterator<Item = impl ToString>) -> Self {
        self.words.extend(words.into_iter().map(|word| word.to_string()));
        self
    }

    pub fn with_variable(mut self, name: &str, value: impl ToString) -> Self {
        self.variables.push((name.to_owned(), value.to_string()));
        self
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Syntax::current().command(self))
    }
}

/// The shell that a command is pasted into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Posix,
    Powershell,
}

impl Syntax {
    pub fn current() -> Self {
        if cfg!(windows) { Self::Powershell } else { Self::Posix }
    }

    pub fn command(self, command: &CommandLine) -> String {
        let words = command.words.iter().map(|word| self.argument(word)).join(" ");
        let assignment = |(name, value): &(String, String)| match self {
            Self::Posix => format!("{name}={} ", sh_word(value)),
            Self::Powershell => format!("$env:{name} = {}; ", powershell_string(value)),
        };
        // PowerShell takes a quoted first word for a string, and not for a program.
        let call = if self == Self::Powershell && words.starts_with(['\'', '"']) { "& " } else { "" };
        format!("{}{call}{words}", command.variables.iter().map(assignment).join(""))
    }

    fn argument(self, text: &str) -> String {
        // After its first character, a `=`, `+` or `,` means nothing to a POSIX shell.
        let harmless: &[char] = if self == Self::Posix { &['=', '+', ','] } else { &[':', '\\'] };
        let masked = text.replace(harmless, "_");
        match self {
            _ if !text.starts_with('=') && sh_word(&masked) == masked => text.to_owned(),
            Self::Posix => sh_word(text),
            Self::Powershell => powershell_string(text),
        }
    }
}
