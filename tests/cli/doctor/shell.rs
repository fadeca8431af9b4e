//! Variables and headers that would give a build the wrong CUDA.

use super::{DoctorFixture, Report};
use crate::support::Scratch;
use crate::support::made_up::Toolkit;

#[test]
fn another_copy_of_the_same_release_is_no_fault() {
    let fixture = DoctorFixture::made_up("12.4");
    let copy = Toolkit::new("12.4").system(&fixture.scratch.sysroot());
    let setup =
        format!("export CUDA_PATH={copy} PATH={copy}/bin:$PATH CPATH={copy}/include LD_LIBRARY_PATH={copy}/lib64");
    assert_eq!(fixture.report_after(&setup).codes("error"), [""; 0]);
}

#[test]
fn without_a_prefix_the_variables_and_path_must_agree() {
    let scratch = Scratch::new();
    let [old, new] = ["11.8", "12.4"].map(|release| Toolkit::new(release).system(&scratch.sysroot()));
    let run = scratch.shim(["doctor", "--json"]).env("CUDA_HOME", old).on_path(new.join("bin"));
    Report::of(run).finds("error", "other-cuda-on-path").names("is CUDA 12.4").names("chosen: CUDA 11.8");
}

#[test]
fn a_variable_that_names_nothing_gets_a_warning() {
    let fixture = DoctorFixture::made_up("12.4");
    fixture.assert_fix_clears("export CUDA_HOME=$PWD/gone", "warning", "stray-variable").names("CUDA_HOME");
}

#[test]
fn a_recorded_architecture_can_be_dropped_by_an_upgrade() {
    let fixture = DoctorFixture::made_up("12.4");
    fixture.scratch.install(&fixture.prefix).args(["--arch", "70"]).succeeds();
    fixture.upgrade_to("13.0");
    let finding = fixture.report().finds("error", "unsupported-architecture").names("sm_70");
    fixture.scratch.bash(&finding.fix).succeeds();
    fixture.report().lacks("unsupported-architecture");
}
