//! `lib/cuda-shim/compiler`, where `fix` puts conda-forge's nvcc.

use crate::support::made_up::Toolkit;
use crate::support::{Scratch, Snapshot, files};

#[test]
fn uninstall_follows_no_link_out_of_the_prefix_to_a_compiler_folder() {
    let scratch = Scratch::new();
    let venv = scratch.venv("venv");
    let mine = files::write(scratch.path("elsewhere/compiler/mine"), "");
    files::link(venv.join("lib/cuda-shim"), scratch.path("elsewhere"));
    scratch.shim_in(&venv, "uninstall").succeeds().says("Nothing of cuda-shim's");
    assert!(mine.exists());
}

#[test]
fn uninstall_takes_the_compiler_folder_along() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.8").wheels(&prefix);
    let before = Snapshot::of(&prefix);
    Toolkit::new("12.8").conda(&scratch.compiler_folder("12.8"));
    scratch.shim_in(&prefix, "fix").succeeds();
    scratch.command(prefix.join("bin/nvcc")).succeeds().prints("release 12.8");
    scratch.shim_in(&prefix, "uninstall").succeeds();
    before.assert_restored();
}

#[test]
fn the_compiler_of_a_release_that_is_no_longer_used_goes() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    let compiler = scratch.compiler_folder("12.8");
    Toolkit::new("12.8").conda(&compiler);
    scratch.shim_in(&prefix, "fix").arg("--dry-run").succeeds().prints(format!("would remove {compiler}"));
    scratch.shim_in(&prefix, "fix").succeeds().prints("13.0.99");
    assert!(!compiler.exists());
}
