//! `--target`: a toolkit for another processor or system.

use crate::support::made_up::{Toolkit, binaries};
use crate::support::{Scratch, files};

#[test]
fn a_power_target_gets_its_own_libraries_and_stubs() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("prefix");
    let top = Toolkit::new("12.2").system(&scratch.sysroot());
    let target = top.join("targets/ppc64le-linux");
    scratch.command("cp").arg("-RL").arg(top.join("include")).arg(files::folder(&target)).succeeds();
    let mut library = binaries::library("libcudart.so.12", &[]);
    // e_machine is EM_PPC64.
    library[18] = 21;
    files::write(target.join("lib/libcudart.so.12"), library);

    scratch.install(&prefix).args(["--target", "powerpc64le-unknown-linux-gnu"]).succeeds();
    let lib = prefix.root().join("targets/ppc64le-linux/lib");
    assert!(files::real(lib.join("libcudart.so")).starts_with(&target));
    scratch
        .command("readelf")
        .args(["-h", "--dyn-syms"])
        .arg(lib.join("stubs/libcuda.so"))
        .succeeds()
        .prints("PowerPC64")
        .prints("cuInit");
}

#[test]
fn a_target_that_no_library_is_built_for_is_refused() {
    let scratch = Scratch::new();
    Toolkit::new("11.8").debian(&scratch.sysroot());
    let install = scratch.install(&scratch.plain_prefix("prefix")).args(["--target", "aarch64-linux-gnu"]);
    install.exits(1).says("no library for aarch64");
}

#[test]
fn a_linux_toolkit_is_never_chosen_for_windows() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("linux");
    Toolkit::new("13.0").wheels(&prefix);
    let tree = prefix.site_packages().join("nvidia/cu13");
    files::link(scratch.sysroot().join("usr/local/cuda"), &tree);
    scratch.shim(["list"]).succeeds();
    let list = || scratch.shim(["list", "--json", "--target", "x86_64-pc-windows-msvc"]);
    list().exits(1).prints("Program Files");
    list().env("CUDA_HOME", &tree).exits(1);
    list().env("VIRTUAL_ENV", prefix.as_str()).exits(1);
}
