//! Messages whose fix depends on what the machine has, and on what the user has done already.

use super::logs::{of_log, report_on, wheels};
use super::{DoctorFixture, MockDriver, Report};
use crate::support::made_up::{self, AddOn, Toolkit};
use crate::support::{Scratch, files};

#[test]
fn each_known_failure_has_its_cause_and_no_other() {
    let fixture = wheels("13.0", Some("13.0"));
    for (log, code, fix) in [
        ("AssertionError: Torch not compiled with CUDA enabled", "cpu-build", "bin/python"),
        (
            "RuntimeError: Detected that PyTorch and TorchAudio were compiled with different CUDA versions.",
            "torch-mismatch",
            "--index-url",
        ),
        (
            "A GPU with CUDA capability sm_120 is not compatible with the current PyTorch installation.\n\
             RuntimeError: CUDA error: no kernel image is available for execution on the device",
            "unsupported-gpu",
            "torch",
        ),
        ("nvcc fatal   : Unsupported gpu architecture 'compute_No CUDA devices found.'", "no-architecture", "`native`"),
        (
            "/usr/include/c++/11/bits/std_function.h:435:145: error: parameter packs not expanded with ‘...’:",
            "host-compiler-rejected",
            "bin/activate",
        ),
        (
            "CUDA_ERROR_UNSUPPORTED_PTX_VERSION log: ptxas application ptx input, line 9; fatal   : \
             Unsupported .version 8.5; current version is '8.4'",
            "driver-too-old-for-ptx",
            "upgrade the driver",
        ),
        (
            r#"-- Could NOT find CUDNN: Found unsuitable version "..", but required is at least "7.5" (found /l/libcudnn.so)"#,
            "outdated-find-module",
            "cudnn_version.h",
        ),
        (r#"a.cu(4): error: class "cudaDeviceProp" has no member "clockRate""#, "not-in-release", "--cuda VERSION"),
        ("libtorch_cuda.so: undefined symbol: ncclCommResume", "library-of-other-release", "install the later NCCL"),
        ("Warning : CUDA libraries were not detected; using cpu only mode", "missing-library", "--runtime-only"),
        ("sh: 1: cicc: not found\nFAILED: [code=127] a.o", "missing-part", "any copy of nvcc"),
        (
            "2024-06-19 16:06:44.9: W tensorflow/gpu_device.cc:1689] Cannot dlopen some GPU libraries.",
            "missing-library",
            "cuda-shim fix --runtime-only",
        ),
        (
            "ImportError: /c/libcudart.so.12: version `libcudart.so.12' not found (required by /v/_C.so)",
            "library-of-other-release",
            "first delete /c/libcudart.so.12",
        ),
        ("RuntimeError: Ninja is required to load C++ extensions", "missing-ninja", "ninja"),
        (
            "RuntimeError: FlashInfer requires GPUs with sm75 or higher. Detected TARGET_CUDA_ARCHS=[].",
            "no-architecture",
            "export FLASHINFER_CUDA_ARCH_LIST=8.0",
        ),
        (r#"error: macro "__cudaLaunch" requires 2 arguments, but only 1 given"#, "mixed-release", "bin/activate"),
        (
            "Getting requirements to build wheel ... error\nModuleNotFoundError: No module named 'torch'",
            "isolated-build",
            "--no-build-isolation",
        ),
        ("└─ __cuda >=12.4 *, which is missing on the system.", "no-virtual-cuda", "export CONDA_OVERRIDE_CUDA=12.4"),
        (
            "nvcc -std=c++11 -c a.cu\n/usr/include/c++/14/type_traits(529): error: type name is not allowed",
            "cxx-standard",
            "-std=c++17",
        ),
    ] {
        let report = report_on(&fixture, log);
        assert_eq!(of_log(&report), [code], "{log}");
        report.finds("error", code).suggests(fix);
    }
}

#[test]
fn a_missing_neighbour_of_nvcc_is_named() {
    let fixture = DoctorFixture::made_up("12.4");
    for tool in ["cuobjdump", "nvdisasm", "nvprune", "cuda-gdb", "ncu"] {
        let report = report_on(&fixture, &format!("bash: line 1: {tool}: command not found"));
        report.finds("error", "component-not-installed").suggests(&format!("--require {tool}"));
    }
}

#[test]
fn an_activated_shell_is_never_told_to_activate() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    AddOn::nccl("2.21.5").for_cuda(13).wheel(&prefix);
    made_up::torch(&prefix, Some("13.0"));
    let fixture = DoctorFixture { prefix, scratch }.installed();
    for log in [
        "ld: cannot find -lnccl_static",
        "Could NOT find NCCL (missing: NCCL_LIBRARY)",
        "Could not find cudnn_LIBRARY using the following names: cudnn, libcudnn.so.",
        "fatal error: cudnn.h: No such file or directory",
        "fatal error: cufft.h: No such file or directory",
        "RuntimeError: The current installed version of g++ (14.2.0) is greater than the maximum required version by CUDA 12.8.",
        "error: unsupported GNU version!",
        "undefined reference to `cuInit'",
        "RuntimeError: nvcc was not found",
    ] {
        files::write(fixture.scratch.work().join("log"), log);
        let report = Report::of(fixture.scratch.activated(&fixture.prefix, "cuda-shim doctor --json log"));
        let finding = &report.json["findings"][0];
        let fix = finding["fix"].as_str().unwrap();
        assert!(finding["code"] != "nothing-recognised", "{log}");
        assert!(!fix.contains("activate") && !fix.contains("cuda-shim env"), "{log}: {fix}");
    }
}

#[test]
fn an_installed_toolkit_that_builds_the_architecture_comes_first() {
    let scratch = Scratch::new();
    Toolkit::new("11.8").debian(&scratch.sysroot());
    let newer = Toolkit::new("13.0").system(&scratch.sysroot());
    files::write(scratch.work().join("log"), "nvcc fatal   : Unsupported gpu architecture 'compute_120'");
    let in_shell = |script: &str| scratch.bash(script).on_path(scratch.sysroot().join("usr/bin"));
    let fix = Report::of(in_shell("cuda-shim doctor --json log")).finds("error", "unsupported-architecture").fix;
    in_shell(&format!("{fix}\nreadlink -f \"$CUDA_HOME/include/cuda.h\"")).succeeds().prints(newer.as_str());
}

#[test]
fn an_older_ptxas_is_put_behind_the_toolkits() {
    let fixture = wheels("13.0", None);
    let older = Toolkit::new("11.5").nvidia(fixture.scratch.path("old")).join("bin");
    let log = "ptxas /tmp/a.ptx, line 9; fatal   : Unsupported .version 8.5; current version is '7.5'";
    files::write(fixture.scratch.work().join("log"), log);
    let report = Report::of(fixture.doctor().arg("log").on_path(&older));
    let fix = report.finds("error", "mixed-release").names(format!("first on PATH: {older}/ptxas")).fix;
    let script = format!("{fix}\nreadlink -f \"$(command -v ptxas)\"");
    fixture.scratch.bash(&script).on_path(&older).succeeds().prints(fixture.prefix.as_str());
}

#[test]
fn an_nvcc_that_is_newer_than_pytorch_is_replaced() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.9").system(&scratch.sysroot());
    made_up::torch(&prefix, Some("12.4"));
    let fixture = DoctorFixture { prefix, scratch }.installed();
    for (log, code) in [
        (
            "ImportError: _C.so: undefined symbol: cudaGetDriverEntryPointByVersion, version libcudart.so.12",
            "library-of-other-release",
        ),
        (
            "Installed CUDA version 12.9 does not match the version torch was compiled with 12.4, unable to compile",
            "torch-mismatch",
        ),
    ] {
        report_on(&fixture, log).finds("error", code).suggests("cuda-shim fix").suggests("--cuda 12.4");
    }
}

#[test]
fn the_machines_other_findings_come_apart_and_below() {
    let fixture = DoctorFixture::made_up("13.0");
    MockDriver::new(12040, &[86]).system(&fixture.scratch);
    files::write(fixture.scratch.work().join("log"), "a.c:1:10: fatal error: cufft.h: No such file or directory");
    let text = fixture.scratch.shim_in(&fixture.prefix, "doctor").arg("log").exits(1);
    let (of_log, others) = text.stdout.split_once("Other findings on this machine:").unwrap();
    assert!(of_log.contains("error[component-not-installed]") && others.contains("error[driver-too-old]"), "{text}");
    assert!(!of_log.contains("driver-too-old"), "{text}");
}
