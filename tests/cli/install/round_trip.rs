//! Installing twice, installing anew, and going back.

use std::os::unix::fs::PermissionsExt;

use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Scratch, Snapshot, files};

#[test]
fn the_promised_files_are_written() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    scratch.install(&prefix).succeeds();
    let pc_files = ["cuda", "cudart", "cudart_static", "cublas", "nvrtc", "curand", "cudnn", "cuDNN", "nccl"];
    let packages = [
        "CUDAToolkit/CUDAToolkitConfig",
        "CUDAToolkit/CUDAToolkitConfigVersion",
        "cudnn/cudnn-config",
        "cudnn/cudnn-config-version",
        "nccl/nccl-config",
        "nccl/nccl-config-version",
    ];
    let mut promised = vec![prefix.manifest()];
    for lib in [prefix.join("lib"), prefix.root().join("lib64")] {
        promised.extend(pc_files.map(|name| lib.join(format!("pkgconfig/{name}.pc"))));
        promised.extend(packages.map(|name| lib.join(format!("cmake/{name}.cmake"))));
    }
    promised.extend(
        ["FindCUDNN", "FindNCCL", "toolchain"].map(|name| prefix.join(format!("lib/cuda-shim/cmake/{name}.cmake"))),
    );
    for file in promised {
        assert!(file.is_file(), "{file} is missing");
    }
    assert!(!prefix.root().is_symlink(), "CMake would cache the link's target");
}

#[test]
fn a_new_install_leaves_of_the_old_one_only_what_programs_load() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.6").wheels(&prefix);
    scratch.install(&prefix).succeeds();
    let direct = Snapshot::of(&prefix);

    let other = Toolkit::new("13.0").nvidia(scratch.path("other"));
    let cudnn = AddOn::cudnn("9.1.0").tarball(scratch.path("cudnn"));
    scratch.install(&prefix).args(["--cuda", other.as_str(), "--cudnn", cudnn.as_str()]).succeeds();
    assert!(prefix.join("bin/nvcc").exists() && prefix.join("lib/pkgconfig/cudnn.pc").exists());

    scratch.install(&prefix).arg("--reset").succeeds();
    let mut left = direct.changes();
    assert!(left.iter().any(|change| change.ends_with("toolkit/lib64/libcudart.so.13")), "{left:#?}");
    left.retain(|change| !(change.starts_with("added lib/cuda-shim/toolkit/") && change.contains(".so.")));
    assert_eq!(left, ["changed lib/cuda-shim/manifest.toml"]);

    [other, cudnn].into_iter().for_each(files::remove);
    scratch.install(&prefix).succeeds();
    direct.assert_restored();
}

#[test]
fn a_deleted_file_comes_back() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    scratch.install(&prefix).succeeds();
    let installed = Snapshot::of(&prefix);
    for path in
        [prefix.join("lib/pkgconfig"), prefix.join("bin/nvcc"), prefix.root().join("lib64/libcudart.so"), prefix.root()]
    {
        files::remove(path);
        scratch.install(&prefix).succeeds();
        installed.assert_restored();
    }
}

#[test]
fn a_dry_run_names_the_files_and_writes_none() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    let everything = Snapshot::of(scratch.path(""));
    scratch.install(&prefix).arg("--dry-run").succeeds().tells("lib/pkgconfig/cudart.pc").tells("bin/nvcc");
    scratch.install(&prefix).args(["--dry-run", "--require", "nccl"]).exits(1);
    everything.assert_untouched();
}

#[test]
fn uninstall_needs_no_cuda_and_no_earlier_install() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("env");
    let toolkit = Toolkit::new("12.4").system(&scratch.sysroot());
    let empty = Snapshot::of(&prefix);
    scratch.install(&prefix).succeeds();
    files::remove(toolkit);
    for _ in 0..2 {
        scratch.shim_in(&prefix, "uninstall").succeeds();
        empty.assert_restored();
    }
}

#[test]
fn the_chosen_install_is_never_changed() {
    let scratch = Scratch::new();
    let toolkit = Toolkit::new("12.4").system(&scratch.sysroot());
    let system = Snapshot::of(scratch.sysroot());
    let prefix = scratch.plain_prefix("env");
    scratch.install(&prefix).succeeds();
    scratch.shim_in(&prefix, "uninstall").succeeds();
    system.assert_untouched();

    // As a prefix it gains files, and `lib64` is a link that must not be followed on the way back.
    scratch.install(&toolkit).succeeds();
    assert!(system.changes().iter().all(|change| change.starts_with("added")), "{:?}", system.changes());
    scratch.shim_in(&toolkit, "uninstall").succeeds();
    system.assert_untouched();
}

#[test]
fn generated_files_follow_the_umask() {
    for (umask, allowed) in [("002", 0o775), ("022", 0o755), ("077", 0o700)] {
        let scratch = Scratch::new();
        let prefix = scratch.made_up_venv("env");
        let original = Snapshot::of(&prefix);
        scratch.bash(r#"umask "$1"; cuda-shim install --prefix "$2""#).args([umask, prefix.as_str()]).succeeds();
        let changes = original.changes();
        let added = changes.iter().filter_map(|change| change.strip_prefix("added ")).map(|path| prefix.join(path));
        for path in added.filter(|path| !path.is_symlink()) {
            let mode = path.metadata().unwrap().permissions().mode() & 0o7777;
            let runs = path.is_dir() || mode & 0o100 != 0;
            assert_eq!(mode, if runs { allowed } else { allowed & 0o666 }, "{path} under umask {umask}");
        }
        assert!(prefix.manifest().exists());
        scratch.shim_in(&prefix, "uninstall").succeeds();
        original.assert_restored();
    }
}
