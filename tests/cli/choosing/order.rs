//! The order of the places that are tried, and what a request does to it.

use camino::Utf8Path;

use crate::support::made_up::{self, Part, Toolkit};
use crate::support::root::{assert_comes_from, assert_toolkit_is, root_has};
use crate::support::{Run, Scratch, Snapshot, files};

#[test]
fn each_place_beats_the_next() {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    let [flag, file, variable, path] = [("flag", "13.0"), ("file", "13.1"), ("variable", "12.3"), ("path", "12.4")]
        .map(|(name, release)| Toolkit::new(release).nvidia(scratch.path(name)));
    let [linked, newest] = ["12.5", "12.6"].map(|release| Toolkit::new(release).system(&scratch.sysroot()));
    let chooses = |folder: &Utf8Path, run: Run| {
        run.succeeds();
        assert_toolkit_is(&prefix, folder);
        scratch.shim_in(&prefix, "uninstall").succeeds();
    };
    let with_path = || scratch.install(&prefix).on_path(path.join("bin"));
    let with_variable = || with_path().env("CUDA_HOME", &variable);

    chooses(&newest, scratch.install(&prefix));
    files::link(scratch.sysroot().join("usr/local/cuda"), "cuda-12.5");
    chooses(&linked, scratch.install(&prefix));
    chooses(&path, with_path());
    chooses(&variable, with_variable());
    Toolkit::new("13.2").wheels(&prefix);
    chooses(&prefix.site_packages(), with_variable());
    let config = files::write(scratch.work().join("cuda-shim.toml"), format!("cuda = '{file}'"));
    chooses(&file, with_variable());
    chooses(&flag, with_variable().args(["--cuda", flag.as_str()]));
    files::remove(config);
    Toolkit::new("12.2").conda(&prefix);
    with_variable().succeeds();
    assert_comes_from(&prefix, "include/cuda.h", prefix.join("targets"));
}

#[test]
fn each_usual_variable_is_read_and_named() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("env");
    Toolkit::new("13.0").system(&scratch.sysroot());
    let toolkit = Toolkit::new("12.4").nvidia(scratch.path("toolkit"));
    for name in ["CUDA_HOME", "CUDA_PATH", "CUDAPATH", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT_DIR"] {
        scratch.install(&prefix).env(name, &toolkit).succeeds().tells(name);
        assert_toolkit_is(&prefix, &toolkit);
        scratch.shim_in(&prefix, "uninstall").succeeds();
    }
}

#[test]
fn a_broken_variable_is_only_a_guess() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("env");
    let system = Toolkit::new("12.4").system(&scratch.sysroot());
    scratch.install(&prefix).env("CUDA_HOME", scratch.path("gone")).succeeds().says("warning: CUDA_HOME");
    assert_toolkit_is(&prefix, system);
}

#[test]
fn nvcc_is_followed_through_links_and_wrappers() {
    let scratch = Scratch::new();
    let toolkit = Toolkit::new("12.4").nvidia(scratch.path("far away"));
    Toolkit::new("13.0").system(&scratch.sysroot());
    let nvcc = toolkit.join("bin/nvcc");
    files::link(scratch.path("link/nvcc"), "../far away/bin/nvcc");
    files::executable(scratch.path("quoted/nvcc"), format!("#!/bin/sh\nexec \"{nvcc}\" \"$@\"\n"));
    files::executable(scratch.path("no-exec/nvcc"), format!("#!/bin/bash\n# exec /gone/nvcc\n'{nvcc}' -w \"$@\"\n"));
    files::executable(scratch.path("chain/nvcc"), format!("#!/bin/sh\nexec {} \"$@\"\n", scratch.path("link/nvcc")));
    for folder in ["link", "quoted", "no-exec", "chain"] {
        let prefix = scratch.plain_prefix(&format!("env-{folder}"));
        scratch.install(&prefix).on_path(scratch.path(folder)).succeeds();
        assert_toolkit_is(&prefix, &toolkit);
    }
}

#[test]
fn a_wrapper_that_calls_itself_is_passed_over() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("env");
    let system = Toolkit::new("12.4").system(&scratch.sysroot());
    let wrapper = scratch.path("bin/nvcc");
    files::executable(&wrapper, format!("#!/bin/sh\nexec {wrapper} \"$@\"\n"));
    scratch.install(&prefix).on_path(scratch.path("bin")).succeeds();
    assert_toolkit_is(&prefix, system);
}

#[test]
fn the_newest_release_is_told_by_its_files_and_by_number() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("env");
    let local = scratch.sysroot().join("usr/local");
    Toolkit::new("12.9").nvidia(local.join("cuda-99.0"));
    let newest = Toolkit::new("12.10").nvidia(local.join("cuda-11.0"));
    scratch.install(&prefix).succeeds().tells("12.10");
    assert_toolkit_is(&prefix, newest);
}

