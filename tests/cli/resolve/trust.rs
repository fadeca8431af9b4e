//! A command that only looks runs nothing that a cloned repository brought.

use camino::{Utf8Path, Utf8PathBuf};

use crate::support::made_up::{MockDriver, Toolkit};
use crate::support::{Prefix, Scratch, files};

const READ_ONLY_COMMANDS: [&[&str]; 5] =
    [&["list"], &["doctor"], &["arch", "all"], &["install", "--dry-run"], &["fix", "--dry-run"]];

/// Puts a program at `path` that leaves a file behind, and returns that file's path.
fn spy(scratch: &Scratch, path: &Utf8Path) -> Utf8PathBuf {
    let mark = scratch.path("was-run");
    files::executable(path, format!("#!/bin/sh\necho >>'{mark}' # release 12.4, V12.4.99\n"));
    mark
}

/// A repository whose config file names its own environment, in which gcc and nvcc are spies.
fn cloned_repository(scratch: &Scratch) -> (Prefix, Utf8PathBuf) {
    let prefix = scratch.made_up_conda("home/work/env");
    for name in ["gcc", "g++", "x86_64-conda-linux-gnu-c++"] {
        spy(scratch, &prefix.join("bin").join(name));
    }
    files::write(scratch.work().join("cuda-shim.toml"), "prefix = \"env\"\narch = \"80\"\n");
    MockDriver::new(13000, &[80]).system(scratch);
    let mark = spy(scratch, &prefix.join("bin/nvcc"));
    (prefix, mark)
}

#[test]
fn a_prefix_that_only_the_config_file_names_is_read_and_not_run() {
    let scratch = Scratch::new();
    let (prefix, mark) = cloned_repository(&scratch);
    for command in READ_ONLY_COMMANDS {
        let outcome = scratch.shim(command.iter().copied()).succeeds();
        assert!(!mark.exists(), "{outcome}");
        if command != ["list"] {
            // `doctor` prints the prefix once, and `<prefix>` after that.
            let place = if command == ["doctor"] { "<prefix>" } else { prefix.as_str() };
            outcome.tells("did not run").tells(format!("{place}/bin/nvcc, "));
        }
    }
    scratch.shim_in(&prefix, "doctor").succeeds().omits("did not run");
    assert!(mark.exists(), "a prefix that the user names is trusted");
}

#[test]
fn its_manifest_cannot_name_a_compiler_elsewhere() {
    let scratch = Scratch::new();
    let (prefix, mark) = cloned_repository(&scratch);
    for name in ["gcc", "g++"] {
        files::remove(prefix.join("bin").join(name));
        spy(&scratch, &scratch.path("elsewhere").join(name));
    }
    scratch.shim(["install"]).on_path(scratch.path("elsewhere")).succeeds();
    files::remove(&mark);
    scratch.shim(["doctor"]).succeeds().prints(scratch.path("elsewhere/gcc"));
    assert!(!mark.exists());
}

#[test]
fn a_toolkit_that_only_the_config_file_names_is_not_run_either() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    let toolkit = Toolkit::new("12.4").nvidia(scratch.work().join("cuda"));
    let mark = spy(&scratch, &toolkit.join("bin/nvcc"));
    files::write(scratch.work().join("cuda-shim.toml"), "cuda = \"./cuda\"\n");
    scratch.shim_in(&prefix, "arch").arg("all").succeeds().says("did not run");
    assert!(!mark.exists());
    scratch.install(&prefix).args(["--arch", "all"]).succeeds();
    assert!(mark.exists(), "install trusts the folder, as a build does");
}
