//! The user's own values pass through as they are, and stay text.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::installed_venv;
use crate::support::{BINARY, Scratch};

#[test]
fn a_path_entry_that_is_not_utf_8_keeps_its_bytes() {
    let scratch = Scratch::new();
    let prefix = installed_venv(&scratch, "env", "13.0");
    let path = b"/caf\xe9/bin:/usr/bin:/bin";
    let output = |arguments: &[&str]| {
        let run = scratch.command(BINARY).args(arguments).env("VIRTUAL_ENV", prefix.as_str());
        run.env("PATH", OsStr::from_bytes(path)).into_command().output().unwrap().stdout
    };
    let expected = [prefix.root().join("bin:").as_str().as_bytes(), path].concat();
    assert_eq!(output(&["run", "--", "printenv", "PATH"]), [&expected[..], b"\n"].concat());
    for (format, quote) in [("github", &b""[..]), ("dotenv", b"'")] {
        let line = [b"PATH=", quote, &expected, quote].concat();
        assert!(
            output(&["env", "--format", format]).split(|byte| *byte == b'\n').any(|other| other == line),
            "{format}"
        );
    }
}

#[test]
fn a_path_that_the_shell_has_not_exported_is_kept() {
    let scratch = Scratch::new();
    let prefix = installed_venv(&scratch, "env", "13.0");
    let script = format!("export -n PATH; PATH=/mine; eval \"$({BINARY} env --prefix {prefix})\"; echo \"[$PATH]\"");
    scratch.bash(&script).succeeds().prints(format!("[{}/bin:/mine]", prefix.root()));
}

#[test]
fn no_name_from_damaged_state_becomes_code() {
    let scratch = Scratch::new();
    let leave = scratch.shim(["hook", "sh", "leave", "ENV_1"]).env("_CUDA_SHIM_STACK", "ENV_1 a;b");
    let leave = leave.env("_CUDA_SHIM_ENV_1", "X;id.set Y.set").env("_CUDA_SHIM_ENV_1_X;id", "1").env("X;id", "1");
    let outcome = leave.env("_CUDA_SHIM_ENV_1_Y", "1").env("Y", "1").env("_CUDA_SHIM_a;b", "Y.set").succeeds();
    assert_eq!(outcome.stdout, "unset Y\nunset _CUDA_SHIM_ENV_1\nunset _CUDA_SHIM_ENV_1_Y\nunset _CUDA_SHIM_STACK\n");

    scratch.shim(["hook", "sh", "leave", "a;b"]).exits(2).says("only letters");
    scratch.shim(["hook", "sh", "push", "ENV_1", "set:X;id=1"]).exits(2).says("not an operation");
}

#[test]
fn run_adds_nvcc_to_a_path_that_is_unset_or_not_utf_8() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("venv");
    for setting in ["PATH=$PATH:$'/\\xff'", "env -u PATH"] {
        let script = format!("{setting} \"$(command -v cuda-shim)\" run --prefix \"$1\" -- sh -c 'command -v nvcc'");
        scratch.bash(&script).arg(prefix.as_str()).succeeds().prints("toolkit/bin/nvcc");
    }
}
