//! Fixes that fetch or repair wheels.

use super::{COMPILER_13, add_wheels, assert_compiles, assert_fix_works, fix, uv_environment, write_config};
use crate::support::doctor::DoctorFixture;
use crate::support::made_up;
use crate::support::{Scratch, files};

const RUNTIME_12: &str = "nvidia-cuda-{runtime,cccl}-cu12==12.4.127 nvidia-cuda-nvcc-cu12==12.4.131";

#[test]
fn an_empty_environment_gets_a_toolkit_of_the_requested_release() {
    let fixture = uv_environment("");
    assert_fix_works(&fixture, "error", "no-toolkit");
    write_config(&fixture, "cuda = '>13.0,<13.2'");
    assert_fix_works(&fixture, "error", "unmet-choice").suggests("for CUDA 13.1");
}

#[test]
fn pytorch_gets_a_toolkit_of_its_major() {
    let fixture = uv_environment(RUNTIME_12);
    made_up::torch(&fixture.prefix, Some("13.0"));
    fixture.report().finds("error", "torch-mismatch").suggests("for CUDA 13.0");
    fixture
        .scratch
        .shim_in(&fixture.prefix, "fix")
        .arg("--dry-run")
        .succeeds()
        .prints("nvidia-cuda-nvcc")
        .prints("nvidia-cublas")
        .omits("cu12");
}

#[test]
fn files_that_are_gone_come_back_although_their_record_stayed() {
    let fixture = uv_environment(COMPILER_13).installed();
    for (path, severity, code) in [
        ("cu13/include/crt", "error", "missing-part"),
        ("cu13/bin/ptxas", "error", "missing-part"),
        ("cu13/bin/nvcc", "warning", "missing-nvcc"),
        ("cu13/include/cuda.h", "error", "missing-part"),
        ("cu13/include/cuda_fp16.h", "error", "damaged-package"),
    ] {
        files::remove(fixture.wheel(path));
        assert_fix_works(&fixture, severity, code);
    }
    files::write(fixture.wheel("cu13/lib/libcudart.so.13"), "cut short");
    assert_fix_works(&fixture, "error", "damaged-package");
    assert_eq!(fixture.report_after("").codes("error"), [""; 0]);
}

#[test]
fn pip_writes_a_wheel_again_at_the_version_that_it_has() {
    let scratch = Scratch::new();
    let fixture = DoctorFixture { prefix: scratch.clone_of("wheels12", "env"), scratch }.installed();
    files::remove(fixture.wheel("cuda_cccl/include/thrust"));
    assert_fix_works(&fixture, "error", "missing-part").suggests("the files of nvidia-cuda-cccl-cu12==12.9.27");
}

#[test]
fn the_first_wheels_of_cuda_13_are_replaced_by_ones_that_build() {
    let fixture =
        uv_environment("nvidia-{cuda-nvcc,cuda-crt,nvvm,cuda-runtime}==13.0.48 nvidia-cuda-cccl==13.0.50").installed();
    assert_fix_works(&fixture, "error", "missing-part");
    assert_compiles(&fixture, "13.0");
}

#[test]
fn wheels_of_two_releases_are_brought_to_one() {
    let fixture = uv_environment(COMPILER_13).installed();
    add_wheels(&fixture, "nvidia-cuda-crt==13.1.80");
    assert_fix_works(&fixture, "error", "mixed-release");
}

#[test]
fn single_libraries_come_from_their_own_wheels() {
    let fixture = uv_environment(COMPILER_13).installed();
    write_config(&fixture, "require = ['culibos', 'nvptxcompiler_static', 'profiler']");
    assert_fix_works(&fixture, "error", "missing-part");
}

#[test]
fn cusparse_is_the_one_of_the_toolkits_release() {
    let fixture = uv_environment(RUNTIME_12).installed();
    fix(&fixture, "--runtime-only --verbose --require cusparse").prints("12.3.1");
    let load = "import ctypes; ctypes.CDLL('libcusparse.so.12')";
    fixture.scratch.activated(&fixture.prefix, r#"cuda-shim run -- python -c "$1""#).arg(load).succeeds();
}
#[test]
fn a_cusparse_of_a_later_release_is_set_aside() {
    let fixture = uv_environment(&format!("{RUNTIME_12} nvidia-cusparse-cu12==12.5.10.65")).installed();
    files::link(fixture.scratch.sysroot().join("usr/lib/x86_64-linux-gnu"), "/usr/lib/x86_64-linux-gnu");
    fixture.report().finds("error", "missing-dependency").names("libnvJitLink.so.12").suggests("nvidia-nvjitlink-cu12");
    add_wheels(&fixture, "nvidia-nvjitlink-cu12==12.4.127");
    assert_fix_works(&fixture, "error", "mixed-release").names("__nvJitLink").names("_12_9");
}

#[test]
fn an_add_on_comes_back_for_the_right_major_and_at_its_pin() {
    let fixture = uv_environment(&format!("{RUNTIME_12} nvidia-nccl-cu12==2.27.3")).installed();
    let version = || fixture.scratch.activated_pc_field(&fixture.prefix, "nccl", "Version");
    files::remove(fixture.wheel("nccl/include"));
    assert_fix_works(&fixture, "warning", "incomplete-addon");

    let header = fixture.wheel("nccl/include/nccl.h");
    files::write(&header, files::read(&header).replace("NCCL_MINOR 27", "NCCL_MINOR 1"));
    assert_fix_works(&fixture, "error", "addon-mismatch");

    add_wheels(&fixture, "nvidia-nccl-cu13==2.32.7");
    fixture.report().finds("error", "damaged-package").names("nvidia-nccl-cu13 has overwritten");
    assert_fix_works(&fixture, "error", "wrong-major");
    assert_eq!(version(), "2.27.3");
}
