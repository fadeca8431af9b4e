//! What flags ask for.

use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Scratch, Snapshot, files};

#[test]
fn flags_add_to_the_record_until_a_reset() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    for release in ["12.4", "13.0"] {
        Toolkit::new(release).system(&scratch.sysroot());
    }
    AddOn::cudnn("9.1.0").for_cuda(12).wheel(&prefix);
    scratch.install(&prefix).args(["--cuda", "12", "--arch", "80", "--require", "cublas"]).succeeds();
    scratch.install(&prefix).args(["--require", "cudnn"]).succeeds().prints("12.4.99");
    scratch.activated(&prefix, r#"echo "[$CUDAARCHS]""#).succeeds().prints("[80]");
    let manifest = files::read(prefix.manifest());
    assert!(manifest.contains(r#"require = ["cublas", "cudnn"]"#), "{manifest}");

    scratch.install(&prefix).arg("--no-python-hook").succeeds();
    for command in [["install", "--arch", "90"], ["fix", "--arch", "86"]] {
        scratch.shim_in(&prefix, command[0]).args(&command[1..]).succeeds().prints("12.4.99");
        scratch.activated(&prefix, r#"echo "[$CUDAARCHS]""#).succeeds().prints(format!("[{}]", command[2]));
        assert!(!prefix.site_packages().join("cuda-shim.pth").exists());
    }
    scratch.install(&prefix).succeeds().prints("12.4.99");
    scratch.install(&prefix).arg("--reset").succeeds().prints("13.0.99");
    assert!(prefix.site_packages().join("cuda-shim.pth").exists());
}

#[test]
fn a_key_that_is_taken_out_of_the_config_file_stops_counting() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    for release in ["12.4", "13.0"] {
        Toolkit::new(release).system(&scratch.sysroot());
    }
    let config = files::write(scratch.work().join("cuda-shim.toml"), "cuda = '12'\narch = '80'\n");
    scratch.install(&prefix).args(["--require", "cublas"]).succeeds().prints("12.4.99");
    files::write(&config, "cuda = '12'\n");
    scratch.install(&prefix).args(["--require", "nvrtc"]).succeeds().prints("12.4.99");
    scratch.activated(&prefix, r#"echo "[${CUDAARCHS-}]""#).succeeds().prints("[]");
    files::remove(config);
    scratch.install(&prefix).succeeds().prints("13.0.99");
}

#[test]
fn a_version_can_be_written_as_pip_shows_it() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.4").wheels(&prefix);
    AddOn::cudnn("9.1.7.40").for_cuda(12).wheel(&prefix);
    scratch.shim_in(&prefix, "list").args(["--cuda", "~=12.2", "--cudnn", "9.1.7.40"]).succeeds();
    scratch.shim_in(&prefix, "list").args(["--cuda", "~=12.6"]).exits(1);
}

#[test]
fn a_tilde_that_the_shell_left_is_the_home_folder() {
    let scratch = Scratch::new();
    let toolkit = Toolkit::new("12.4").nvidia(scratch.home().join("cuda"));
    let work = Snapshot::of(scratch.work());
    scratch.shim(["install", "--prefix=~/env", "--cuda=~/cuda"]).succeeds().prints(toolkit);
    assert!(scratch.home().join("env/lib/cuda-shim/manifest.toml").exists());
    scratch.shim(["install", "--prefix=~someone/env"]).exits(2).says("write the full path");
    scratch.shim(["uninstall", "--prefix=~/env"]).succeeds().says("Uninstalled");
    work.assert_untouched();
}

#[test]
fn nvidias_release_number_counts_where_a_record_states_it() {
    let scratch = Scratch::new();
    let (venv, conda) = (scratch.made_up_venv("venv"), scratch.made_up_conda("conda"));
    let list = |prefix, version| scratch.shim_in(prefix, "list").args(["--cuda", version]);
    list(&venv, "13.0.2")
        .exits(1)
        .says("no record says which of NVIDIA's updates")
        .says("--cuda 13.0, or --cuda 13.0.99");
    for version in ["13.0", "13.0.99"] {
        list(&venv, version).succeeds();
    }

    files::write(venv.site_packages().join("cuda_toolkit-13.0.2.dist-info/METADATA"), "");
    for version in ["13.0.2", "<=13.0.2", "13.0.99"] {
        list(&venv, version).succeeds();
    }
    list(&venv, ">=13.0.3").exits(1).says("found 13.0.2 in");

    files::write(conda.join("conda-meta/cuda-toolkit-12.4.1-h0_0.json"), "{}");
    list(&conda, "12.4.1").succeeds();
    let system = Toolkit::new("12.6").system(&scratch.sysroot());
    files::write(system.join("version.json"), r#"{"cuda": {"name": "CUDA SDK", "version": "12.6.3"}}"#);
    list(&venv, "12.6.3").succeeds().prints(system);
}