#[test]
fn a_version_picks_among_several() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("env");
    for release in ["11.8", "12.1", "12.4", "12.10", "13.0"] {
        Toolkit::new(release).system(&scratch.sysroot());
    }
    for (request, release) in
        [("11", "11.8"), ("12", "12.10"), ("12.1", "12.1"), (">=12.4,<12.10", "12.4"), ("<13", "12.10")]
    {
        scratch.install(&prefix).args(["--cuda", request]).succeeds();
        assert_toolkit_is(&prefix, scratch.sysroot().join(format!("usr/local/cuda-{release}")));
    }
    let before = Snapshot::of(&prefix);
    scratch.install(&prefix).args(["--cuda", "12.2"]).exits(1).says("12.2").says("11.8").says("12.10").says("13.0");
    before.assert_untouched();
}

#[test]
fn a_broken_choice_never_falls_back() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("13.0").wheels(&prefix);
    let before = Snapshot::of(&prefix);
    let without_cuda_h = Toolkit::new("12.4").nvidia(scratch.path("without_cuda_h"));
    files::remove(without_cuda_h.join("include/cuda.h"));
    for choice in [
        scratch.path("absent"),
        files::folder(scratch.path("empty")),
        files::write(scratch.path("file"), ""),
        without_cuda_h,
    ] {
        for flag in ["--cuda", "--cudnn", "--nccl"] {
            scratch.install(&prefix).args([flag, choice.as_str()]).exits(1).says(&choice);
        }
    }
    before.assert_untouched();
}

#[test]
fn a_requirement_moves_on_to_a_toolkit_that_meets_it() {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    let lean = Toolkit::new("12.6").without(Part::Curand).system(&scratch.sysroot());
    let full = Toolkit::new("12.4").system(&scratch.sysroot());
    scratch.install(&prefix).args(["--require", "nvcc,cublas"]).succeeds();
    assert_toolkit_is(&prefix, lean);
    assert!(!root_has(&prefix, "lib64/libcurand.so"), "another release's library was mixed in");
    scratch.install(&prefix).args(["--require", "nvcc,curand"]).succeeds();
    assert_toolkit_is(&prefix, full);
}

#[test]
fn pytorchs_major_is_part_of_the_request() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    let [twelve, thirteen] = ["12.4", "13.0"].map(|release| Toolkit::new(release).system(&scratch.sysroot()));

    made_up::torch(&prefix, None);
    scratch.install(&prefix).succeeds();
    assert_toolkit_is(&prefix, &thirteen);

    made_up::torch(&prefix, Some("12.8"));
    scratch.install(&prefix).env("CUDA_HOME", &thirteen).succeeds();
    assert_toolkit_is(&prefix, &twelve);

    scratch.install(&prefix).args(["--cuda", "13"]).succeeds().says("warning").says("PyTorch");
    assert_toolkit_is(&prefix, &thirteen);

    scratch.shim_in(&prefix, "uninstall").succeeds();
    made_up::torch(&prefix, Some("11.8"));
    scratch.install(&prefix).exits(1).says("PyTorch").says("--cuda");
}

#[test]
fn our_own_roots_and_launchers_are_never_candidates() {
    let scratch = Scratch::new();
    let first = scratch.venv("first");
    Toolkit::new("13.0").wheels(&first);
    scratch.install(&first).succeeds();

    let second = scratch.plain_prefix("second");
    let system = Toolkit::new("12.4").system(&scratch.sysroot());
    let root = first.root();
    scratch.install(&second).env("CUDA_HOME", &root).on_path(root.join("bin")).on_path(first.join("bin")).succeeds();
    assert_toolkit_is(&second, &system);

    files::remove(system);
    files::remove(first.site_packages().join("nvidia"));
    scratch.install(&first).env("CUDA_HOME", &root).on_path(first.join("bin")).exits(1).says("no CUDA");
}

#[test]
fn a_conda_prefix_with_nvcc_refuses_another_release() {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    Toolkit::new("12.4").conda(&prefix);
    let other = Toolkit::new("12.6").system(&scratch.sysroot());
    let before = Snapshot::of(&prefix);
    for choice in [other.as_str(), "12.6"] {
        scratch.install(&prefix).args(["--cuda", choice]).exits(1).says("12.4").says("12.6");
    }
    before.assert_untouched();
    scratch.install(&prefix).args(["--cuda", "12"]).succeeds();
    assert_toolkit_is(&prefix, &prefix);
}
