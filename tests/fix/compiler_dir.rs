//! The compiler folder.

use crate::support::{Scratch, files};

#[test]
fn uninstall_follows_no_link_out_of_the_prefix_to_a_compiler_folder() {
    let scratch = Scratch::new();
    let venv = scratch.venv("venv");
    let mine = files::write(scratch.path("elsewhere/compiler/mine"), "");
    files::link(venv.join("lib/cuda-shim"), scratch.path("elsewhere"));
    scratch.shim_in(&venv, "uninstall").succeeds().says("Nothing of cuda-shim's");
    assert!(mine.exists());
}
