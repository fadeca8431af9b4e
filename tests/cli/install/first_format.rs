//! Prefixes as released versions left them, cut down to one entry of each kind. The fixtures never change.

use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Prefix, Scratch, files, source};

fn old_prefix(scratch: &Scratch) -> Prefix {
    let prefix = Prefix::at(scratch.path("env"));
    scratch.command("cp").args(["-a", source("data/fixtures/format-1/prefix").as_str(), prefix.as_str()]).succeeds();
    prefix
}

#[test]
fn it_can_be_uninstalled() {
    let scratch = Scratch::new();
    let prefix = old_prefix(&scratch);
    scratch.shim_in(&prefix, "uninstall").succeeds();
    let left = ["bin", "bin/activate", "lib", "lib/pkgconfig", "lib/pkgconfig/cuda.pc"].map(|path| prefix.join(path));
    assert_eq!(files::descendants(&prefix), left);
    assert_eq!([&left[1], &left[4]].map(files::read), ["# a venv's\n", "# a package\n"]);
}

#[test]
fn a_plain_install_repeats_its_request() {
    let scratch = Scratch::new();
    let prefix = old_prefix(&scratch);
    for release in ["13.1", "14.0"] {
        Toolkit::new(release).system(&scratch.sysroot());
    }
    AddOn::cudnn("9.1.7").system(&scratch.sysroot());
    files::write(prefix.join("vendor/mine/include/mine.h"), "");
    scratch.install(&prefix).succeeds();
    assert_eq!(scratch.activated_pc_field(&prefix, "cudnn", "Version"), "9.1.7");
    assert!(prefix.root().join("include/mine.h").exists() && prefix.join("lib/pkgconfig/mine.pc").exists());
    let script = r#"nvcc; echo "[$CUDAARCHS] [${LD_LIBRARY_PATH-}]""#;
    scratch.activated(&prefix, script).succeeds().prints("release 13.1").prints("[80;90a] []");
}

#[test]
fn one_with_a_compiler_folder_keeps_its_choices_and_its_compiler() {
    let scratch = Scratch::new();
    let (fixture, prefix) = (source("data/fixtures/format-1-with-compiler"), Prefix::at(scratch.path("env")));
    scratch.command("cp").args(["-a", fixture.join("prefix").as_str(), prefix.as_str()]).succeeds();
    files::write(scratch.work().join("cuda-shim.toml"), files::read(fixture.join("cuda-shim.toml")));
    Toolkit::new("12.8").wheels(&prefix);
    Toolkit::new("12.8").conda(&scratch.conda_prefix("env/lib/cuda-shim/compiler"));
    Toolkit::new("13.0").system(&scratch.sysroot());

    scratch.shim_in(&prefix, "fix").succeeds().says("No package is missing");
    scratch.activated(&prefix, r#"nvcc; echo "[$CUDAARCHS]""#).succeeds().prints("release 12.8").prints("[80]");
    assert!(!prefix.site_packages().join("cuda-shim.pth").exists());
    scratch.shim_in(&prefix, "uninstall").succeeds();
    assert!(!prefix.join("lib/cuda-shim").exists());
    assert_eq!(files::read(prefix.join("bin/activate")), "# a venv's\n");
}
