//! What `doctor` says of a package's libraries.

use super::{Wheel, doctor, torch_venv, unknown_package};
use crate::support::doctor::Report;
use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Scratch, files};

#[test]
fn a_missing_library_is_named_with_its_package_and_gets_the_toolkits_release() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "12.4");
    unknown_package(&["libcudart.so.12", "libcuda.so.1", "libcufft.so.11"]).install(&prefix);
    let finding = doctor(&scratch, &prefix).finds("error", "missing-library");
    let finding = finding.names("some-solver 1.0 needs libcufft.so.11 of CUDA 12,").names("solver/_core.abi3.so");
    finding.suggests("nvidia-cufft-cu12").suggests("for CUDA 12.4");

    Wheel::new("nvidia-cufft-cu12", "11.2.1").library("nvidia/cufft/lib/libcufft.so.11", &[]).install(&prefix);
    doctor(&scratch, &prefix).lacks("missing-library");
}

#[test]
fn what_a_needed_library_needs_in_turn_is_needed_too() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "12.4");
    Wheel::new("nvidia-cusparse-cu12", "12.3.1")
        .library("nvidia/cusparse/lib/libcusparse.so.12", &["libnvJitLink.so.12"])
        .install(&prefix);
    unknown_package(&["libinner.so"]).library("solver/libinner.so", &["libcusparse.so.12"]).install(&prefix);
    doctor(&scratch, &prefix).finds("error", "missing-library").names("libcusparse.so.12 needs libnvJitLink.so.12");
}

#[test]
fn a_second_major_gets_its_own_wheels() {
    for (release, package, wheel) in [
        ("13.0", Wheel::new("ctranslate2", "4.6.0"), "nvidia-cublas-cu12"),
        ("12.4", unknown_package(&["libcufft.so.12"]), "nvidia-cufft nvidia-nvjitlink for CUDA 13"),
    ] {
        let scratch = Scratch::new();
        let prefix = torch_venv(&scratch, release);
        Wheel::new("torch", "2.9.0").requiring(&format!("cuda-toolkit=={release}.1")).install(&prefix);
        package.install(&prefix);
        let fix = doctor(&scratch, &prefix).finds("error", "missing-library").fix;
        assert!(fix.contains(&format!("fetches {wheel}")), "{fix}");
    }
}

#[test]
fn a_library_of_the_package_the_system_or_the_shell_is_not_missing() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "13.0");
    unknown_package(&["libcufft.so.11", "libcublas.so.12", "libcudnn.so.9"])
        .library("solver.libs/libcufft.so.11", &[])
        .install(&prefix);
    AddOn::cudnn("9.1.7").system(&scratch.sysroot());
    let other = Toolkit::new("12.4").nvidia(scratch.path("other"));
    doctor(&scratch, &prefix).finds("error", "missing-library").names("needs libcublas.so.12 of CUDA 12,");
    let with_path = scratch.shim_in(&prefix, "doctor").arg("--json").env("LD_LIBRARY_PATH", other.join("lib64"));
    Report::of(with_path).lacks("missing-library");
}

#[test]
fn an_add_on_that_only_a_plug_in_needs_is_optional() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "12.4");
    let runtime = || {
        Wheel::new("runtime", "1.0")
            .library("runtime/libprovider_cuda.so", &["libcudart.so.12", "libcudnn.so.9"])
            .library("runtime/libprovider_trt.so", &["libnvinfer.so.10", "libcudnn.so.9", "libnppc.so.12"])
    };
    runtime().install(&prefix);
    let report = doctor(&scratch, &prefix);
    report.finds("note", "optional-library").names("libnvinfer.so.10, libnppc.so.12");
    report.finds("error", "missing-library").names("needs libcudnn.so.9 of").suggests("nvidia-cudnn-cu12==9.*");

    AddOn::cudnn("9.1.7").for_cuda(12).wheel(&prefix);
    doctor(&scratch, &prefix).lacks("missing-library");

    runtime().library("runtime/libmulti.so", &["libnccl.so.2"]).requiring("nvidia-nccl-cu12").install(&prefix);
    doctor(&scratch, &prefix).finds("error", "missing-library").names("libnccl.so.2");
}

