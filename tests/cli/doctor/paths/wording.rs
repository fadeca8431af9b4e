//! Messages that `doctor` does not know word for word, and those that it must not blame on the set-up.

use super::logs::{of_log, report_on, wheels};
use super::{DoctorFixture, MockDriver};
use crate::support::Scratch;

fn empty() -> DoctorFixture {
    let scratch = Scratch::new();
    DoctorFixture { prefix: scratch.venv("env"), scratch }
}

#[test]
fn any_way_of_missing_the_compiler_is_likely_that() {
    let (without, with) = (wheels("12.8", Some("12.8")), wheels("13.0", Some("13.0")));
    for log in [
        "    raise MissingCUDAException(\"CUDA_HOME does not exist, unable to compile CUDA op(s)\")",
        "splat: No CUDA toolkit found. splat will be disabled.",
        "UserWarning: conv1d was requested, but nvcc was not found.\nNameError: name 'bare_metal_version' is not defined",
        "OSError: The nvcc binary could not be located in your $PATH.\nerror: subprocess-exited-with-error",
        "*** WARNING: nvcc not in path.",
        "thread 'main' panicked at build.rs:12:13:\nCould not find a cuda installation\nerror: the build script died",
        "CMake Error at CMakeLists.txt:15 (message):\n  Cuda compiler not found.\nRuntimeError: see above",
        "configure: error: cannot find the CUDA toolkit; use --with-cuda",
        "Please set CUDA_PATH to your toolkit",
        "RuntimeError: Could not find nvcc and default cuda_home='/usr/local/cuda' doesn't exist",
        "ERROR: failed checking for nvcc.",
        "ValueError: /usr/local/cuda does not exist",
    ] {
        let report = report_on(&without, log);
        report.finds("error", "component-not-installed").names("nvcc is not installed").suggests("cuda-shim fix");
        assert_eq!(report.json["findings"][0]["likely"], true, "{log}");
        report_on(&with, log).finds("error", "component-not-seen").suggests("bin/activate");
    }
    let text = without.scratch.shim_in(&without.prefix, "doctor").arg("log").exits(1);
    text.prints("error[component-not-installed]: likely cause: nvcc is not installed");
}

#[test]
fn a_complaint_leads_to_the_component_that_it_names() {
    let fixture = DoctorFixture::made_up("12.4");
    for (log, required) in [
        ("checking for nvml.h... no", "nvml"),
        ("checking for nccl.h... no\nconfigure: error: this cannot be built without NCCL", "nccl"),
        ("RuntimeError: Could not find NCCL library", "nccl"),
        ("CUDNN_HOME is not set", "cudnn"),
        ("error: cuFFT is required to build this module", "cufft"),
        ("RuntimeError: Unable to load cuSPARSE. Is it installed?", "cusparse"),
        ("RuntimeError: Cannot find cuobjdump", "cuobjdump"),
    ] {
        report_on(&fixture, log).finds("error", "component-not-installed").suggests(&format!("--require {required}"));
    }
}

#[test]
fn cudnn_in_a_wheel_is_found_by_activating() {
    let scratch = Scratch::new();
    let fixture = DoctorFixture { prefix: scratch.made_up_venv("env"), scratch }.installed();
    let log = "CMake Error at /v/torch/share/cmake/Caffe2/Caffe2Config.cmake:100 (message):\n  \
               Your installed Caffe2 version uses cuDNN but I cannot find the cuDNN\n  libraries.  Please set the prefixes.";
    report_on(&fixture, log).finds("error", "component-not-seen").names("cuDNN is installed").suggests("bin/activate");
}

#[test]
fn a_least_release_is_read_in_any_words() {
    let fixture = wheels("12.1", None);
    for log in [
        "RuntimeError: Attention is only supported on CUDA 12.4 and above.",
        "error: this package requires CUDA >= 12.4",
        "Exception: CUDA 12.4 or newer is required",
    ] {
        report_on(&fixture, log)
            .finds("error", "unmet-choice")
            .names("needs CUDA 12.4 or later")
            .suggests("--cuda 12.");
    }
}

