//! Which prefixes get the Python hook, and where.

use crate::support::doctor::Report;
use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Prefix, Scratch, files};

fn has_hook(prefix: &Prefix) -> bool {
    let found = ["cuda-shim.pth", "_cuda_shim_hook"].map(|name| prefix.site_packages().join(name).exists());
    assert_eq!(found[0], found[1]);
    found[0]
}

#[test]
fn no_python_hook_lasts_through_refreshes_until_a_reset() {
    let scratch = Scratch::new();
    let venv = scratch.made_up_venv("env");
    scratch.install(&venv).succeeds().says("needs no activation");
    assert!(has_hook(&venv));
    scratch.install(&venv).arg("--no-python-hook").succeeds().omits("needs no activation");
    assert!(!has_hook(&venv));
    assert!(files::read(venv.manifest()).contains("\nno-python-hook = true\n"));

    AddOn::nccl("2.21.5").for_cuda(13).wheel(&venv);

    scratch.activated(&venv, r#"test -f "$CUDA_HOME/include/nccl.h""#).succeeds();
    scratch.install(&venv).args(["--require", "nccl"]).succeeds();
    files::remove(venv.site_packages().join("nvidia"));
    scratch.activated(&venv, "true").succeeds().says("CUDA is not set up");
    Toolkit::new("13.0").wheels(&venv);
    AddOn::nccl("2.21.5").for_cuda(13).wheel(&venv);
    scratch.activated(&venv, r#"test -f "$CUDA_HOME/include/cuda.h""#).succeeds();
    assert!(!has_hook(&venv));

    scratch.install(&venv).arg("--reset").succeeds();
    assert!(has_hook(&venv));
}

#[test]
fn the_config_file_can_decline_it_at_the_next_install() {
    let scratch = Scratch::new();
    let venv = scratch.made_up_venv("env");
    scratch.install(&venv).succeeds();
    files::write(scratch.work().join("cuda-shim.toml"), "no-python-hook = true\n");
    AddOn::nccl("2.21.5").for_cuda(13).wheel(&venv);
    scratch.shim_in(&venv, "env").succeeds();
    assert!(has_hook(&venv));
    scratch.install(&venv).succeeds();
    assert!(!has_hook(&venv));
}

#[test]
fn it_moves_when_conda_changes_the_python() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    let [new, old] = ["3.13", "3.11"].map(|version| prefix.join(format!("lib/python{version}")));
    files::folder(new.join("site-packages"));
    files::write(new.join("os.py"), "");
    scratch.install(&prefix).succeeds();
    assert!(new.join("site-packages/cuda-shim.pth").is_file());

    files::remove(new.join("os.py"));
    files::folder(old.join("site-packages"));
    files::write(old.join("os.py"), "");
    files::write(prefix.join("conda-meta/python-3.11.0-h0_0.json"), "{}");
    scratch.activated(&prefix, "true").succeeds();
    assert!(old.join("site-packages/cuda-shim.pth").is_file());
    assert_eq!(files::children(new.join("site-packages")), [""; 0]);
}

#[test]
fn a_folder_that_no_known_python_reads_gets_none() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("plain");
    Toolkit::new("13.0").wheels(&prefix);
    scratch.install(&prefix).succeeds();
    assert!(!has_hook(&prefix));
}

#[test]
fn a_uv_project_that_needs_no_activation_is_not_warned_of_it() {
    let scratch = Scratch::new();
    let venv = scratch.made_up_venv("home/work/.venv");
    files::write(venv.join("pyvenv.cfg"), "uv = 0.12.0\n");
    scratch.shim(["install"]).succeeds().says("needs no activation");
    let doctor = || scratch.shim(["doctor", "--json"]);
    Report::of(doctor()).lacks("not-activated");
    // As under `uv run`.
    Report::of(doctor().env("VIRTUAL_ENV", venv.as_str())).lacks("not-activated");
    scratch.shim(["install", "--no-python-hook"]).succeeds();
    Report::of(doctor()).finds("warning", "not-activated");
}
