//! `doctor --build`.

use super::{DoctorFixture, MockDriver, Report};
use crate::support::{Scratch, files};

/// Each probe as `name status: detail`.
fn probes(report: &Report) -> Vec<String> {
    let line = |probe: &serde_json::Value| {
        let [name, status, detail] = ["name", "status", "detail"].map(|key| probe[key].as_str().unwrap());
        format!("{name} {status}: {detail}")
    };
    report.json["probes"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_complete_install_passes_all_that_needs_no_gpu() {
    let scratch = Scratch::new();
    let fixture = DoctorFixture { prefix: scratch.clone_of("wheels13", "an env"), scratch }.installed();
    let report = Report::of(fixture.doctor().arg("--build"));
    let expected = [
        "nvcc passed: nvcc 13.0.88",
        "cmake passed: loaded and checked: cudart cublas cudnn nccl nvrtc",
        "pkg-config passed: loaded and checked: cudart cublas cudnn nccl nvrtc",
        "kernel skipped: there is no GPU that the toolkit's programs can use",
    ];
    assert_eq!(probes(&report), expected);
    report.outcome.says("[1/4] probing nvcc").says("[4/4] probing kernel");
}

#[test]
fn a_probe_that_cannot_apply_says_why() {
    let scratch = Scratch::new();
    let fixture = DoctorFixture { prefix: scratch.clone_of("wheels12", "env"), scratch };
    let report = Report::of(fixture.doctor().arg("--build").env("PATH", fixture.scratch.path("empty")));
    let expected = [
        "nvcc skipped: the toolkit has no nvcc",
        "cmake skipped: cmake is not on PATH",
        "pkg-config skipped: pkg-config is not on PATH",
    ];
    assert_eq!(probes(&report)[..3], expected);

    let report = Report::of(fixture.scratch.shim(["doctor", "--build", "--json"]));
    assert_eq!(probes(&report)[0], "nvcc skipped: there is no usable toolkit");
}

#[test]
fn probes_find_what_reading_files_cannot() {
    let fixture = DoctorFixture::real("wheels12");
    let header = fixture.wheel("cuda_runtime/include/vector_types.h");
    files::write(&header, "#error half a download\n");
    assert_eq!(fixture.report().codes("error"), [""; 0]);
    let report = Report::of(fixture.doctor().arg("--build"));
    assert_eq!(report.codes("error"), ["probe-failed"; 2]);
    report.finds("error", "probe-failed").names("cmake --build").names("half a download");
}

#[test]
fn a_kernel_that_cannot_launch_fails_its_probe() {
    let fixture = DoctorFixture::real("wheels12");
    let driver = MockDriver::new(12090, &[90]).write(&fixture.scratch, &fixture.scratch.path("driver"));
    let report = Report::of(fixture.doctor().arg("--build").env("LD_LIBRARY_PATH", driver));
    assert_eq!(probes(&report)[3], "kernel failed: driver");
    report.outcome.prints("undefined symbol: cuDevicePrimaryCtxRetain");
}
