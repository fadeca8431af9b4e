//! What the Python hook is told to load. The lab's tests show that it does so.

use super::{Wheel, doctor, torch_venv, unknown_package};
use crate::support::made_up::{AddOn, Part, Toolkit, torch};
use crate::support::{Prefix, Scratch, files};

/// Installs, and returns each preload as `import path`, with the path from `site-packages` or the scratch folder.
fn preloads(scratch: &Scratch, prefix: &Prefix) -> Vec<String> {
    scratch.install(prefix).succeeds();
    let hook = files::descendants(prefix.site_packages()).into_iter().find(|path| path.ends_with("settings.txt"));
    let settings = files::read(hook.unwrap());
    let lines = settings.lines().filter_map(|line| line.strip_prefix("preload "));
    let short =
        |line: &str| line.replace(&format!("{}/", prefix.site_packages()), "").replace(scratch.path("").as_str(), "");
    lines.map(short).collect()
}

#[test]
fn each_library_comes_after_those_that_it_needs() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "12.4");
    unknown_package(&["libcublas.so.12", "libcuda.so.1"]).file("tests/test_solver.py").install(&prefix);
    let expected = ["solver nvidia/cublas/lib/libcublasLt.so.12", "solver nvidia/cublas/lib/libcublas.so.12"];
    assert_eq!(preloads(&scratch, &prefix), expected);
}

#[test]
fn nothing_is_loaded_that_a_run_path_reaches_or_for_a_package_that_loads_its_own() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "12.4");
    let rpath = ["--disable-new-dtags", "-rpath=$ORIGIN/../nvidia/cublas/lib"];
    // An RPATH also serves the libraries that its file leads to.
    Wheel::new("solver", "1.0")
        .library_linked_with("solver/_core.so", &["libinner.so"], &rpath)
        .library("solver/libinner.so", &["libcublas.so.12"])
        .install(&prefix);
    Wheel::new("torch", "2.8.0").library("torch/_C.so", &["libcudart.so.12"]).install(&prefix);
    Wheel::new("jax-cuda12-plugin", "0.6.0").file("jax_cuda12_plugin/a.py").install(&prefix);
    assert_eq!(preloads(&scratch, &prefix), [""; 0]);
}

#[test]
fn keops_gets_the_libraries_of_whichever_major_is_in_use() {
    for (release, major) in [("12.4", 12), ("13.0", 13)] {
        let scratch = Scratch::new();
        let prefix = torch_venv(&scratch, release);
        Wheel::new("keopscore", "2.3").file("keopscore/__init__.py").install(&prefix);
        let lines = preloads(&scratch, &prefix);
        for name in ["nvrtc", "cudart"] {
            let soname = format!("/lib{name}.so.{major}");
            assert!(lines.iter().any(|line| line.starts_with("keopscore ") && line.ends_with(&soname)), "{lines:?}");
        }
    }
}

#[test]
fn a_plug_in_that_cannot_load_gets_nothing() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "12.4");
    unknown_package(&["libcudart.so.12"])
        .library("solver/libtrt.so", &["libcurand.so.10", "libnvinfer.so.10"])
        .install(&prefix);
    assert_eq!(preloads(&scratch, &prefix), ["solver nvidia/cuda_runtime/lib/libcudart.so.12"]);
}

#[test]
fn a_second_major_is_loaded_and_a_soname_of_both_comes_from_the_one_in_use() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "13.0");
    Toolkit::new("12.4").wheels(&prefix);
    unknown_package(&["libcudart.so.12", "libcurand.so.10"]).install(&prefix);
    let expected = ["solver nvidia/cuda_runtime/lib/libcudart.so.12", "solver nvidia/cu13/lib/libcurand.so.10"];
    assert_eq!(preloads(&scratch, &prefix), expected);
}

#[test]
fn sublibraries_are_loaded_where_their_opener_would_miss_them() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "13.0");
    AddOn::cudnn("9.1.7").for_cuda(13).wheel(&prefix);
    unknown_package(&["libnvrtc.so.13"]).library("solver.libs/libcudnn-463fd6d5.so.9.1.0", &[]).install(&prefix);
    let names: Vec<String> =
        preloads(&scratch, &prefix).iter().map(|line| line.rsplit('/').next().unwrap().into()).collect();
    let of_cudnn = ["adv", "cnn", "graph", "ops"].map(|name| format!("libcudnn_{name}.so.9"));
    assert_eq!(names[..4], of_cudnn);
    assert_eq!(names[4..], ["libnvrtc.so.13", "libnvrtc-builtins.so.13.0"]);
}

#[test]
fn a_toolkit_outside_the_prefix_supplies_them_unless_the_loader_finds_it() {
    let package = unknown_package(&["libcudart.so.12"]);
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    package.install(&prefix);
    Toolkit::new("12.4").system(&scratch.sysroot());
    let [line] = &preloads(&scratch, &prefix)[..] else { panic!("not one preload") };
    assert!(line.contains("/usr/local/cuda-12.4/") && line.ends_with("/libcudart.so.12"), "{line}");

    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    package.install(&prefix);
    Toolkit::new("12.4").debian(&scratch.sysroot());
    assert_eq!(preloads(&scratch, &prefix), [""; 0]);
}

#[test]
fn without_the_hook_doctor_warns_and_its_fix_installs_the_hook() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "12.4");
    unknown_package(&["libcudart.so.12"]).requiring("torch").install(&prefix);
    doctor(&scratch, &prefix).lacks("library-not-loaded");

    unknown_package(&["libcurand.so.10"]).install(&prefix);
    scratch.install(&prefix).arg("--no-python-hook").succeeds();
    let finding = doctor(&scratch, &prefix).finds("warning", "library-not-loaded").names("libcurand.so.10");
    scratch.bash(&finding.fix).succeeds();
    doctor(&scratch, &prefix).lacks("library-not-loaded");
}

#[test]
fn libraries_without_a_toolkit_are_enough_for_fix_the_hook_and_run() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Wheel::new("ctranslate2", "4.6.0").file("ctranslate2/__init__.py").install(&prefix);
    Wheel::new("nvidia-cublas-cu12", "12.4.5").library("nvidia/cublas/lib/libcublas.so.12", &[]).install(&prefix);
    scratch.shim_in(&prefix, "fix").arg("--runtime-only").succeeds().says("Installed into");
    assert_eq!(preloads(&scratch, &prefix), ["ctranslate2 nvidia/cublas/lib/libcublas.so.12"]);
    scratch.shim_in(&prefix, "run").args(["--", "true"]).succeeds().says("builds will not work");
}

#[test]
fn run_goes_on_without_a_toolkit_that_builds_would_mix_and_guards_them() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.4").without(Part::Crt).wheels(&prefix);
    Toolkit::new("13.0").system(&scratch.sysroot());
    let run = |flags: &[&str]| scratch.shim_in(&prefix, "run").args(flags).args(["--", "sh", "-c", "echo $CUDACXX"]);
    run(&[]).exits(1).says("crt/host_config.h is missing");
    torch(&prefix, Some("12.4"));
    run(&[]).succeeds().says("crt/host_config.h is missing").prints("/nonexistent/nvcc-12.4-is-not-installed");
    run(&["--require", "nvcc"]).exits(1);
}

#[test]
fn install_names_a_missing_library() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "13.0");
    Wheel::new("ctranslate2", "4.6.0").install(&prefix);
    let outcome = scratch.install(&prefix).succeeds();
    outcome
        .says("ctranslate2 4.6.0 needs libcublas.so.12")
        .says(format!("cuda-shim fix --prefix {prefix} --runtime-only"));
}
