//! Drivers and GPUs that do not suit the toolkit, or do not work.

use serde_json::json;

use super::{DoctorFixture, MockDriver, Report};

fn with_driver(release: &str, driver: MockDriver) -> DoctorFixture {
    let fixture = DoctorFixture::made_up(release);
    driver.system(&fixture.scratch);
    fixture
}

#[test]
fn a_suitable_driver_is_described_and_gets_no_finding() {
    // What a driver prints must not spoil the report.
    let driver = MockDriver::new(13000, &[86]).cuda_init("return !puts(\"chatter\")");
    let report = with_driver("12.4", driver).report_after("");
    assert_eq!(report.json["findings"], json!([]));
    assert_eq!(report.json["gpus"], json!([{ "name": "Mock GPU 86", "capability": "8.6" }]));
    assert_eq!((&report.json["driver"]["version"], &report.json["driver"]["cuda"]), (&json!("999.1"), &json!("13.0")));
}

#[test]
fn a_driver_without_a_gpu_gets_a_note() {
    let report = with_driver("12.4", MockDriver::new(12040, &[]).nvml_init("return 9")).report();
    report.finds("note", "no-gpu").names("cuInit returned 100");
    assert_eq!(report.codes("error"), [""; 0]);
}

#[test]
fn a_gpu_newer_than_nvcc_gets_a_warning_and_the_release_that_knows_it() {
    let fixture = with_driver("12.4", MockDriver::new(13000, &[120, 120]));
    assert_eq!(fixture.report_after("").codes("warning"), ["gpu-too-new"]);
    fixture.report().finds("warning", "gpu-too-new").names("only PTX").suggests("--cuda 12.9");
    MockDriver::new(15020, &[150]).system(&fixture.scratch);
    fixture.report().finds("warning", "gpu-too-new").suggests("--cuda 15.2");
}

#[test]
fn a_driver_that_fails_to_start_gets_the_fix_for_its_status() {
    for (nvml, cuda, fix) in [
        (0, 803, "reboot"),
        (18, 100, "reboot"),
        (0, 802, "fabricmanager"),
        (0, 999, "nvidia_uvm"),
        (0, 3, "reinstall"),
    ] {
        let driver =
            MockDriver::new(12040, &[90]).nvml_init(&format!("return {nvml}")).cuda_init(&format!("return {cuda}"));
        with_driver("12.4", driver)
            .report()
            .finds("error", "driver-failed")
            .names(format!("returned {cuda}"))
            .suggests(fix);
    }
}

#[test]
fn a_driver_that_hangs_or_crashes_does_not_take_doctor_with_it() {
    for (body, limit, cause) in [
        ("for (;;) pause()", "0.2", "did not answer"),
        ("return *(volatile int *)0", "60", "SIGSEGV"),
        ("exit(0)", "60", "crashed"),
    ] {
        let fixture = with_driver("12.4", MockDriver::new(12040, &[90]).cuda_init(body));
        let report = Report::of(fixture.doctor().env("CUDA_SHIM_DRIVER_TIMEOUT", limit));
        report.finds("error", "driver-unresponsive").names(cause);
        report.finds("warning", "not-activated");
    }
}
