//! `cuda-shim fix` and the remedies that it shares with `doctor`, with a script in place of the package manager.
//! `tests/lab/fix` has the real managers.

mod compiler_dir;
mod failures;
mod plans;
mod spellings;

use camino::Utf8PathBuf;

use crate::support::made_up::{Part, Toolkit};
use crate::support::{Prefix, Scratch, files};

/// Makes the venv's pip a script that logs its arguments, one on each line, and then runs `body`.
fn with_pip(scratch: &Scratch, prefix: &Prefix, body: &str) -> Utf8PathBuf {
    let log = scratch.path("pip.log");
    files::folder(prefix.site_packages().join("pip"));
    files::executable(prefix.join("bin/python"), format!("#!/bin/sh\nprintf '%s\\n' \"$@\" >>'{log}'\n{body}\n"));
    log
}

/// CUDA 13's wheels without CCCL, and the command that puts CCCL in.
fn lacking_cccl(scratch: &Scratch, name: &str) -> (Prefix, String) {
    let (prefix, complete) = (scratch.venv(name), scratch.venv("complete"));
    Toolkit::new("13.0").without(Part::Cccl).wheels(&prefix);
    Toolkit::new("13.0").wheels(&complete);
    let add = format!("cp -R '{}/.' '{}'", complete.site_packages(), prefix.site_packages());
    (prefix, add)
}
