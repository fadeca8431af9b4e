//! `arch` and `install --arch`, judged by real compilers.

mod consumers;
mod specs;

use crate::support::{Prefix, Run, Scratch};

fn arch(scratch: &Scratch, prefix: &Prefix, spec: &str, format: &str) -> Run {
    scratch.shim_in(prefix, "arch").args([spec, "--format", format])
}

#[track_caller]
fn printed(run: Run) -> String {
    run.succeeds().stdout.trim_end().to_owned()
}
