//! The status, stdout and stderr of typical commands.

use crate::support::made_up::{self, AddOn, MockDriver, Part, Toolkit};
use crate::support::{Scratch, files};

#[test]
fn install_and_uninstall() {
    let scratch = Scratch::new();
    let (conda, venv) = (scratch.made_up_conda("conda"), scratch.made_up_venv("venv"));
    scratch.assert_snapshot("install-conda", scratch.install(&conda).succeeds());
    scratch.assert_snapshot("install-venv", scratch.install(&venv).succeeds());
    scratch.assert_snapshot("install-again", scratch.install(&venv).succeeds());
    scratch.assert_snapshot("uninstall", scratch.shim_in(&venv, "uninstall").succeeds());
}

#[test]
fn install_with_warnings() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("venv");
    Toolkit::new("12.4").wheels(&prefix);
    AddOn::cudnn("9.1.7").for_cuda(13).wheel(&prefix);
    Toolkit::new("13.0").system(&scratch.sysroot());
    files::write(prefix.join("lib/pkgconfig/cudart.pc"), "# a package's\n");
    scratch.assert_snapshot("install-warnings", scratch.install(&prefix).succeeds());
}

#[test]
fn list() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("venv");
    Toolkit::new("12.4").wheels(&prefix);
    AddOn::cudnn("9.1.7").for_cuda(12).wheel(&prefix);
    for release in ["12.6", "13.0"] {
        Toolkit::new(release).system(&scratch.sysroot());
    }
    scratch.assert_snapshot("list", scratch.shim_in(&prefix, "list").succeeds());
    scratch.assert_snapshot("list-json", scratch.shim_in(&prefix, "list").arg("--json").succeeds());
}

#[test]
fn doctor() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("conda");
    made_up::write_limits(&prefix.join(made_up::TARGET).join("include/crt/host_config.h"), 99, 99);
    scratch.install(&prefix).succeeds();
    MockDriver::new(12040, &[86]).system(&scratch);
    let activated = scratch.activated(&prefix, "cuda-shim doctor").succeeds();
    scratch.assert_snapshot("doctor-healthy", activated.titled("cuda-shim doctor"));

    MockDriver::new(11080, &[86]).system(&scratch);
    files::remove(prefix.join("nvvm/libdevice"));
    scratch.assert_snapshot("doctor-findings", scratch.shim_in(&prefix, "doctor").exits(1));
}

#[test]
fn nothing_to_work_with() {
    let scratch = Scratch::new();
    scratch.assert_snapshot("error-no-prefix", scratch.shim(["install"]).exits(2));
    scratch.assert_snapshot("error-no-cuda-in-conda", scratch.install(&scratch.conda_prefix("conda")).exits(1));
    scratch.assert_snapshot("error-no-cuda-in-venv", scratch.install(&scratch.venv("venv")).exits(1));
}

#[test]
fn requests_that_cannot_be_met() {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("conda");
    Toolkit::new("12.4").without(Part::Cublas).conda(&prefix);
    let install = |flag: &str, value: &str| scratch.install(&prefix).args([flag, value]);
    scratch.assert_snapshot("error-unmet-version", install("--cuda", "13").exits(1));
    scratch.assert_snapshot("error-missing-components", install("--require", "cublas,cudnn").exits(1));
    scratch.assert_snapshot("error-misspelled-component", install("--require", "cubals").exits(2));
    scratch.assert_snapshot("error-architecture", install("--arch", "120").exits(1));
}

#[test]
fn pytorch_of_another_major() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("venv");
    made_up::torch(&prefix, Some("12.8"));
    Toolkit::new("13.0").system(&scratch.sysroot());
    scratch.assert_snapshot("error-pytorch-major", scratch.install(&prefix).exits(1));
}

#[test]
fn damaged_files() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("conda");
    scratch.install(&prefix).succeeds();
    files::write(prefix.manifest(), "format = 1\n");
    scratch.assert_snapshot("error-manifest", scratch.install(&prefix).exits(1));
    files::write(scratch.work().join("cuda-shim.toml"), "cuda = '12'\ncudnnn = '9'\n");
    scratch.assert_snapshot("error-config", scratch.install(&prefix).exits(2));
}
