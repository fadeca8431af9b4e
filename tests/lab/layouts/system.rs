//! Installs in the system's usual places.

use super::{all, assert_builds, chosen, place, runfile, wheel};
use crate::support::made_up::{Toolkit, binaries};
use crate::support::{Scratch, files};

#[test]
fn runfile_installs_side_by_side_are_picked_by_version() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("prefix");
    let real = runfile(scratch.sysroot().join("usr/local/cuda-13.0"), all);
    let [oldest, middle] = ["12.2", "12.6"].map(|release| Toolkit::new(release).system(&scratch.sysroot()));
    files::link(scratch.sysroot().join("usr/local/cuda"), "cuda-12.2");

    for (request, expected) in [("12", &oldest), (">=12.4,<13", &middle), (">12.6", &real)] {
        assert_eq!(chosen(scratch.shim_in(&prefix, "list").args(["--cuda", request])).1, *expected, "{request}");
    }
    scratch.install(&prefix).args(["--cuda", "11"]).exits(1).says("12.2 in").says("12.6 in").says("13.0 in");
    scratch.install(&prefix).args(["--cuda", "13"]).succeeds();
    assert_builds(&scratch, &prefix);
}

#[test]
fn arch_linux() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("prefix");
    runfile(scratch.sysroot().join("opt/cuda"), all);
    place(&wheel("cudnn"), &scratch.sysroot().join("usr"), all);
    files::write(scratch.sysroot().join("etc/arch-release"), "");
    scratch.install(&prefix).args(["--require", "nccl"]).exits(1).says("fetches nccl for CUDA 13.0");
    scratch.install(&prefix).args(["--require", "cudnn"]).succeeds();
    assert_builds(&scratch, &prefix);
}

#[test]
fn fedora_with_headers_in_either_place_and_no_stubs() {
    for include in ["include", "include/cuda"] {
        let scratch = Scratch::new();
        let prefix = scratch.plain_prefix("prefix");
        let usr = scratch.sysroot().join("usr");
        for (from, to) in [
            ("bin", "bin"),
            ("nvvm/bin", "bin"),
            ("nvvm/libdevice", "share/cuda"),
            ("include", include),
            ("lib", "lib64"),
        ] {
            place(&wheel("cu13").join(from), &usr.join(to), all);
        }
        files::write(usr.join("include/stdio.h"), "#error the system's folder must not be exposed\n");
        scratch.install(&prefix).succeeds().prints("(distribution)").omits("warning");
        assert_builds(&scratch, &prefix);
        scratch.activated(&prefix, "cc driver.c $(pkgconf --cflags --libs cuda)").succeeds();
    }
}

/// WSL's driver is in a folder of its own and has no development link, so programs link to the stub.
#[test]
fn wsl() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("prefix");
    runfile(scratch.sysroot().join("usr/local/cuda"), all);
    let driver =
        files::write(scratch.sysroot().join("usr/lib/wsl/lib/libcuda.so.1"), binaries::library("libcuda.so.1", &[]));
    scratch.install(&prefix).succeeds();
    scratch.copy_consumers();
    let script = "cc driver.c $(pkgconf --cflags --libs cuda); LD_LIBRARY_PATH=$1 ldd a.out";
    scratch
        .activated(&prefix, script)
        .arg(driver.parent().unwrap())
        .succeeds()
        .prints(format!("libcuda.so.1 => {driver}"));
}