#[test]
fn a_missing_gpu_is_blamed_only_where_the_machine_agrees() {
    let fixture = DoctorFixture::made_up("12.4");
    let logs = ["RuntimeError: No CUDA GPUs are available", "AssertionError: CUDA is not available", "No GPU found"];
    for log in logs {
        report_on(&fixture, log).finds("error", "no-gpu");
    }
    MockDriver::new(12040, &[86]).system(&fixture.scratch);
    for log in logs {
        assert_eq!(of_log(&report_on(&fixture, log)), ["nothing-recognised"], "{log}");
    }
}

#[test]
fn an_error_that_only_names_cuda_needs_a_fault_of_its_kind_on_the_machine() {
    let (of_build, of_run) = ("Exception: no luck with nvcc today", "RuntimeError: CUDA error: initialization error");
    let (without_nvcc, whole) = (wheels("12.8", None), wheels("13.0", None));
    report_on(&without_nvcc, of_build).finds("error", "component-not-installed").names("nvcc is not installed");
    for log in [of_build, of_run] {
        assert_eq!(of_log(&report_on(&whole, log)), ["nothing-recognised"], "{log}");
    }
    MockDriver::new(12040, &[86]).system(&whole.scratch);
    assert_eq!(of_log(&report_on(&whole, of_run)), ["driver-too-old"]);
    assert_eq!(of_log(&report_on(&whole, "RuntimeError: CUDA error: out of memory")), ["nothing-recognised"]);
}

#[test]
fn the_projects_own_failures_are_never_blamed_on_the_set_up() {
    for fixture in [DoctorFixture::made_up("12.4"), empty()] {
        for log in [
            "main.c:(.text+0x5): undefined reference to `cudaHelperInit'\nundefined reference to `curl_easy_init'\n\
             util.cu:1:10: fatal error: cuda_utils.h: No such file or directory",
            "a.cu:1:10: fatal error: cuda/common.cuh: No such file or directory",
            "a.cu:1:10: fatal error: cudnn_frontend.h: No such file or directory",
            "undefined reference to `cudaLaunchBlur(float*, int)'",
            "2023-04-19 18:24:42.1: W tensorflow/dso_loader.cc:64] Could not load dynamic library 'libnvinfer.so.7'; \
             dlerror: libnvinfer.so.7: cannot open shared object file: No such file or directory\n\
             torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.",
            "UserWarning: Failed to load the image extension: libnvjpeg.so.12: cannot open shared object file\nKeyError: 'label'",
            "-- Could NOT find NCCL (missing: NCCL_LIBRARY)\nCMake Error at a.cmake:3 (message):\n  Could NOT find OpenSSL (missing: A)",
            "nvcc not found, so the fast kernels are left out\nFileNotFoundError: weights.pt",
            "RuntimeError: Unable to find a valid cuDNN algorithm to run convolution",
            "CMake Error at a.cmake:46 (message):\n  Could not find cuDNN frontend API.",
            "RuntimeError: CUDA error: named symbol not found",
            "a.cu(3): error: expected a \";\"\nerror: command '/usr/local/cuda/bin/nvcc' failed with exit status 1",
            "Could NOT find CUDNN (missing: CUDNN_LIBRARY)\nCMake Error at a.txt:1 (message):\n  a module is switched off",
            "NameError: name 'cuda' is not defined",
            "a.cu(9): error: identifier \"cudaHelperInit\" is undefined",
            "ModuleNotFoundError: No module named 'nvtx'",
            "ModuleNotFoundError: No module named 'torch'",
            "RuntimeError: the kernel for CUDA is not defined",
            "RuntimeError: Expected all tensors to be on the same device, but found cuda:0 and cpu!",
        ] {
            assert_eq!(of_log(&report_on(&fixture, log)), ["nothing-recognised"], "{log}");
        }
    }
}