#[test]
fn of_several_builds_only_the_one_for_the_major_in_use_counts() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "13.0");
    Wheel::new("quantizer", "1.0")
        .library("quantizer/libq_cuda124.so", &["libcudart.so.12", "libcufft.so.11"])
        .library("quantizer/libq_cuda130.so", &["libcudart.so.13", "libcufft.so.12"])
        .install(&prefix);
    doctor(&scratch, &prefix).finds("error", "missing-library").names("needs libcufft.so.12 of CUDA 13,");
}

#[test]
fn a_second_major_of_cudnn_is_fetched_beside_the_first() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "12.4");
    AddOn::cudnn("9.1.7").for_cuda(12).wheel(&prefix);
    Wheel::new("ctranslate2", "4.4.0").library("ctranslate2.libs/libcudnn-463fd6d5.so.8.9.7", &[]).install(&prefix);
    doctor(&scratch, &prefix).finds("error", "missing-library").suggests("nvidia-cudnn-cu12==8.*");

    Wheel::new("torch", "2.8.0").requiring("nvidia-cudnn-cu12==9.1.7").install(&prefix);
    doctor(&scratch, &prefix)
        .lacks("library-conflict")
        .finds("error", "missing-library")
        .suggests("nvidia-cudnn-cu12==8.*");
}

#[test]
fn an_add_on_of_the_other_major_is_a_warning_unless_it_is_the_packages() {
    let scratch = Scratch::new();
    let package = unknown_package(&["libcudart.so.12", "libcudnn.so.9"]);
    for (major, codes) in [(13, &["library-conflict"][..]), (12, &[])] {
        let prefix = scratch.venv(&format!("env{major}"));
        Toolkit::new("13.0").wheels(&prefix);
        Toolkit::new("12.4").wheels(&prefix);
        AddOn::cudnn("9.1.7").for_cuda(major).wheel(&prefix);
        package.install(&prefix);
        let report = doctor(&scratch, &prefix);
        report.lacks("wrong-major").lacks("missing-library");
        let conflicts: Vec<_> = report.codes("warning").into_iter().filter(|it| *it == "library-conflict").collect();
        assert_eq!(conflicts, codes, "{}", report.outcome);
    }
}

#[test]
fn a_damaged_library_or_record_hides_no_other_need() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "12.4");
    unknown_package(&["libcufft.so.11"]).file("solver/empty.so").file("solver/gone.so").install(&prefix);
    files::remove(prefix.site_packages().join("solver/gone.so"));
    files::write(prefix.site_packages().join("noise-1.dist-info/RECORD"), b".so\n\"\xff.so,,\n/.so.1,,\n,.so,");
    files::folder(prefix.site_packages().join("bare-1.dist-info"));
    doctor(&scratch, &prefix).finds("error", "missing-library").names("libcufft.so.11");
}

#[test]
fn a_sublibrary_of_another_cudnn_release_is_named() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    let with_only_extra_of = |version: &str| {
        let lib = AddOn::cudnn(version).tarball(scratch.path(version)).join("lib");
        let extra = files::folder(scratch.path(format!("extra-{version}")));
        files::link(extra.join("libcudnn_engines_new.so.9"), lib.join("libcudnn_ops.so.9"));
        Report::of(scratch.shim_in(&prefix, "doctor").arg("--json").env("LD_LIBRARY_PATH", extra))
    };
    let finding = with_only_extra_of("9.20.0").finds("error", "foreign-sublibrary");
    finding.names("cuDNN 9.1.7").names("libcudnn_engines_new.so.9").suggests("unset LD_LIBRARY_PATH");
    with_only_extra_of("9.1.7").lacks("foreign-sublibrary");
}
