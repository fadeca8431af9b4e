//! A prefix or a system that has CUDA but no nvcc.

use crate::support::made_up::{AddOn, Part, Toolkit, binaries};
use crate::support::root::{assert_comes_from, assert_toolkit_is, root_has};
use crate::support::{Prefix, Scratch, Snapshot, files};

/// CUDA 12 wheels that can compile `cuda_runtime.h`.
fn with_headers(scratch: &Scratch) -> Prefix {
    let prefix = scratch.venv("env");
    Toolkit::new("12.4").wheels(&prefix);
    prefix
}

/// The wheels that PyTorch brings.
fn without_crt(scratch: &Scratch) -> Prefix {
    let prefix = scratch.venv("env");
    Toolkit::new("12.4").without(Part::Crt).without(Part::Cccl).wheels(&prefix);
    prefix
}

#[test]
fn it_yields_to_a_complete_toolkit_of_its_major_and_keeps_its_add_ons() {
    let scratch = Scratch::new();
    let prefix = with_headers(&scratch);
    AddOn::cudnn("9.1.0").for_cuda(12).wheel(&prefix);
    AddOn::nccl("2.21.5").for_cuda(12).wheel(&prefix);
    AddOn::cudnn("9.8.0").for_cuda(12).system(&scratch.sysroot());
    let complete = Toolkit::new("12.1").without(Part::Curand).system(&scratch.sysroot());
    Toolkit::new("13.0").system(&scratch.sysroot());
    scratch.install(&prefix).succeeds();

    assert_toolkit_is(&prefix, &complete);
    assert_comes_from(&prefix, "lib64/libcublas.so", &complete);
    assert!(!root_has(&prefix, "lib64/libcurand.so"), "the prefix's cuRAND is of another release");
    for file in ["include/cudnn.h", "lib64/libcudnn.so", "include/nccl.h", "lib64/libnccl.so"] {
        assert_comes_from(&prefix, file, prefix.site_packages());
    }
    scratch.command(prefix.join("bin/nvcc")).succeeds().prints("release 12.1");
}

#[test]
fn it_does_not_yield_to_another_toolkit_without_nvcc() {
    let scratch = Scratch::new();
    let prefix = with_headers(&scratch);
    Toolkit::new("12.6").without(Part::Nvcc).system(&scratch.sysroot());
    scratch.install(&prefix).succeeds();
    assert_toolkit_is(&prefix, &prefix);
    assert!(!prefix.join("bin/nvcc").exists() && !root_has(&prefix, "bin/nvcc"), "a fake nvcc breaks CPU fallbacks");
}

#[test]
fn with_usable_headers_it_beats_another_major_and_guards_against_that_nvcc() {
    let scratch = Scratch::new();
    let prefix = with_headers(&scratch);
    Toolkit::new("13.0").system(&scratch.sysroot());
    scratch.install(&prefix).succeeds().says("warning").says("13.0");
    assert_toolkit_is(&prefix, &prefix);
    scratch
        .activated(&prefix, r#"test ! -e "$CUDACXX"; echo "$CUDACXX""#)
        .succeeds()
        .prints("nvcc-12.4-is-not-installed");
}

#[test]
fn without_usable_headers_another_major_is_an_error_with_both_ways_out() {
    let scratch = Scratch::new();
    let prefix = without_crt(&scratch);
    let other = Toolkit::new("13.0").system(&scratch.sysroot());
    let before = Snapshot::of(&prefix);
    scratch.install(&prefix).exits(1).says("cuda-shim fix").says("nvidia-cuda-nvcc-cu12").says("--cuda");
    before.assert_untouched();

    scratch.install(&prefix).args(["--cuda", "13"]).succeeds();
    assert_toolkit_is(&prefix, other);
}

#[test]
fn without_usable_headers_and_alone_it_installs_what_works() {
    let scratch = Scratch::new();
    let prefix = without_crt(&scratch);
    scratch.install(&prefix).succeeds().says("crt/host_config.h").says("cuda-shim fix");
    for name in ["cuda", "nvrtc"] {
        let flags = scratch.activated_pc_field(&prefix, name, "Libs");
        assert!(flags.split(' ').any(|flag| flag == format!("-l{name}")), "{flags}");
    }
}

#[test]
fn run_time_libraries_alone_are_an_error_unless_the_system_completes_them() {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    files::write(prefix.join("lib/libcudart.so.11.8.89"), binaries::library("libcudart.so.11.0", &[]));
    files::link(prefix.join("lib/libcudart.so.11.0"), "libcudart.so.11.8.89");
    files::write(prefix.join("conda-meta/cudatoolkit-11.8.0-h0_0.json"), r#"{"name": "cudatoolkit"}"#);
    AddOn::cudnn("8.9.7").for_cuda(11).conda(&prefix);
    let before = Snapshot::of(&prefix);
    scratch.install(&prefix).exits(1).says("cuda.h").says("nvidia-cuda-runtime-cu11");

    Toolkit::new("13.0").system(&scratch.sysroot());
    scratch.install(&prefix).exits(1).says("nvidia-cuda-runtime-cu11");
    before.assert_untouched();

    Toolkit::new("11.8").debian(&scratch.sysroot());
    scratch.install(&prefix).succeeds();
    assert_toolkit_is(&prefix, scratch.sysroot().join("usr"));
    assert_comes_from(&prefix, "lib64/libcudnn.so", &prefix);
}

#[test]
fn the_toolchain_file_is_exported_only_where_it_is_needed_and_free() {
    let scratch = Scratch::new();
    let prefix = with_headers(&scratch);
    let file = prefix.join("lib/cuda-shim/cmake/toolchain.cmake");
    let exported = || scratch.activated(&prefix, r#"echo "[${CMAKE_TOOLCHAIN_FILE-}]""#);

    scratch.install(&prefix).succeeds();
    exported().succeeds().prints(format!("[{file}]"));
    exported().env("CMAKE_TOOLCHAIN_FILE", "/mine.cmake").succeeds().prints("[/mine.cmake]");

    scratch.install(&prefix).arg("--no-toolchain-file").succeeds();
    exported().succeeds().prints("[]");

    scratch.shim_in(&prefix, "uninstall").succeeds();
    Toolkit::new("12.4").system(&scratch.sysroot());
    scratch.install(&prefix).succeeds();
    exported().succeeds().prints("[]");
    assert!(file.is_file(), "build folders remember the file");
}

#[test]
fn a_system_toolkit_without_nvcc_yields_within_its_major() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("prefix");
    Toolkit::new("12.4").without(Part::Nvcc).system(&scratch.sysroot());
    files::link(scratch.sysroot().join("usr/local/cuda"), "cuda-12.4");
    let [complete, _] = ["12.8", "13.0"].map(|release| Toolkit::new(release).system(&scratch.sysroot()));
    scratch.install(&prefix).succeeds();
    assert_toolkit_is(&prefix, complete);
}

#[test]
fn an_nvcc_that_cannot_be_run_does_not_count() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("venv");
    scratch.command("chmod").arg("-x").arg(prefix.site_packages().join("nvidia/cu13/bin/nvcc")).succeeds();
    scratch.install(&prefix).succeeds().says("nvcc: it is not executable");
    scratch.install(&prefix).args(["--require", "nvcc"]).exits(1).says("lacks nvcc");
}
