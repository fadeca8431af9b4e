//! Many commands on one prefix at once.

use std::thread;

use crate::Subject;
use crate::support::made_up::Toolkit;
use crate::support::{Run, Scratch, Snapshot};

const AT_ONCE: usize = 16;
const ROUNDS: usize = 5;

fn all_succeed(command: impl Fn(usize) -> Run) {
    thread::scope(|scope| {
        for run in (0..AT_ONCE).map(command) {
            scope.spawn(|| run.succeeds());
        }
    });
}

#[test]
fn installs_wait_their_turn() {
    let scratch = Scratch::new();
    let subject = Subject::new(&scratch, scratch.clone_of("wheels13", "env"), &[]);
    for _ in 0..ROUNDS {
        all_succeed(|_| scratch.install(&subject.prefix));
        subject.installed.assert_restored();
        subject.uninstall(&scratch);
    }
    println!("{ROUNDS} rounds of {AT_ONCE} installs at once: all succeeded");
}

#[test]
fn different_requests_and_uninstalls_leave_one_whole_result() {
    let scratch = Scratch::new();
    let subject = Subject::new(&scratch, scratch.made_up_venv("env"), &[]);
    let other = Toolkit::new("12.4").nvidia(scratch.path("other"));
    let command = |index: usize| match index % 3 {
        0 => scratch.install(&subject.prefix).arg("--reset"),
        1 => scratch.install(&subject.prefix).args(["--cuda", other.as_str()]),
        _ => scratch.shim_in(&subject.prefix, "uninstall"),
    };
    command(1).succeeds();
    let with_other = Snapshot::of(&subject.prefix);
    for _ in 0..ROUNDS {
        all_succeed(command);
        let differences = [&subject.original, &subject.installed, &with_other].map(crate::changes_but_kept_libraries);
        assert!(differences.iter().any(Vec::is_empty), "the prefix is in no command's state: {differences:#?}");
        subject.uninstall(&scratch);
    }
    println!("{ROUNDS} rounds of {AT_ONCE} mixed commands at once: all succeeded");
}
