//! Choices that depend on what surrounds the prefix: other environments, earlier installs and the caller's shell.

use super::{assert_comes_from, assert_toolkit_is};
use crate::support::made_up::{AddOn, Part, Toolkit};
use crate::support::{Scratch, Snapshot, files};

#[test]
fn a_toolkit_brings_its_add_ons_however_it_is_reached() {
    let scratch = Scratch::new();
    let (conda, venv) = (scratch.made_up_conda("conda"), scratch.made_up_venv("venv"));
    let prefix = scratch.plain_prefix("prefix");
    scratch.install(&prefix).on_path(conda.join("bin")).succeeds();
    assert_comes_from(&prefix, "include/cudnn.h", &*conda);
    scratch.install(&prefix).env("CUDA_HOME", venv.site_packages().join("nvidia/cu13")).succeeds();
    assert_comes_from(&prefix, "include/cudnn.h", &*venv);
}

#[test]
fn later_commands_agree_on_the_installed_toolkit_whatever_the_variables_say() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("prefix");
    let [installed, other] = ["13.0", "12.4"].map(|release| Toolkit::new(release).nvidia(scratch.path(release)));
    scratch.install(&prefix).env("CUDA_HOME", &installed).succeeds();

    let later = |command: &str| scratch.shim_in(&prefix, command).env("CUDA_HOME", &other);
    assert_eq!(later("list").arg("--json").succeeds().json()["toolkit"]["path"], installed.as_str());
    later("run").args(["--require", "nvcc", "--", "nvcc"]).succeeds().prints("release 13.0");
    later("run").args(["--cuda", "12", "--", "nvcc"]).succeeds().prints("release 12.4");

    files::remove(&installed);
    later("run").args(["--", "true"]).exits(1).says(format!("{installed}, is gone")).says("cuda-shim install");
}

#[test]
fn an_add_on_named_for_one_toolkit_does_not_follow_to_another() {
    let scratch = Scratch::new();
    let [outer, inner] = ["14.0", "12.4"].map(|release| Toolkit::new(release).nvidia(scratch.path(release)));
    let cudnn = AddOn::cudnn("10.0.1").tarball(scratch.path("cudnn"));
    let script = format!("cuda-shim run --cuda {outer} --cudnn {cudnn} -- cuda-shim list --json --cuda {inner}");
    let components = scratch.bash(&script).succeeds().json()["toolkit"]["components"].take();
    assert_eq!(components["cublas"]["version"], "12.4.99");
    assert_eq!(components.get("cudnn"), None);
}

#[test]
fn the_fix_for_an_unmet_version_installs_that_version() {
    let scratch = Scratch::new();
    let (conda, venv) = (scratch.made_up_conda("conda"), scratch.made_up_venv("venv"));
    scratch.install(&venv).args(["--cudnn", "8"]).exits(1).says("'nvidia-cudnn-cu13==8.*'");
    scratch.install(&conda).args(["--nccl", ">=2.25,<3"]).exits(1).says("'nccl>=2.25,<3' cuda-version=12.4");
    scratch.install(&conda).args(["--cuda", "<12"]).exits(1).says("cuda-toolkit-11-8");
    scratch.install(&scratch.conda_prefix("empty")).args(["--cuda", "<13"]).exits(1).says("cuda-version=12.9");
}

#[test]
fn another_release_that_activation_cannot_hide_is_named() {
    let scratch = Scratch::new();
    let (conda, venv) = (scratch.made_up_conda("conda"), scratch.made_up_venv("venv"));
    scratch
        .install(&venv)
        .env("CONDA_PREFIX", conda.as_str())
        .succeeds()
        .says("has nvcc 12.4")
        .says("conda deactivate");

    let local = scratch.plain_prefix("local");
    files::link(local.join("bin/nvcc"), conda.join("bin/nvcc"));
    scratch.install(&local).args(["--cuda", venv.as_str()]).succeeds().says("bin/nvcc is CUDA 12.4");
}

#[test]
fn a_venv_sees_the_wheels_that_it_shares_with_its_base() {
    let scratch = Scratch::new();
    let (base, venv) = (scratch.made_up_venv("base"), scratch.venv("venv"));
    for (shares, status) in [("false", 1), ("true", 0)] {
        files::write(
            venv.join("pyvenv.cfg"),
            format!("home = {}\ninclude-system-site-packages = {shares}\n", base.join("bin")),
        );
        scratch.install(&venv).exits(status);
    }
    assert_toolkit_is(&venv, &*base);
}

