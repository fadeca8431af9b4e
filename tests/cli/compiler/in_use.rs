//! How `install` and `doctor` use the choice.

use crate::support::doctor::{DoctorFixture, Report};
use crate::support::files;
use crate::support::made_up::{TARGET, made_up_compiler, write_limits};

#[test]
fn no_compiler_at_all_is_an_error() {
    let fixture = DoctorFixture::made_up("12.4");
    let report = Report::of(fixture.doctor().env("PATH", fixture.scratch.path("empty")));
    report.finds("error", "host-compiler-missing").suggests("gxx_linux-64");
}

#[test]
fn a_second_install_runs_no_compiler() {
    let fixture = DoctorFixture::made_up("12.4");
    write_limits(&fixture.prefix.join(TARGET).join("include/crt/host_config.h"), 12, 16);
    let folder = fixture.scratch.path("compilers");
    made_up_compiler(&fixture.scratch, &folder.join("g++"), 14);
    made_up_compiler(&fixture.scratch, &folder.join("g++-12"), 12);
    for _ in 0..2 {
        fixture.scratch.install(&fixture.prefix).on_path(&folder).succeeds().says("gcc 12.1.0");
        assert_eq!(files::read(fixture.scratch.path("compiler-runs")).lines().count(), 2);
    }
}
