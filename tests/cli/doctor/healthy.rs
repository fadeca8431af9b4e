//! What `doctor` says, and does, when nothing is wrong.

use super::{DoctorFixture, Report};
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
