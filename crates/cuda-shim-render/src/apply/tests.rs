//! The cases that a plan can state more directly than a made-up toolkit.

use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::Host;
use cuda_shim_detect::formats::text::SIZE_LIMIT;
use tempfile::TempDir;

use super::manifest::Record;
use super::{Changes, Installation, Lock};
use crate::paths::{JOURNAL, MANIFEST};
use crate::plan::{Entry, Plan};
use crate::{Error, Result};

const PROGRAM: &str = "lib/cuda-shim/bin/cuda-shim";

fn prefix() -> (TempDir, Utf8PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let prefix = Utf8Path::from_path(folder.path()).unwrap().join("env");
    (folder, prefix)
}

fn install(prefix: &Utf8Path, plan: &Plan) -> Result<Changes> {
    let (lock, installation) = (Lock::wait(prefix)?, Installation::read(prefix)?);
    let changes = installation.changes(plan, &Record::default(), false)?;
    installation.install(plan, &changes, &lock).map(|()| changes)
}

fn assert_uninstalls(prefix: &Utf8Path) {
    Installation::read(prefix).unwrap().uninstall(&Host::new([], ""), &Lock::wait(prefix).unwrap()).unwrap();
    assert_eq!(prefix.read_dir().unwrap().count(), 0);
}

fn assert_too_large(prefix: &Utf8Path, plan: &Plan, file: &str) {
    assert!(matches!(install(prefix, plan), Err(Error::TooLarge(path)) if path == prefix.join(file)));
}

/// Files whose paths add up to more than `bytes`.
fn long_list(name: &str, bytes: u64) -> Plan {
    let folder = format!("{}/", name.repeat(200)).repeat(18);
    let mut plan = Plan::default();
    for number in 0..=bytes / folder.len() as u64 {
        plan.add_file(format!("{folder}{number}"), "");
    }
    plan
}

fn program(source: &Utf8Path) -> Plan {
    let metadata = source.metadata().unwrap();
    let mut plan = Plan::default();
    plan.add(
        PROGRAM,
        Entry::Program { source: source.into(), size: metadata.len(), modified: metadata.modified().unwrap() },
    );
    plan
}

#[test]
fn a_file_that_could_not_be_read_back_is_refused_before_any_write() {
    let (_folder, prefix) = prefix();
    assert_too_large(&prefix, &long_list("a", SIZE_LIMIT), MANIFEST);
    let mut plan = Plan::default();
    plan.add_file("large", vec![0; SIZE_LIMIT as usize + 1]);
    assert_too_large(&prefix, &plan, "large");
    assert_eq!(prefix.read_dir().unwrap().count(), 0);
}

#[test]
fn two_lists_that_fit_alone_may_not_fit_one_journal() {
    let (_folder, prefix) = prefix();
    install(&prefix, &long_list("a", SIZE_LIMIT / 32)).unwrap();
    assert_too_large(&prefix, &long_list("b", SIZE_LIMIT - SIZE_LIMIT / 32), JOURNAL);
    assert_uninstalls(&prefix);
}

#[test]
fn a_program_is_copied_once_and_stays_ours_when_its_time_changes() {
    let (_folder, prefix) = prefix();
    let (source, copy) = (prefix.with_file_name("program"), prefix.join(PROGRAM));
    fs_err::File::create(&source).unwrap().set_len(SIZE_LIMIT + 1).unwrap();
    install(&prefix, &program(&source)).unwrap();
    assert!(!cuda_shim_detect::machine::same_file(&source, &copy));
    assert!(install(&prefix, &program(&source)).unwrap().is_empty());

    let set_time =
        |time| fs_err::OpenOptions::new().write(true).open(&copy).unwrap().file().set_modified(time).unwrap();
    set_time(SystemTime::UNIX_EPOCH);
    assert!(install(&prefix, &program(&copy)).unwrap().is_empty());
    let replaced = install(&prefix, &program(&source)).unwrap();
    assert!(!replaced.is_empty() && replaced.kept.is_empty() && replaced.files_are_current());
    set_time(SystemTime::UNIX_EPOCH);
    assert_uninstalls(&prefix);
}

#[test]
fn a_bounded_wait_gives_up_while_the_prefix_is_taken() {
    let (_folder, prefix) = prefix();
    let lock = Lock::wait(&prefix).unwrap();
    assert!(Lock::wait_to_refresh(&prefix, Duration::from_millis(20)).unwrap().is_none());
    std::thread::spawn(move || drop(lock));
    assert!(Lock::wait_to_refresh(&prefix, Duration::from_secs(60)).unwrap().is_some());
}
