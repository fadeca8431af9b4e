//! Spells a remedy for a POSIX shell, or on Windows for PowerShell.

use std::fmt;

use cuda_shim_render::text::{powershell_string, sh_word};
use itertools::Itertools;

use super::{Remedy, Step, Task, TaskKind};
use crate::ui::{CommandLine, Syntax};

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&remedy_in(Syntax::current(), self))
    }
}

/// What it does, with the packages named for those who prefer their own manager.
impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let packages = self.packages.iter().join(" ");
        let release = self.releases.first().map(|release| format!(" for CUDA {release}")).unwrap_or_default();
        match self.kind {
            TaskKind::InstallCompiler | TaskKind::InstallDriver => write!(f, "{packages}{release} from conda-forge"),
            TaskKind::InstallWheels { .. } => write!(f, "{packages}{release} from PyPI"),
            TaskKind::Repair { .. } => write!(f, "the files of {packages}"),
        }
    }
}

fn remedy_in(syntax: Syntax, remedy: &Remedy) -> String {
    // Windows PowerShell 5 has no `&&`.
    let separator = if syntax == Syntax::Posix { " && " } else { "; " };
    // One `cuda-shim fix` takes all of its steps.
    let steps = remedy.steps.iter().dedup_by(|a, b| matches!((a, b), (Step::Fix { .. }, Step::Fix { .. })));
    let commands = steps.map(|step| step_in(syntax, step)).unique().join(separator);
    let fetches = remedy.tasks().next().map(|_| format!("fetches {}", remedy.tasks().join(", and ")));
    let notes = fetches.iter().chain(&remedy.note).join("; ");
    if notes.is_empty() { commands } else { format!("{commands}  # {notes}") }
}

fn step_in(syntax: Syntax, step: &Step) -> String {
    match (step, syntax) {
        (Step::Install { manager, packages }, _) => syntax.command(&manager.install(packages)),
        (Step::Reinstall { manager, packages }, _) => syntax.command(&manager.reinstall(packages)),
        (Step::Fix { command, .. } | Step::Run { command }, _) => syntax.command(command),
        (Step::Unset { names }, Syntax::Posix) => format!("unset {}", names.join(" ")),
        (Step::Unset { names }, Syntax::Powershell) => format!("Remove-Item env:{}", names.join(", env:")),
        (Step::Set { name, value }, Syntax::Posix) => format!("export {name}={}", sh_word(value)),
        (Step::Set { name, value }, Syntax::Powershell) => format!("$env:{name} = {}", powershell_string(value)),
        (Step::Delete { paths, needs_root }, Syntax::Posix) => {
            let words: &[&str] = if *needs_root { &["sudo", "rm"] } else { &["rm", "-rf"] };
            syntax.command(&CommandLine::new(words).with(paths))
        }
        (Step::Delete { paths, .. }, Syntax::Powershell) => {
            let paths = paths.iter().map(|path| powershell_string(path.as_str())).join(", ");
            format!("Remove-Item -Recurse -Force -ErrorAction Ignore -LiteralPath {paths}")
        }
        (Step::Manual { text }, _) => text.clone(),
    }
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
            remedy_in(Syntax::Posix, &remedy),
            r"export CPATH='/it'\''s here' && unset A B && rm -rf '/a b' /c && V=x '/my env/python' 'a==1.*' b=1"
        );
        assert_eq!(
            remedy_in(Syntax::Powershell, &remedy),
            "$env:CPATH = '/it''s here'; Remove-Item env:A, env:B; \
             Remove-Item -Recurse -Force -ErrorAction Ignore -LiteralPath '/a b', '/c'; \
             $env:V = 'x'; & '/my env/python' 'a==1.*' 'b=1'"
        );
    }
}
