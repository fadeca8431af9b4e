//! A prefix is never corrupted. These tests need root and mount things, so `just faults` runs them apart.

mod concurrency;
mod file_systems;
mod kills;
#[allow(dead_code, unused_imports, reason = "the other test programs use the rest")]
#[path = "../support/mod.rs"]
mod support;
mod users;

use support::{Prefix, Scratch, Snapshot};

/// A prefix, with its state before and after an undisturbed `install`. It is left uninstalled.
struct Subject {
    prefix: Prefix,
    original: Snapshot,
    installed: Snapshot,
}

impl Subject {
    fn new(scratch: &Scratch, prefix: Prefix, flags: &[&str]) -> Self {
        let original = Snapshot::of(&prefix);
        scratch.install(&prefix).args(flags).succeeds();
        let subject = Self { original, installed: Snapshot::of(&prefix), prefix };
        subject.uninstall(scratch);
        subject
    }

    #[track_caller]
    fn install(&self, scratch: &Scratch, flags: &[&str]) {
        scratch.install(&self.prefix).arg("--reset").args(flags).succeeds();
        assert_eq!(changes_but_kept_libraries(&self.installed), [""; 0]);
    }

    #[track_caller]
    fn uninstall(&self, scratch: &Scratch) {
        scratch.shim_in(&self.prefix, "uninstall").succeeds();
        self.original.assert_restored();
    }
}

/// An earlier toolkit's libraries keep their links in the root, and the manifest lists them.
fn changes_but_kept_libraries(state: &Snapshot) -> Vec<String> {
    let is_kept = |change: &String| change.starts_with("added lib/cuda-shim/toolkit/") && change.contains(".so.");
    let mut changes = state.changes();
    if changes.iter().any(is_kept) {
        changes.retain(|change| !is_kept(change) && change != "changed lib/cuda-shim/manifest.toml");
    }
    changes
}