#[test]
fn a_system_toolkit_without_nvcc_yields_within_its_major() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("prefix");
    Toolkit::new("12.4").without(Part::Nvcc).system(&scratch.sysroot());
    files::link(scratch.sysroot().join("usr/local/cuda"), "cuda-12.4");
    let [complete, _] = ["12.8", "13.0"].map(|release| Toolkit::new(release).system(&scratch.sysroot()));
    scratch.install(&prefix).succeeds();
    assert_toolkit_is(&prefix, complete);
}

#[test]
fn files_that_outlived_their_manifest_are_owned_again() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("venv");
    let before = Snapshot::of(&*prefix);
    scratch.install(&prefix).succeeds();
    files::remove(prefix.join("lib/cuda-shim"));
    scratch.install(&prefix).succeeds().omits("left ");
    scratch.shim_in(&prefix, "uninstall").succeeds();
    // Nothing says any more who made the folders.
    for top in ["lib/cmake", "lib/pkgconfig"].map(|top| prefix.join(top)) {
        assert!(files::descendants(&top).iter().all(|path| path.is_dir()), "a file is left in {top}");
        files::remove(top);
    }
    before.assert_restored();
}

#[test]
fn an_nvcc_that_cannot_be_run_does_not_count() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("venv");
    scratch.command("chmod").arg("-x").arg(prefix.site_packages().join("nvidia/cu13/bin/nvcc")).succeeds();
    scratch.install(&prefix).succeeds().says("nvcc: it is not executable");
    scratch.install(&prefix).args(["--require", "nvcc"]).exits(1).says("lacks nvcc");
}

#[test]
fn the_fix_for_a_damaged_manifest_leaves_no_file_after_uninstall() {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    let [old, new] = ["12.4", "14.0"].map(|release| Toolkit::new(release).nvidia(scratch.path(release)));
    scratch.install(&prefix).env("CUDA_HOME", old).succeeds();
    files::write(prefix.manifest(), &files::read(prefix.manifest())[..300]);

    let refusal = scratch.install(&prefix).env("CUDA_HOME", &new).exits(1);
    let fix = refusal.stderr.lines().find_map(|line| line.strip_prefix("  fix: ")).unwrap();
    scratch.bash(fix).env("CUDA_HOME", &new).succeeds();
    assert_toolkit_is(&prefix, new);
    scratch.shim_in(&prefix, "uninstall").succeeds();
    let left: Vec<_> = files::descendants(&*prefix).into_iter().filter(|path| !path.is_dir()).collect();
    assert_eq!(left, [prefix.join("conda-meta/history")]);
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

#[test]
fn a_target_that_no_library_is_built_for_is_refused() {
    let scratch = Scratch::new();
    Toolkit::new("11.8").debian(&scratch.sysroot());
    let install = scratch.install(&scratch.plain_prefix("prefix")).args(["--target", "aarch64-linux-gnu"]);
    install.exits(1).says("no library for aarch64");
}

#[test]
fn activation_notices_an_add_on_that_the_system_gained() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("venv");
    Toolkit::new("12.4").system(&scratch.sysroot());
    let cache = files::write(scratch.sysroot().join("etc/ld.so.cache"), "");
    scratch.install(&prefix).succeeds();
    AddOn::cudnn("9.1.0").for_cuda(12).system(&scratch.sysroot());
    files::write(cache, "rewritten");
    scratch.activated(&prefix, "echo \"$CUDNN_ROOT\"").succeeds().prints(prefix.root().as_str());
}

#[test]
fn several_absent_parts_get_one_fix() {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    Toolkit::new("12.4").conda(&prefix);
    scratch.install(&prefix).args(["--require", "cudnn,nccl"]).exits(1).says("cudnn nccl cuda-version=12.4");

    AddOn::nccl("2.21.5").for_cuda(12).conda(&prefix);
    let outcome = scratch.install(&prefix).args(["--require", "cufft,cudnn,nccl"]).exits(1);
    outcome.says("lacks cufft, cudnn,").says("libcufft-dev cudnn cuda-version=12.4");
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
