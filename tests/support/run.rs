//! Runs a program, and shows all that it said when it does not do what a test expects.

use std::ffi::OsStr;
use std::fmt;
use std::process::{Command, Stdio};

/// A command that has not started.
#[must_use]
pub struct Run(pub(super) Command);

impl Run {
    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.0.arg(argument);
        self
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.0.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    pub fn cwd(mut self, folder: impl AsRef<std::path::Path>) -> Self {
        self.0.current_dir(folder);
        self
    }

    /// Puts a folder at the front of `PATH`.
    pub fn on_path(self, folder: impl fmt::Display) -> Self {
        let (_, path) = self.0.get_envs().find(|(name, _)| *name == "PATH").unwrap();
        let path = format!("{folder}:{}", path.unwrap().display());
        self.env("PATH", path)
    }

    /// For a test that has to spawn or signal the process itself.
    pub fn into_command(self) -> Command {
        self.0
    }

    /// Runs to the end, whatever the status.
    #[track_caller]
    pub fn outcome(mut self) -> Outcome {
        let words = std::iter::once(self.0.get_program()).chain(self.0.get_args());
        let command = words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ");
        let output = self.0.stdin(Stdio::null()).output().unwrap_or_else(|error| panic!("{command}: {error}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Outcome { command, code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn succeeds(self) -> Outcome {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Outcome {
        let outcome = self.outcome();
        assert!(outcome.code == Some(code), "expected exit status {code}\n{outcome}");
        outcome
    }
}

/// A command that has ended. `Display` gives all of it, for an assertion's message.
pub struct Outcome {
    command: String,
    /// `None` after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Shows another command line, so that a snapshot leaves out the script that led up to it.
    pub fn titled(self, command: &str) -> Self {
        Self { command: command.to_owned(), ..self }
    }

    /// Asserts that stdout holds this text.
    #[track_caller]
    pub fn prints(&self, text: impl AsRef<str>) -> &Self {
        assert!(self.stdout.contains(text.as_ref()), "expected {:?} on stdout\n{self}", text.as_ref());
        self
    }

    /// Asserts that stderr holds this text.
    #[track_caller]
    pub fn says(&self, text: impl AsRef<str>) -> &Self {
        assert!(self.stderr.contains(text.as_ref()), "expected {:?} on stderr\n{self}", text.as_ref());
        self
    }

    /// Asserts that the user sees this text, on either stream.
    #[track_caller]
    pub fn tells(&self, text: impl AsRef<str>) -> &Self {
        let text = text.as_ref();
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "expected {text:?}\n{self}");
        self
    }

    /// Asserts that neither stream holds this text.
    #[track_caller]
    pub fn omits(&self, text: impl AsRef<str>) -> &Self {
        let text = text.as_ref();
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "did not expect {text:?}\n{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("stdout is not JSON: {error}\n{self}"))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { command, code, stdout, stderr } = self;
        write!(out, "$ {command}\n--- status: {code:?}\n--- stdout\n{stdout}--- stderr\n{stderr}---")
    }
}
