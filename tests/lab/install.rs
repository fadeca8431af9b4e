//! `install` and `uninstall` on real installs.

use crate::support::{Scratch, Snapshot};

#[test]
fn a_second_install_changes_nothing_and_uninstall_restores_a_real_prefix() {
    for piece in ["wheels11", "wheels13", "conda124", "conda129"] {
        let scratch = Scratch::new();
        let prefix = scratch.clone_of(piece, "env");
        let original = Snapshot::of(&prefix);
        scratch.install(&prefix).succeeds();

        let installed = Snapshot::of(&prefix);
        scratch.install(&prefix).succeeds();
        scratch.activated(&prefix, "cuda-shim install").succeeds();
        installed.assert_untouched();

        scratch.shim_in(&prefix, "uninstall").succeeds();
        original.assert_restored();
    }
}
