//! Spells a remedy for a POSIX shell, or on Windows for PowerShell.

use std::fmt;

use serde::Serialize;

use super::{Remedy, Step};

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
    /// A command of these words.
    pub fn new(words: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { words: Vec::new(), variables: Vec::new() }.with(words)
    }

    /// The same command with further arguments.
    pub fn with(mut self, words: impl IntoIterator<Item = impl ToString>) -> Self {
        self.words.extend(words.into_iter().map(|word| word.to_string()));
        self
    }

    /// The same command with a variable set.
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

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Syntax::current().remedy(self))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Syntax::current().step(self))
    }
}

/// `text` as one word of a command to paste into a POSIX shell, or on Windows into cmd or PowerShell.
pub fn quoted(text: &str) -> String {
    Syntax::current().word(text)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    Posix,
    Powershell,
}

impl Syntax {
    fn current() -> Self {
        if cfg!(windows) { Self::Powershell } else { Self::Posix }
    }

    fn remedy(self, remedy: &Remedy) -> String {
        // `cuda-shim fix` takes the other package steps too, and leaves out those that the compiler makes needless.
        let has_fix = remedy.is_fix_command();
        let shown = remedy
            .steps
            .iter()
            .filter(|step| !has_fix || !step.is_automatic() || matches!(step, Step::InstallCompiler { .. }));
        let commands = self.in_sequence(shown.map(|step| self.step(step)));
        remedy.note.as_ref().map_or(commands.clone(), |note| format!("{commands}  # {note}"))
    }

    fn step(self, step: &Step) -> String {
        let commands =
            |commands: Vec<CommandLine>| self.in_sequence(commands.iter().map(|command| self.command(command)));
        match (step, self) {
            (Step::Install { manager, packages, keep }, _) => commands(manager.install(packages, keep)),
            (Step::Reinstall { manager, packages }, _) => commands(manager.reinstall(packages)),
            (Step::InstallCompiler { command, .. } | Step::Run { command }, _) => self.command(command),
            (Step::Unset { names }, Self::Posix) => format!("unset {}", names.join(" ")),
            (Step::Unset { names }, Self::Powershell) => format!("Remove-Item env:{}", names.join(", env:")),
            (Step::Set { name, value }, Self::Posix) => format!("export {name}={}", self.word(value)),
            (Step::Set { name, value }, Self::Powershell) => format!("$env:{name} = {}", powershell_string(value)),
            (Step::Delete { paths, needs_root }, Self::Posix) => {
                let words: &[&str] = if *needs_root { &["sudo", "rm"] } else { &["rm", "-rf"] };
                self.command(&CommandLine::new(words).with(paths))
            }
            (Step::Delete { paths, .. }, Self::Powershell) => {
                let paths: Vec<String> = paths.iter().map(|path| powershell_string(path.as_str())).collect();
                format!("Remove-Item -Recurse -Force -ErrorAction Ignore -LiteralPath {}", paths.join(", "))
            }
            (Step::Manual { text }, _) => text.clone(),
        }
    }

    fn command(self, command: &CommandLine) -> String {
        let words = command.words.iter().map(|word| self.argument(word)).collect::<Vec<_>>().join(" ");
        let assignment = |(name, value): &(String, String)| match self {
            Self::Posix => format!("{name}={} ", self.word(value)),
            Self::Powershell => format!("$env:{name} = {}; ", powershell_string(value)),
        };
        // PowerShell takes a quoted first word for a string, and not for a program.
        let call = if self == Self::Powershell && words.starts_with('"') { "& " } else { "" };
        format!("{}{call}{words}", command.variables.iter().map(assignment).collect::<String>())
    }

    /// Windows PowerShell 5 has no `&&`.
    fn in_sequence(self, commands: impl Iterator<Item = String>) -> String {
        commands.collect::<Vec<_>>().join(if self == Self::Posix { " && " } else { "; " })
    }

    /// After its first character, a `=`, `+` or `,` means nothing in a command's argument.
    fn argument(self, text: &str) -> String {
        let masked = text.replace(['=', '+', ','], "_");
        let is_plain = self == Self::Posix && !text.starts_with('=') && self.word(&masked) == masked;
        if is_plain { text.to_owned() } else { self.word(text) }
    }

    fn word(self, text: &str) -> String {
        let marks = if self == Self::Powershell { r"_-./:\" } else { "_-./" };
        if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c)) {
            text.to_owned()
        } else if self == Self::Powershell {
            format!("\"{text}\"")
        } else {
            format!("'{}'", text.replace('\'', r"'\''"))
        }
    }
}

fn powershell_string(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shell_gets_its_own_spelling() {
        let mut remedy = Remedy::set("CPATH", "/it's here");
        remedy.add(Step::Unset { names: vec!["A".into(), "B".into()] });
        remedy.add(Step::Delete { paths: vec!["/a b".into(), "/c".into()], needs_root: false });
        remedy
            .add(Step::Run { command: CommandLine::new(["/my env/python", "a==1.*", "b=1"]).with_variable("V", "x") });
        assert_eq!(
            Syntax::Posix.remedy(&remedy),
            r"export CPATH='/it'\''s here' && unset A B && rm -rf '/a b' /c && V=x '/my env/python' 'a==1.*' b=1"
        );
        assert_eq!(
            Syntax::Powershell.remedy(&remedy),
            "$env:CPATH = '/it''s here'; Remove-Item env:A, env:B; \
             Remove-Item -Recurse -Force -ErrorAction Ignore -LiteralPath '/a b', '/c'; \
             $env:V = 'x'; & \"/my env/python\" \"a==1.*\" \"b=1\""
        );
    }
}
