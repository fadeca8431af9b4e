//! What `doctor` says, and does, when nothing is wrong.

use super::DoctorFixture;
use crate::support::{Snapshot, files};

#[test]
fn real_installs_get_no_error() {
    for (piece, warnings) in [
        ("conda129", &[][..]),
        ("wheels13", &[]),
        ("conda124", &["missing-nvcc"]),
        ("wheels12", &["missing-nvcc"]),
        ("wheels11", &["missing-nvcc"]),
    ] {
        let fixture = DoctorFixture::real(piece);
        assert_eq!(fixture.report().codes("error"), [""; 0], "{piece}");
        let activated = fixture.report_after("");
        assert_eq!((activated.codes("error"), activated.codes("warning")), (vec![], warnings.to_vec()), "{piece}");
        activated.finds("note", "no-driver");
    }
}

#[test]
fn it_writes_nothing_and_starts_no_process() {
    let fixture = DoctorFixture::real("conda129");
    let before = Snapshot::of(&fixture.prefix);
    fixture.scratch.activated(&fixture.prefix, "strace -f -o trace -e trace=execve cuda-shim doctor").succeeds();
    let trace = files::read(fixture.scratch.work().join("trace"));
    assert_eq!(trace.matches("execve(").count(), 1, "{trace}");
    before.assert_untouched();
}
