//! What `doctor` says, and does, when nothing is wrong.

use super::{DoctorFixture, MockDriver, Report};
use crate::support::made_up::Toolkit;
use crate::support::{Scratch, files};

#[test]
fn it_needs_neither_an_install_nor_a_prefix() {
    let scratch = Scratch::new();
    let top = Toolkit::new("12.4").system(&scratch.sysroot());
    let report = Report::of(scratch.shim(["doctor", "--json"]));
    assert_eq!((report.codes("error"), report.codes("warning")), (vec![], vec![]));
    assert_eq!(report.json["toolkit"]["path"], top.as_str());
}

#[test]
fn the_text_has_the_same_findings_as_the_json() {
    let fixture = DoctorFixture::made_up("12.4");
    files::remove(fixture.prefix.join("nvvm/libdevice"));
    let text = fixture.scratch.shim_in(&fixture.prefix, "doctor").exits(1);
    let report = fixture.report();
    for finding in report.json["findings"].as_array().unwrap() {
        let field = |name: &str| finding[name].as_str().unwrap_or_default();
        let message = field("message").replace(fixture.prefix.as_str(), "<prefix>");
        text.prints(format!("{}[{}]: {message}\n", field("severity"), field("code"))).prints(field("fix"));
    }
    text.prints("1 error, 2 warnings, 1 note\n");
}

#[test]
fn a_healthy_machine_takes_few_lines_unless_more_is_asked_for() {
    let fixture = DoctorFixture::made_up("12.4");
    MockDriver::new(12040, &[86]).system(&fixture.scratch);
    let brief = fixture.scratch.activated(&fixture.prefix, "cuda-shim doctor").succeeds();
    brief.prints("ok: toolkit, ").prints("0 errors, 0 warnings, 0 notes").omits("cuRAND");
    assert!(brief.stdout.lines().count() <= 7, "{brief}");
    let verbose = fixture.scratch.activated(&fixture.prefix, "cuda-shim doctor --verbose").succeeds();
    verbose.prints("cuRAND").prints("Searched\n").prints("the driver starts, and both support the toolkit");
}

#[test]
fn a_failed_checks_row_states_its_finding() {
    let fixture = DoctorFixture::made_up("12.4");
    files::remove(fixture.prefix.join("nvvm/libdevice"));
    let report = fixture.report();
    assert_eq!(report.json["checks"][0]["status"], "error");
    assert_eq!(report.json["checks"][0]["detail"], report.json["findings"][0]["message"]);
}
