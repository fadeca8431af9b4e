//! `all`, `all-major` and lists.

use super::{arch, prefix_with, printed};
use crate::support::made_up::{Part, Toolkit};
use crate::support::{Scratch, files};

#[test]
fn a_release_newer_than_the_table_is_asked() {
    let scratch = Scratch::new();
    let prefix = prefix_with(&scratch, "15.1");
    let banner = "Cuda compilation tools, release 15.1, V15.1.99";
    let script =
        format!("#!/bin/sh\n[ \"$1\" = --list-gpu-code ] && echo sm_89 sm_150 sm_142 sm_140 || echo '{banner}'\n");
    files::executable(prefix.join("bin/nvcc"), script);
    assert_eq!(printed(arch(&scratch, &prefix, "all", "cmake")), "89-real;140-real;142-real;150");
    assert_eq!(printed(arch(&scratch, &prefix, "all-major", "torch")), "8.9;14.0;15.0+PTX");
    assert_eq!(printed(arch(&scratch, &prefix, "sm_150a", "cmake")), "150a-real");
    arch(&scratch, &prefix, "80", "cmake").exits(1).says("CUDA 15.1 cannot build for sm_80");
}

#[test]
fn without_nvcc_an_unknown_release_takes_lists_only() {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    Toolkit::new("15.1").without(Part::Nvcc).conda(&prefix);
    arch(&scratch, &prefix, "all", "cmake").exits(1).says("no nvcc to ask");
    assert_eq!(printed(arch(&scratch, &prefix, "90,150", "cmake")), "90;150");
}

#[test]
fn an_architecture_that_the_toolkit_lacks_names_the_releases_that_have_it() {
    let scratch = Scratch::new();
    for (release, spec, message) in [
        ("13.0", "80,70", "sm_70; CUDA 9.0 to 12.x can"),
        ("12.4", "sm_120", "sm_120; CUDA 12.8 and later can"),
        ("11.8", "9.0a", "sm_90a; CUDA 12.0 and later can"),
        ("12.8", "100f", "sm_100f; CUDA 12.9 and later can"),
        ("12.9", "80a", "8.0 has no `a` variant"),
        ("12.6", "85", "no release from 10.0"),
        ("13.1", "100,100f", "both sm_100 and sm_100f"),
    ] {
        let outcome = arch(&scratch, &prefix_with(&scratch, release), spec, "cmake").exits(1);
        assert_eq!(outcome.says(message).stdout, "");
    }
}

#[test]
fn a_misspelled_spec_is_a_wrong_flag() {
    let scratch = Scratch::new();
    let prefix = prefix_with(&scratch, "12.4");
    arch(&scratch, &prefix, "80,9O", "cmake").exits(2).says("`9O` is not a GPU architecture");
    scratch.install(&prefix).args(["--arch", "major"]).exits(2).says("all-major");
}

#[test]
fn install_records_the_choice_and_activation_exports_it() {
    let scratch = Scratch::new();
    let prefix = prefix_with(&scratch, "12.4");
    let exported = || printed(scratch.activated(&prefix, r#"echo "${CUDAARCHS-unset} ${TORCH_CUDA_ARCH_LIST-unset}""#));
    scratch.install(&prefix).succeeds();
    assert_eq!(exported(), "unset unset");

    scratch.install(&prefix).args(["--arch", "8.0;9.0a+PTX"]).succeeds();
    assert_eq!(exported(), "80-real;90a 8.0;9.0a+PTX");

    scratch.install(&prefix).args(["--arch", "120"]).exits(1).says("CUDA 12.8 and later can");
    assert_eq!(exported(), "80-real;90a 8.0;9.0a+PTX");
}
