//! Each way in which `fix` stops, and what it leaves.

use std::io::Read;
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
fn a_download_that_does_not_end_the_fault_is_taken_out_again() {
    let scratch = Scratch::new();
    let (prefix, add) = lacking_cccl(&scratch, "env");
    files::write(
        scratch.venv("index").site_packages().join("nvidia_cuda_cccl-13.0.99.dist-info/RECORD"),
        "nvidia_cuda_cccl-13.0.99.dist-info/RECORD,,\n",
    );
    with_pip(&scratch, &prefix, &add);
    let before = Snapshot::of(&prefix);
    scratch.shim_in(&prefix, "fix").arg("--yes").exits(1).says("taken out again");
    before.assert_untouched();
}

#[test]
fn it_prints_what_needs_root_and_never_runs_it() {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    files::write(scratch.sysroot().join("etc/os-release"), "ID=debian\nVERSION_ID=\"12\"\n");
    files::executable(scratch.path("bin/sudo"), format!("#!/bin/sh\ntouch '{}'\n", scratch.path("was-run")));
    let fix = scratch.shim_in(&prefix, "fix").args(["--yes", "--cuda", "11.8"]).on_path(scratch.path("bin"));
    fix.exits(1).says("sudo apt install nvidia-cuda-toolkit").says("only adds");
    assert!(!scratch.path("was-run").exists());
}

#[test]
fn ctrl_c_puts_the_earlier_compiler_back() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.8").without(Part::Crt).wheels(&prefix);
    Toolkit::new("12.4").conda(&scratch.compiler_folder("12.4"));
    scratch.install(&prefix).succeeds();
    let installed = Snapshot::of(&prefix);

    let script = "#!/bin/sh\nmkdir -p \"$4/conda-meta\"\necho downloading >downloading\nexec sleep 600\n";
    files::executable(scratch.path("bin/micromamba"), script);
    let mut command = scratch.shim_in(&prefix, "fix").arg("--yes").on_path(scratch.path("bin")).into_command();
    let mut child = command.process_group(0).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stderr = child.stderr.take().unwrap();
    while !scratch.work().join("downloading").exists() {
        assert!(child.try_wait().unwrap().is_none(), "fix ended before its download");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    scratch.bash(&format!("kill -INT -- -{}", child.id())).succeeds();
    let mut said = String::new();
    stderr.read_to_string(&mut said).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130), "{said}");
    assert!(said.contains("interrupted; nothing was changed"), "{said}");
    installed.assert_untouched();
}

#[test]
fn what_no_package_has_is_said_before_any_download() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    let log = with_pip(&scratch, &prefix, "exit 1");
    let before = Snapshot::of(&prefix);
    let fix = |flags: &[&str]| scratch.shim_in(&prefix, "fix").arg("--yes").args(flags).exits(1);
    fix(&["--require", "nccl_static"]).says("neither PyPI nor conda-forge has nccl_static");
    fix(&["--cuda", "12.7"]).says("NVIDIA has released");
    fix(&["--cuda", "12.4.1"]).says("pass --cuda 12.4");
    assert!(!log.exists());
    before.assert_untouched();

    Toolkit::new("12.4").wheels(&prefix);
    scratch
        .shim_in(&prefix, "fix")
        .args(["--dry-run", "--require", "cufile"])
        .succeeds()
        .prints("libcufile-dev")
        .omits("from PyPI");
}

#[test]
fn a_compiler_folder_that_was_not_finished_does_not_count() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.8").wheels(&prefix);
    Toolkit::new("12.8").conda(&scratch.conda_prefix("env/lib/cuda-shim/compiler"));
    scratch.shim_in(&prefix, "fix").arg("--dry-run").succeeds().prints("lacks nvcc");
}
