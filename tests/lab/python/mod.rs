//! The Python hook in real interpreters. The toolkits are made up wherever nothing is compiled or loaded.

mod damage;
mod driver;
mod harmless;
mod late;
mod machines;
mod other_environments;
mod preloads;
mod refresh;
mod start;
mod typed_values;

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use crate::support::made_up::Toolkit;
use crate::support::{BINARY, Prefix, Run, Scratch, files, lab};

type Variables = BTreeMap<String, String>;

/// The arguments that make a Python print its variables.
const PRINT_VARIABLES: [&str; 2] = ["-c", "import json, os; print(json.dumps(dict(os.environ)))"];

fn oldest_and_newest() -> [Utf8PathBuf; 2] {
    ["oldest", "newest"].map(|name| lab::piece("pythons").join(name).join("bin/python"))
}

fn venv_of(scratch: &Scratch, python: &Utf8Path, name: &str, options: &[&str]) -> Prefix {
    let venv = Prefix::at(scratch.path(name));
    scratch.command(python).args(["-m", "venv", "--without-pip"]).args(options).arg(venv.as_str()).succeeds();
    venv
}

/// A venv with the wheels of this release, after `install`. Those of CUDA 12 have no nvcc.
fn hooked_venv(scratch: &Scratch, name: &str, release: &str) -> Prefix {
    let venv = scratch.venv(name);
    Toolkit::new(release).wheels(&venv);
    scratch.install(&venv).succeeds();
    venv
}

fn python(scratch: &Scratch, prefix: &Utf8Path) -> Run {
    scratch.command(prefix.join("bin/python"))
}

fn hook_folder(prefix: &Prefix) -> Utf8PathBuf {
    prefix.site_packages().join("_cuda_shim_hook")
}

/// The variables of the Python that `command` starts, which must print nothing else.
#[track_caller]
fn variables(command: Run) -> Variables {
    let outcome = command.args(PRINT_VARIABLES).succeeds();
    assert_eq!(outcome.stderr, "");
    serde_json::from_value(outcome.json()).unwrap()
}

#[track_caller]
fn assert_served_by(prefix: &Prefix, command: Run) {
    assert_eq!(variables(command).get("CUDA_HOME"), Some(&prefix.root().into_string()));
}

#[track_caller]
fn assert_not_served(command: Run) {
    let mut found = variables(command);
    found.retain(|name, value| name.starts_with("_CUDA_SHIM") || value.contains("lib/cuda-shim"));
    assert_eq!(found, Variables::new());
}

/// Replaces the prefix's copy of the binary with a script that counts its starts in the file that is returned.
fn count_binary_starts(scratch: &Scratch, prefix: &Prefix) -> Utf8PathBuf {
    let log = scratch.path("binary-starts");
    let script = format!("#!/bin/sh\necho >>'{log}'\nexec '{BINARY}' \"$@\"\n");
    files::executable(prefix.join("lib/cuda-shim/cuda-shim"), script);
    log
}
