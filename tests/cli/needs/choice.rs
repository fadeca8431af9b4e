//! A package that is built for one major counts in the choice of toolkit, where no PyTorch does.

use super::{Wheel, doctor, torch_venv, unknown_package};
use crate::support::made_up::{Part, Toolkit, torch};
use crate::support::{Prefix, Scratch};

fn chosen_major(scratch: &Scratch, prefix: &Prefix) -> String {
    let report = doctor(scratch, prefix);
    let version = report.json["toolkit"]["version"].as_str().unwrap_or_else(|| panic!("{}", report.outcome));
    version.split('.').next().unwrap().to_owned()
}

fn machine_with(releases: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    for release in releases {
        Toolkit::new(release).system(&scratch.sysroot());
    }
    scratch
}

#[test]
fn a_name_a_version_a_requirement_a_soname_or_the_catalog_tells_the_major() {
    let scratch = machine_with(&["12.4", "13.0"]);
    let packages = [
        Wheel::new("cupy-cuda12x", "13.6.0"),
        Wheel::new("kernels", "0.3+cu124"),
        Wheel::new("kernels", "0.3").requiring("nvidia-cublas-cu12>=12.1"),
        unknown_package(&["libcufft.so.11"]),
        Wheel::new("ctranslate2", "4.6.0"),
    ];
    for (index, package) in packages.iter().enumerate() {
        let prefix = scratch.venv(&format!("env{index}"));
        package.install(&prefix);
        assert_eq!(chosen_major(&scratch, &prefix), "12", "package {index}");
    }
}

#[test]
fn what_fits_any_major_has_no_say() {
    let scratch = machine_with(&["12.4", "13.0"]);
    let prefix = scratch.venv("env");
    Wheel::new("xgboost", "3.0.0").requiring("nvidia-nccl-cu12").install(&prefix);
    Wheel::new("maybe", "1.0").requiring("nvidia-cublas-cu12; extra == 'cuda'").install(&prefix);
    unknown_package(&["libcurand.so.10"]).install(&prefix);
    Wheel::new("quantizer", "1.0")
        .library("quantizer/libq_cuda118.so", &["libcudart.so.11.0"])
        .library("quantizer/libq_cuda124.so", &["libcudart.so.12"])
        .install(&prefix);
    assert_eq!(chosen_major(&scratch, &prefix), "13");
    doctor(&scratch, &prefix).lacks("missing-library");
}

#[test]
fn pytorch_a_request_and_the_prefixs_own_toolkit_come_first() {
    let scratch = machine_with(&["12.4", "13.0"]);
    let cupy = Wheel::new("cupy-cuda12x", "13.6.0");

    let with_torch = scratch.venv("with-torch");
    torch(&with_torch, Some("13.0"));
    cupy.install(&with_torch);
    assert_eq!(chosen_major(&scratch, &with_torch), "13");

    let with_toolkit = scratch.made_up_venv("with-toolkit");
    cupy.install(&with_toolkit);
    Toolkit::new("12.4").wheels(&with_toolkit);
    assert_eq!(chosen_major(&scratch, &with_toolkit), "13");

    let bare = scratch.venv("bare");
    cupy.install(&bare);
    scratch.install(&bare).args(["--cuda", "13"]).succeeds().prints("13.0.99");
}

#[test]
fn with_only_another_major_the_package_is_named_and_its_own_is_installed() {
    let scratch = machine_with(&["13.0"]);
    let prefix = scratch.venv("env");
    Wheel::new("cupy-cuda12x", "13.6.0").install(&prefix);
    scratch.install(&prefix).exits(1).says("cupy-cuda12x is built for CUDA 12, and no toolkit has that major");
    let plan = scratch.shim_in(&prefix, "fix").arg("--dry-run").succeeds();
    plan.prints("nvidia-cusolver-cu12").prints("for CUDA 12.9").omits("==13");
}

#[test]
fn a_recorded_toolkit_stays_while_there_is_none_of_the_packages_major() {
    let scratch = machine_with(&["13.0"]);
    let prefix = scratch.venv("env");
    scratch.install(&prefix).succeeds();
    Wheel::new("ctranslate2", "4.6.0").install(&prefix);
    assert_eq!(chosen_major(&scratch, &prefix), "13");
}

#[test]
fn the_wheels_of_a_second_major_stop_nothing_and_stay_out_of_the_root() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "12.4");
    Toolkit::new("13.0").without(Part::Nvcc).without(Part::Crt).wheels(&prefix);
    torch(&prefix, Some("13.0"));
    scratch.shim_in(&prefix, "run").args(["--", "true"]).succeeds().says("crt/host_config.h");
    scratch.install(&prefix).succeeds();
    assert!(prefix.root().join("lib64/libcublas.so.13").exists());
    assert!(!prefix.root().join("lib64/libcublas.so.12").exists());
}
