//! Data goes to stdout, and messages to stderr.

use std::io::{self, Write};
use std::sync::OnceLock;

use camino::Utf8Path;
use cuda_shim_render::apply::{Kept, KeptBecause};

use super::Notice;

/// How much a command says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verbosity {
    /// Nothing but [`signed`] lines, since the output would land amid another program's.
    Quiet,
    Normal,
    Verbose,
}

static VERBOSITY: OnceLock<Verbosity> = OnceLock::new();

pub fn set_verbosity(verbosity: Verbosity) {
    VERBOSITY.get_or_init(|| verbosity);
}

pub fn is_verbose() -> bool {
    VERBOSITY.get() == Some(&Verbosity::Verbose)
}

pub fn is_quiet() -> bool {
    VERBOSITY.get() == Some(&Verbosity::Quiet)
}

/// Prints text as one line on stderr that says who speaks.
pub fn signed(text: &str) {
    let line = format!("cuda-shim: {}\n", text.lines().map(str::trim).collect::<Vec<_>>().join("; "));
    drop(io::stderr().write_all(line.as_bytes()));
}

pub fn data(text: &str) -> io::Result<()> {
    if is_quiet() { Ok(()) } else { bytes(text.as_bytes()) }
}

/// Prints data that need not be UTF-8, such as a variable's value. A pipe that was closed, as by `head`, is no error.
pub fn bytes(data: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(data).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

pub fn json(value: &impl serde::Serialize) -> io::Result<()> {
    data(&(serde_json::to_string_pretty(value)? + "\n"))
}

/// Prints a line on stderr. A failure is ignored, since there is nowhere to report it.
pub fn line(text: &str) {
    if !is_quiet() {
        drop(io::stderr().write_all(format!("{text}\n").as_bytes()));
    }
}

/// Prints an error, a warning or a note, and its fix.
pub fn message(level: &str, text: &str, fix: Option<&str>) {
    line(&message_text(level, text, fix));
}

pub fn message_text(level: &str, text: &str, fix: Option<&str>) -> String {
    format!("{level}: {text}{}", fix.map(|fix| format!("\n  fix: {fix}")).unwrap_or_default())
}

/// Prints whole lines on stderr, or nothing.
pub fn lines(text: &str) {
    text.lines().for_each(line);
}

pub fn notices(notices: impl IntoIterator<Item = Notice>) {
    notices.into_iter().for_each(|notice| line(&notice.to_string()));
}

/// Says why a path was left as it is. `can_force` is whether `--force` would replace it.
pub fn kept(prefix: &Utf8Path, kept: &Kept, can_force: bool) {
    let force = if can_force { "; --force replaces it" } else { "" };
    let (level, why) = match kept.reason {
        KeptBecause::Foreign => ("note", format!("cuda-shim did not write it{force}")),
        KeptBecause::Edited => ("warning", format!("it was edited or replaced after cuda-shim wrote it{force}")),
        KeptBecause::Unreachable => {
            ("warning", "a file, or a link out of the prefix, is where one of its folders should be".into())
        }
        KeptBecause::Displaced => {
            ("note", "--force moved it there, and the file in its old place was since replaced or deleted".into())
        }
    };
    message(level, &format!("left {} as it is: {why}", prefix.join(&kept.path)), None);
}

/// Prints the notices that `work` gives, whether or not it succeeds.
pub fn with_notices<T>(work: impl FnOnce(&mut Vec<Notice>) -> T) -> T {
    let mut given = Vec::new();
    let result = work(&mut given);
    notices(given);
    result
}
