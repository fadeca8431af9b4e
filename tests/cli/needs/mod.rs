//! What Python packages need of CUDA: made-up wheels with real, tiny libraries.

mod cache;
mod checklist;
mod choice;
mod fallbacks;
mod findings;
mod gpus;
mod other_builds;
mod preloads;
mod programs;
mod surroundings;
mod variables;

use crate::support::doctor::Report;
use crate::support::made_up::{Toolkit, Wheel, torch};
use crate::support::{Prefix, Scratch};

/// A venv with the wheels of one release, and a PyTorch that is built for it.
fn torch_venv(scratch: &Scratch, release: &str) -> Prefix {
    let prefix = scratch.venv("env");
    Toolkit::new(release).wheels(&prefix);
    torch(&prefix, Some(release));
    prefix
}

fn doctor(scratch: &Scratch, prefix: &Prefix) -> Report {
    Report::of(scratch.shim_in(prefix, "doctor").arg("--json"))
}

/// A package that the catalog does not know, whose one extension module needs these libraries.
fn unknown_package(needed: &[&str]) -> Wheel {
    Wheel::new("some-solver", "1.0").file("solver/__init__.py").library("solver/_core.abi3.so", needed)
}
