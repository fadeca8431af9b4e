//! Choices that depend on what surrounds the prefix: other environments, earlier installs and the caller's shell.

use crate::support::made_up::{AddOn, Toolkit};
use crate::support::root::{assert_comes_from, assert_toolkit_is};
use crate::support::{Scratch, files};

#[test]
fn a_toolkit_brings_its_add_ons_however_it_is_reached() {
    let scratch = Scratch::new();
    let (conda, venv) = (scratch.made_up_conda("conda"), scratch.made_up_venv("venv"));
    let prefix = scratch.plain_prefix("prefix");
    scratch.install(&prefix).on_path(conda.join("bin")).succeeds();
    assert_comes_from(&prefix, "include/cudnn.h", &conda);
    scratch.install(&prefix).env("CUDA_HOME", venv.site_packages().join("nvidia/cu13")).succeeds();
    assert_comes_from(&prefix, "include/cudnn.h", &venv);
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
    later("run").args(["--", "true"]).exits(1).says(format!("{installed}/bin/nvcc, is gone")).says("cuda-shim install");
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
    assert_toolkit_is(&venv, &base);
}
