//! Logs. Those in `tests/data/logs` were captured from real builds that are too slow to repeat here.

use super::{DoctorFixture, MockDriver, Report};
use crate::support::made_up::{self, Part, Toolkit};
use crate::support::{Scratch, files, source};

pub fn report_on(fixture: &DoctorFixture, log: &str) -> Report {
    Report::of(fixture.doctor().arg(files::write(fixture.scratch.work().join("log"), log)))
}

/// The codes of the findings that come from the log, and not from the machine.
pub fn of_log(report: &Report) -> Vec<&str> {
    let findings = report.json["findings"].as_array().unwrap().iter();
    findings.filter(|it| it["path"].is_string()).map(|it| it["code"].as_str().unwrap()).collect()
}

fn captured(fixture: &DoctorFixture, name: &str) -> Report {
    Report::of(fixture.doctor().arg(source(&format!("data/logs/{name}.log"))))
}

pub fn wheels(release: &str, torch: Option<&str>) -> DoctorFixture {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new(release).wheels(&prefix);
    if torch.is_some() {
        made_up::torch(&prefix, torch);
    }
    DoctorFixture { scratch, prefix }.installed()
}

#[test]
fn one_command_installs_all_that_a_build_lacks() {
    let fixture = DoctorFixture::made_up("12.4");
    let build = "for h in cufft cudnn; do echo \"#include <$h.h>\" | cc -fdiagnostics-color=always -x c -c - || :; done
        echo 'int main() {}' | cc -x c - -lcublas_static -lcurl_absent || :";
    let log = fixture.scratch.bash(build).succeeds().stderr;
    let finding = report_on(&fixture, &log).finds("error", "component-not-installed");
    let finding = finding.names("cuFFT, cuDNN, cublas_static are not installed").suggests("libcufft-dev");
    finding.suggests("libcublas-static").suggests("--require cufft,cudnn,cublas_static");
}

#[test]
fn without_a_toolkit_the_fix_installs_one_with_the_component() {
    let scratch = Scratch::new();
    let fixture = DoctorFixture { prefix: scratch.venv("env"), scratch };
    let report = report_on(&fixture, "a.c:1:10: fatal error: cufft.h: No such file or directory");
    report.finds("error", "component-not-installed").names("no usable CUDA toolkit").suggests("cufft").suggests("nvcc");
    let report = report_on(
        &fixture,
        "./a: error while loading shared libraries: libcublas.so.12: cannot open shared object file",
    );
    report.finds("error", "component-not-installed").names("libcublas.so.12 of CUDA 12").suggests("cublas");

    assert!(report.json["merged"].is_null(), "that would mix the program's release with the default one");

    let without_prefix = Report::of(fixture.scratch.shim(["doctor", "--json", "log"]));
    without_prefix.finds("error", "component-not-installed").suggests("--cuda 12 --require cublas");
}

#[test]
fn a_name_that_an_installed_component_lacks_is_not_blamed_on_a_package() {
    let fixture = DoctorFixture::made_up("12.4");
    let report = report_on(&fixture, "fatal error: cuda_fp4.h: No such file or directory");
    report.lacks("component-not-installed").finds("error", "not-in-release").names("another release");
}

#[test]
fn the_drivers_libraries_need_no_package_to_link() {
    let fixture = wheels("13.0", None);
    let build = "echo 'int main() {}' | cc -x c - -lnvidia-ml";
    let log = fixture.scratch.bash(build).exits(1).stderr;
    let fix = report_on(&fixture, &log).finds("error", "component-not-seen").fix;
    fixture.scratch.bash(&format!("{fix}\n{build}")).succeeds();
}

#[test]
fn a_search_that_cmake_went_on_from_is_a_warning() {
    let fixture = DoctorFixture::made_up("12.4");
    let log = "-- Could NOT find NCCL (missing: NCCL_LIBRARY)\nCMake Error:\n  Could NOT find CUDNN (missing:\n  CUDNN_LIBRARY)";
    let report = report_on(&fixture, log);
    report.finds("warning", "component-not-installed").names("NCCL is not installed; the log only warns");
    report.finds("error", "component-not-installed").names("cuDNN is not installed");
}

#[test]
fn pytorchs_failures_are_recognised_inside_pips_and_uvs_output() {
    let fixture = wheels("12.8", Some("12.8"));
    let finding = captured(&fixture, "pip-cuda-home").finds("error", "component-not-installed");
    finding.names("nvcc is not installed").suggests("cuda-shim fix").suggests("--require nvcc");
    let finding = captured(&fixture, "uv-mismatch").finds("error", "torch-mismatch");
    finding.names("nvcc of CUDA 13.0 with a PyTorch that is built for CUDA 12.8").suggests("cuda-shim fix");
    captured(&fixture, "torch-no-gpu").finds("error", "no-architecture").suggests("export TORCH_CUDA_ARCH_LIST=8.0");

    let newer = wheels("13.0", Some("13.0"));
    captured(&newer, "pip-cuda-home").finds("error", "component-not-seen").suggests("bin/activate");
    captured(&newer, "uv-mismatch").finds("error", "torch-mismatch").suggests("--no-build-isolation");
}

#[test]
fn a_failure_at_run_time_takes_the_fix_of_its_cause_on_this_machine() {
    let fixture = DoctorFixture::made_up("13.0");
    let too_old = "CUDA error: CUDA driver version is insufficient for CUDA runtime version";
    report_on(&fixture, too_old).finds("error", "driver-too-old").suggests("install or upgrade the NVIDIA driver");

    MockDriver::new(12040, &[86]).system(&fixture.scratch);
    let of_machine = fixture.report().finds("error", "driver-too-old").fix;
    let finding = report_on(&fixture, too_old).finds("error", "driver-too-old").names("log:1: CUDA error");
    assert_eq!(finding.fix, of_machine);
    let no_image = "RuntimeError: CUDA error: no kernel image is available for execution on the device";
    report_on(&fixture, no_image).finds("error", "no-kernel-image").suggests("the GPU's architecture, 8.6");
}

#[test]
fn every_message_of_the_manual_gets_a_fix_with_and_without_a_toolkit() {
    let scratch = Scratch::new();
    let (empty, partial) = (scratch.venv("empty"), scratch.conda_prefix("partial"));
    Toolkit::new("12.4").without(Part::Nvcc).conda(&partial);
    for prefix in [empty, partial, scratch.made_up_venv("whole")] {
        let report = Report::of(scratch.shim_in(&prefix, "doctor").arg("--json").arg(source("../docs/errors.md")));
        report.lacks("nothing-recognised");
        let errors = report.json["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
        assert!(errors.clone().count() > 20, "{}", report.outcome);
        for error in errors {
            assert!(error["fix"].is_string(), "{error}");
        }
    }
}
