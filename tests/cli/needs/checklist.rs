//! `doctor` says what it checked.

use super::{Wheel, doctor, torch_venv, unknown_package};
use crate::support::doctor::Report;
use crate::support::made_up::Toolkit;
use crate::support::{Scratch, files};

/// Each check as `stage name status`.
fn checks(report: &Report) -> Vec<String> {
    let line =
        |check: &serde_json::Value| ["stage", "name", "status"].map(|key| check[key].as_str().unwrap()).join(" ");
    report.json["checks"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn each_check_has_passed_has_its_worst_finding_or_says_why_it_was_skipped() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "12.4");
    unknown_package(&["libcufft.so.11"]).install(&prefix);
    let expected = [
        "build toolkit warning",
        "build addons skipped",
        "build host-compiler skipped",
        "build shell passed",
        "build architectures passed",
        "build generated-files skipped",
        "build build-folder skipped",
        "run libraries passed",
        "run packages error",
        "run loader passed",
        "run driver skipped",
    ];
    assert_eq!(checks(&doctor(&scratch, &prefix)), expected);
    let text = scratch.shim_in(&prefix, "doctor").arg("--verbose").exits(1);
    text.prints("skipped  host compiler    no nvcc\n")
        .prints("error    Python packages  some-solver 1.0 needs libcufft.so.11");
}

#[test]
fn nothing_passes_that_could_not_be_checked() {
    let report = Report::of(Scratch::new().shim(["doctor", "--json"]));
    assert!(!checks(&report).is_empty(), "{}", report.outcome);
    assert!(checks(&report).iter().all(|check| !check.ends_with("passed")), "{}", report.outcome);
}

#[test]
fn runtime_only_leaves_out_what_only_builds_need() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "12.4");
    files::remove(prefix.site_packages().join("nvidia/cuda_cccl"));
    files::remove(prefix.site_packages().join("nvidia_cuda_cccl_cu12-12.4.99.dist-info"));
    doctor(&scratch, &prefix).finds("error", "missing-part");
    let runtime_only = || scratch.shim_in(&prefix, "doctor").arg("--runtime-only");
    runtime_only()
        .arg("--verbose")
        .succeeds()
        .prints("To run\n")
        .omits("To build")
        .omits("CCCL")
        .prints("0 errors, 0 warnings");
    runtime_only().args(["--require", "cufft"]).exits(1).prints("lacks cufft");

    unknown_package(&["libcufft.so.11"]).install(&prefix);
    Wheel::new("cupy-cuda12x", "13.6.0").install(&prefix);
    runtime_only().exits(1).prints(format!("fix: cuda-shim fix --prefix {prefix} --runtime-only "));
}

#[test]
fn a_long_path_is_printed_once_but_whole_in_a_fix() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    let toolkit = Toolkit::new("12.4").system(&scratch.sysroot());
    unknown_package(&["libcufft.so.11"]).install(&prefix);
    let text = scratch.shim_in(&prefix, "doctor").exits(1);
    text.prints("<packages>/solver/_core.abi3.so").prints(format!("cuda-shim fix --prefix {prefix}"));
    for path in [prefix.as_str(), toolkit.as_str()] {
        let lines = text.stdout.lines().filter(|line| line.contains(path) && !line.starts_with("  fix: "));
        assert_eq!(lines.count(), 1, "{text}");
    }
}
