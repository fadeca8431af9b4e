//! `native`, with mock drivers.

use super::{arch, prefix_with, printed};
use crate::support::made_up::{AddOn, MockDriver};
use crate::support::{Scratch, files};

#[test]
fn each_gpu_gets_the_best_code_that_the_toolkit_has_for_it() {
    for (release, gpus, expected, note) in [
        ("12.4", &[90, 86, 90][..], "86-real;90-real", "found Mock GPU 86"),
        ("11.7", &[89], "87", "newer than CUDA 11.7"),
        ("12.4", &[120], "90-virtual", "gets PTX for 9.0"),
        ("13.0", &[61, 90], "90-real", "cannot build for Mock GPU 61"),
    ] {
        let scratch = Scratch::new();
        MockDriver::new(13000, gpus).system(&scratch);
        let outcome = scratch.shim_in(&prefix_with(&scratch, release), "arch").succeeds();
        assert_eq!(outcome.says(note).stdout.trim_end(), expected);
    }
}

#[test]
fn a_gpu_that_the_toolkit_has_dropped_is_an_error() {
    let scratch = Scratch::new();
    MockDriver::new(13000, &[70]).system(&scratch);
    arch(&scratch, &prefix_with(&scratch, "13.0"), "native", "cmake").exits(1).says("CUDA 9.0 to 12.x can");
}

#[test]
fn no_gpu_suggests_all_major() {
    let scratch = Scratch::new();
    let prefix = prefix_with(&scratch, "12.4");
    arch(&scratch, &prefix, "native", "cmake").exits(1).says("no GPU").says("all-major");
    MockDriver::new(12040, &[]).system(&scratch);
    arch(&scratch, &prefix, "native", "cmake").exits(1).says("no GPU").says("all-major");
}

#[test]
fn either_of_the_drivers_libraries_is_enough() {
    for absent in ["libnvidia-ml.so.1", "libcuda.so.1"] {
        let scratch = Scratch::new();
        files::remove(MockDriver::new(12040, &[86]).system(&scratch).join(absent));
        assert_eq!(printed(arch(&scratch, &prefix_with(&scratch, "12.4"), "native", "torch")), "8.6");
    }
}

#[test]
fn only_visible_gpus_count() {
    let scratch = Scratch::new();
    MockDriver::new(12040, &[75, 90]).system(&scratch);
    let run = arch(&scratch, &prefix_with(&scratch, "12.4"), "native", "cmake").env("CUDA_VISIBLE_DEVICES", "1");
    assert_eq!(printed(run), "90-real");
}

#[test]
fn a_crashing_driver_stops_only_what_needs_it() {
    let scratch = Scratch::new();
    MockDriver::new(12040, &[86]).nvml_init("abort()").system(&scratch);
    let prefix = prefix_with(&scratch, "12.4");
    arch(&scratch, &prefix, "native", "cmake").exits(1).says("crashed").says("all-major");
    scratch.install(&prefix).args(["--arch", "native"]).exits(1).says("crashed");
    scratch.install(&prefix).args(["--arch", "all-major"]).succeeds();
}

#[test]
fn a_recorded_native_choice_outlives_the_gpu() {
    let scratch = Scratch::new();
    let driver = MockDriver::new(12040, &[86]).system(&scratch);
    let prefix = prefix_with(&scratch, "12.4");
    scratch.install(&prefix).args(["--arch", "native"]).succeeds();

    // As on a cluster's login node, where a package is added and activation refreshes the files.
    files::remove(driver);
    AddOn::nccl("2.21.5").for_cuda(12).conda(&prefix);
    let script = r#"echo "$CUDAARCHS"; test -n "$NCCL_ROOT""#;
    assert_eq!(printed(scratch.activated(&prefix, script)), "86-real");
}
