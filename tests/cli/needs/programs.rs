//! A program's kernels against the GPU and the driver. `tests/lab/packages/fatbin.rs` has programs that nvcc built.

use crate::support::doctor::{DoctorFixture, Report};
use crate::support::files;
use crate::support::made_up::{MockDriver, binaries};

fn on_h200() -> DoctorFixture {
    let fixture = DoctorFixture::made_up("13.0");
    MockDriver::new(13000, &[90]).named("NVIDIA H200").system(&fixture.scratch);
    fixture
}

/// The report on a program with these containers, which is linked with these options.
fn examine(fixture: &DoctorFixture, containers: &[&str], options: &str) -> Report {
    let source = binaries::fatbin_source(containers) + "int main(void) {}";
    files::write(fixture.scratch.work().join("app.c"), source);
    fixture.scratch.bash(&format!("cc app.c -o app -Wl,--no-as-needed,-rpath,$PWD {options}")).succeeds();
    Report::of(fixture.doctor().arg("./app"))
}

#[test]
fn a_program_without_code_for_the_gpu_is_told_how_to_build() {
    let fixture = on_h200();
    let finding = examine(&fixture, &["sm_80", "sm_80"], "").finds("error", "no-kernel-image");
    finding
        .names("has no code for NVIDIA H200")
        .names("machine code for sm_80, and no PTX")
        .suggests("with -arch=sm_90");
    for containers in [&["sm_90a"][..], &["sm_80", "sm_80 compute_80:9.0"], &["sm_100a", "sm_90", "sm_90"]] {
        examine(&fixture, containers, "").lacks("no-kernel-image").lacks("driver-too-old-for-ptx");
    }

    MockDriver::new(13000, &[61]).system(&fixture.scratch);
    examine(&fixture, &["sm_80"], "").finds("error", "no-kernel-image").suggests("CUDA 12.9 and -arch=sm_61");
}

#[test]
fn ptx_that_is_newer_than_the_driver_needs_a_build_or_the_compatibility_driver() {
    let fixture = on_h200();
    let report = || examine(&fixture, &["compute_80:9.2"], "").finds("error", "driver-too-old-for-ptx");
    report().names("needs a driver for CUDA 13.2").suggests("-arch=sm_90").suggests("--require compat");

    MockDriver::new(13020, &[90]).write(&fixture.scratch, &fixture.prefix.join("lib/cuda-shim/compat/cuda-compat"));
    let fix = report().fix;
    let doctor_under_run = fix.replace(" -- ", " -- cuda-shim doctor --json ");
    assert!(fix.starts_with("cuda-shim run") && doctor_under_run != fix, "{fix}");
    Report::of(fixture.scratch.bash(&doctor_under_run)).lacks("driver-too-old-for-ptx");
}

#[test]
fn the_libraries_that_it_loads_are_examined_too() {
    let fixture = on_h200();
    let library = binaries::library_from(&binaries::fatbin_source(&["sm_80"]), "libsolver.so", &[], &[]);
    files::write(fixture.scratch.work().join("libsolver.so"), library);
    examine(&fixture, &[], "libsolver.so").finds("error", "no-kernel-image").names("libsolver.so has no code");
    examine(&fixture, &["sm_90"], "libsolver.so").finds("warning", "no-kernel-image");
}
