//! What `doctor` says, and does, when nothing is wrong.

use super::{Clinic, Report};
use crate::support::made_up::Toolkit;
use crate::support::{Scratch, Snapshot, files};

#[test]
fn real_installs_get_no_error() {
    for (piece, warnings) in [
        ("conda129", &[][..]),
        ("wheels13", &[]),
        ("conda124", &["missing-nvcc"]),
        ("wheels12", &["missing-nvcc"]),
        ("wheels11", &["missing-nvcc"]),
    ] {
        let clinic = Clinic::real(piece);
        assert_eq!(clinic.report().codes("error"), [""; 0], "{piece}");
        let activated = clinic.report_after("");
        assert_eq!((activated.codes("error"), activated.codes("warning")), (vec![], warnings.to_vec()), "{piece}");
        activated.finds("note", "no-driver");
    }
}

#[test]
fn it_writes_nothing_and_starts_no_process() {
    let clinic = Clinic::real("conda129");
    let before = Snapshot::of(&clinic.prefix);
    clinic.scratch.activated(&clinic.prefix, "strace -f -o trace -e trace=execve cuda-shim doctor").succeeds();
    let trace = files::read(clinic.scratch.work().join("trace"));
    assert_eq!(trace.matches("execve(").count(), 1, "{trace}");
    before.assert_untouched();
}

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
    let clinic = Clinic::made_up("12.4");
    files::remove(clinic.prefix.join("nvvm/libdevice"));
    let text = clinic.scratch.shim_in(&clinic.prefix, "doctor").exits(1);
    let report = clinic.report();
    for finding in report.json["findings"].as_array().unwrap() {
        let field = |name: &str| finding[name].as_str().unwrap_or_default();
        text.prints(format!("{}[{}]: {}\n", field("severity"), field("code"), field("message"))).prints(field("fix"));
    }
    text.prints("1 error, 2 warnings, 1 note\n");
}
