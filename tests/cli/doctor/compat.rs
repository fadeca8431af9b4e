//! A driver that is too old, and the compatibility driver that may stand in for it.

use super::{DoctorFixture, MockDriver};
use crate::support::made_up::torch;

/// CUDA 13.0 on a driver for 12.8.
fn on_old_driver(gpu: &'static str) -> DoctorFixture {
    let fixture = DoctorFixture::made_up("13.0");
    MockDriver::new(12080, &[90]).named(gpu).system(&fixture.scratch);
    fixture
}

fn add_compat(fixture: &DoctorFixture, driver: &MockDriver) -> String {
    driver.write(&fixture.scratch, &fixture.prefix.join("lib/cuda-shim/compat/cuda-compat")).into_string()
}

fn library_path_under_run(fixture: &DoctorFixture) -> String {
    fixture.scratch.shim_in(&fixture.prefix, "run").args(["--", "sh", "-c", "echo $LD_LIBRARY_PATH"]).succeeds().stdout
}

#[test]
fn a_data_centre_gpu_gets_the_compatibility_driver() {
    let fixture = on_old_driver("NVIDIA H200");
    fixture.report().finds("error", "driver-too-old").suggests("cuda-shim fix").suggests("cuda-compat=13");
    fixture.scratch.shim_in(&fixture.prefix, "fix").arg("--dry-run").succeeds().prints("Add cuda-compat=13");

    let folder = add_compat(&fixture, &MockDriver::new(13020, &[90]));
    assert_eq!(fixture.report_after("").json["findings"], serde_json::json!([]));
    assert!(library_path_under_run(&fixture).starts_with(&folder));
    fixture.scratch.activated(&fixture.prefix, "env").succeeds().omits("cuda-compat");
    fixture.report_after(&format!("export LD_LIBRARY_PATH={folder}")).lacks("compat-driver").lacks("driver-too-old");
}

#[test]
fn a_geforce_gets_a_pytorch_that_its_driver_runs() {
    let fixture = on_old_driver("NVIDIA GeForce RTX");
    torch(&fixture.prefix, Some("13.0"));
    let fix = fixture.report().finds("error", "driver-too-old").suggests("pytorch").suggests("cuda12").fix;
    assert!(!fix.contains("compat"), "{fix}");
}

#[test]
fn it_is_used_only_where_it_starts_and_is_newer() {
    let fixture = on_old_driver("NVIDIA H200");
    let folder = add_compat(&fixture, &MockDriver::new(13020, &[90]).cuda_init("return 804"));
    assert!(!library_path_under_run(&fixture).contains(&folder));
    let finding = fixture.report().finds("error", "driver-too-old").names("cuInit returned 804");
    assert!(!finding.fix.contains("compat"), "{}", finding.fix);

    add_compat(&fixture, &MockDriver::new(13020, &[90]));
    MockDriver::new(13030, &[90]).system(&fixture.scratch);
    assert!(!library_path_under_run(&fixture).contains(&folder));
}

#[test]
fn it_can_be_required() {
    let fixture = DoctorFixture::made_up("13.0");
    let requiring = |command: &str| fixture.scratch.shim_in(&fixture.prefix, command).args(["--require", "compat"]);
    requiring("install").exits(1).says("--require compat");
    requiring("run").args(["--", "true"]).exits(1).says("--require compat");
    requiring("fix").arg("--dry-run").succeeds().prints("cuda-compat=13");
    add_compat(&fixture, &MockDriver::new(13020, &[90]));
    requiring("fix").succeeds();
    fixture.scratch.shim_in(&fixture.prefix, "uninstall").succeeds();
    assert!(!fixture.prefix.join("lib/cuda-shim").exists());
}
