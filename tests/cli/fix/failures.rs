//! Each way in which `fix` stops, and what it leaves.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use super::{lacking_cccl, with_pip};
use crate::support::made_up::{Part, Toolkit};
use crate::support::{Scratch, Snapshot, files};

#[test]
fn without_a_terminal_it_needs_yes() {
    let scratch = Scratch::new();
    let (prefix, add) = lacking_cccl(&scratch, "env");
    let log = with_pip(&scratch, &prefix, &add);
    scratch.shim_in(&prefix, "fix").exits(2).prints("Plan for").says("--yes");
    assert!(!log.exists());
}

#[test]
fn a_failing_manager_shows_its_own_error_and_our_files_stay_whole() {
    let scratch = Scratch::new();
    let (prefix, _) = lacking_cccl(&scratch, "env");
    with_pip(&scratch, &prefix, "echo 'ERROR: no network'; exit 1");
    scratch.install(&prefix).succeeds();
    let installed = Snapshot::of(&prefix);
    scratch.assert_snapshot("fix-failed", scratch.shim_in(&prefix, "fix").arg("--yes").exits(1));
    installed.assert_untouched();
}

#[test]
fn a_manager_that_succeeds_and_does_nothing_is_no_success() {
    let scratch = Scratch::new();
    let (prefix, _) = lacking_cccl(&scratch, "env");
    let log = with_pip(&scratch, &prefix, ":");
    scratch.shim_in(&prefix, "fix").arg("--yes").exits(1).says("the faults above remain").says("  done: ");
    assert_eq!(files::read(log).matches("install\n").count(), 1);
}

#[test]
fn it_prints_what_needs_root_and_never_runs_it() {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    files::write(scratch.sysroot().join("etc/os-release"), "ID=debian\nVERSION_ID=\"12\"\n");
    files::executable(scratch.path("bin/sudo"), format!("#!/bin/sh\ntouch '{}'\n", scratch.path("was-run")));
    let fix = scratch.shim_in(&prefix, "fix").args(["--yes", "--cuda", "11.8"]).on_path(scratch.path("bin"));
    fix.exits(1).says("sudo apt install nvidia-cuda-toolkit").says("never uses root");
    assert!(!scratch.path("was-run").exists());
}

#[test]
fn ctrl_c_puts_the_earlier_compiler_back_and_says_what_was_done() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.8").without(Part::Crt).wheels(&prefix);
    let compiler = scratch.conda_prefix("env/lib/cuda-shim/compiler");
    Toolkit::new("12.4").conda(&compiler);
    files::write(compiler.join("cuda-shim-packages.txt"), "cuda-nvcc-impl\ncuda-version=12.4\n");
    scratch.install(&prefix).succeeds();
    let installed = Snapshot::of(&prefix);

    let script = "#!/bin/sh\nmkdir -p \"$4/conda-meta\"\necho downloading\nexec sleep 600\n";
    files::executable(scratch.path("bin/micromamba"), script);
    let mut command = scratch.shim_in(&prefix, "fix").arg("--yes").on_path(scratch.path("bin")).into_command();
    let mut child = command.process_group(0).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stderr = BufReader::new(child.stderr.take().unwrap());
    assert!(stderr.by_ref().lines().any(|line| line.unwrap() == "downloading"));
    scratch.bash(&format!("kill -INT -- -{}", child.id())).succeeds();
    let mut said = String::new();
    stderr.read_to_string(&mut said).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130), "{said}");
    assert!(said.contains("interrupted\n  not done: Install conda-forge's cuda-nvcc-impl cuda-version=12.8"), "{said}");
    installed.assert_untouched();
}
