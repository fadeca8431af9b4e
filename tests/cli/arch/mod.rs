//! `arch` and `install --arch`.

mod native;
mod specs;

use crate::support::made_up::Toolkit;
use crate::support::{Prefix, Run, Scratch};

/// A prefix whose nvcc lists no architectures, so that the release alone decides.
fn prefix_with(scratch: &Scratch, release: &str) -> Prefix {
    let prefix = scratch.conda_prefix(release);
    Toolkit::new(release).conda(&prefix);
    prefix
}

fn arch(scratch: &Scratch, prefix: &Prefix, spec: &str, format: &str) -> Run {
    scratch.shim_in(prefix, "arch").args([spec, "--format", format])
}

#[track_caller]
fn printed(run: Run) -> String {
    run.succeeds().stdout.trim_end().to_owned()
}
