//! Asks a compiler what it is, once.

use std::process::Command;
use std::time::UNIX_EPOCH;

use camino::Utf8Path;
use cuda_shim_render::host_compiler::{CachedCompiler, CompilerCache};

use super::identity::{Identity, parse_dry_run, parse_macros};

use crate::probe::child::answer;
use cuda_shim_detect::formats::elf::Elf;
use cuda_shim_detect::machine::real_path;

/// Asks compilers what they are, unless an earlier answer still holds.
pub struct Identifier<'a> {
    earlier: &'a CompilerCache,
    /// Whether a compiler may be run. One that may not is [`Identity::Foreign`].
    may_run: &'a dyn Fn(&Utf8Path) -> bool,
    /// The answers of the compilers that were looked at.
    pub answers: CompilerCache,
}

impl<'a> Identifier<'a> {
    pub fn new(earlier: &'a CompilerCache, may_run: &'a dyn Fn(&Utf8Path) -> bool) -> Self {
        Self { earlier, may_run, answers: CompilerCache::new() }
    }

    /// A failure is not kept: installing g++ makes a gcc usable without touching its file.
    pub(super) fn identify(&mut self, program: &Utf8Path) -> Identity {
        let Ok(file) = program.metadata() else { return Identity::Unusable };
        let since_epoch = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let (size, modified) = (file.len(), since_epoch.unwrap_or_default().as_secs());
        let remembered = self.answers.get(program).or_else(|| self.earlier.get(program));
        let identity = match remembered.filter(|answer| (answer.size, answer.modified) == (size, modified)) {
            Some(answer) => Identity::Known(answer.family, answer.version.clone()),
            None if !(self.may_run)(program) => Identity::Foreign,
            None => ask_for_dry_run(program).unwrap_or_else(|| ask_for_macros(program)),
        };
        if let Identity::Known(family, version) = &identity {
            let answer = CachedCompiler { family: *family, version: version.clone(), size, modified };
            self.answers.insert(program.to_owned(), answer);
        }
        identity
    }
}

/// Has gcc's own driver say what it would run, which takes a tenth of the time and memory of running it.
///
/// A script, a wrapper or clang under gcc's name gives `None`.
fn ask_for_dry_run(program: &Utf8Path) -> Option<Identity> {
    let real = real_path(program).ok()?;
    let name = real.file_name().filter(|name| !name.contains("clang"))?;
    if !["gcc", "g++", "c++"].iter().any(|part| name.contains(part))
        || Elf::open(&real).and_then(|elf| elf.cpu()).is_err()
    {
        return None;
    }
    let output = answer(Command::new(program).args(["-###", "-x", "c++", "-E", "-"]).env("LC_ALL", "C"))?;
    parse_dry_run(&String::from_utf8_lossy(&output.stderr))
}

/// Reads the macros that `host_config.h` will test. A name or a `--version` banner can say otherwise.
fn ask_for_macros(program: &Utf8Path) -> Identity {
    match answer(Command::new(program).args(["-x", "c++", "-E", "-dM", "-"])) {
        Some(output) if output.status.success() => parse_macros(&String::from_utf8_lossy(&output.stdout)),
        _ => Identity::Unusable,
    }
}

#[cfg(test)]
mod tests {
    use cuda_shim_render::host_compiler::Family;

    use super::*;

    #[test]
    fn the_dry_run_agrees_with_the_macros() {
        let gcc = cuda_shim_detect::Host::current().programs("gcc").next().unwrap();
        let (Some(Identity::Known(Family::Gcc, quick)), Identity::Known(Family::Gcc, full)) =
            (ask_for_dry_run(&gcc), ask_for_macros(&gcc))
        else {
            panic!("{gcc} is not gcc with C++");
        };
        assert_eq!(quick, full);
    }
}
