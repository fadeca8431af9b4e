//! Files that are a package's or the user's.

use camino::Utf8PathBuf;
use fs_err as fs;

use crate::support::{Prefix, Scratch, Snapshot, files};

const THEIRS: &str = "Name: nccl\nDescription: from a package\nVersion: 2\n";

/// Adds a package's `nccl.pc` as a hard link into a package cache. Returns its path and a snapshot of the cache.
fn packaged_file(scratch: &Scratch, prefix: &Prefix) -> (Utf8PathBuf, Snapshot) {
    let cached = files::write(scratch.path("cache/nccl.pc"), THEIRS);
    let file = files::folder(prefix.join("lib/pkgconfig")).join("nccl.pc");
    fs::hard_link(cached, &file).unwrap();
    (file, Snapshot::of(scratch.path("cache")))
}

#[test]
fn a_packages_file_stays_and_is_reported() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    let (file, _) = packaged_file(&scratch, &prefix);
    let original = Snapshot::of(&prefix);
    scratch.install(&prefix).succeeds().says("nccl.pc").says("--force");
    assert_eq!(files::read(&file), THEIRS);
    assert_eq!(scratch.activated_pc_field(&prefix, "nccl", "Version"), "2.21.5");
    scratch.shim_in(&prefix, "uninstall").succeeds();
    original.assert_untouched();
}

#[test]
fn force_replaces_by_rename_and_uninstall_puts_back() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    let (file, cache) = packaged_file(&scratch, &prefix);
    let original = Snapshot::of(&prefix);
    for flags in [["--force"].as_slice(), &["--force"], &[]] {
        scratch.install(&prefix).args(flags).succeeds();
        assert!(files::read(&file).contains("2.21.5"));
        cache.assert_untouched();
    }
    scratch.shim_in(&prefix, "uninstall").succeeds();
    original.assert_untouched();
}

#[test]
fn a_replaced_file_returns_when_ours_is_no_longer_wanted() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    let (file, _) = packaged_file(&scratch, &prefix);
    scratch.install(&prefix).arg("--force").succeeds();
    files::remove(prefix.join("include/nccl.h"));
    scratch.install(&prefix).succeeds();
    assert_eq!(files::read(file), THEIRS);
}

#[test]
fn a_file_that_a_package_later_put_over_ours_is_the_packages() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    scratch.install(&prefix).succeeds();
    files::remove(prefix.join("lib/pkgconfig/nccl.pc"));
    let (file, cache) = packaged_file(&scratch, &prefix);
    scratch.install(&prefix).succeeds().says("nccl.pc");
    scratch.shim_in(&prefix, "uninstall").succeeds();
    assert_eq!(files::read(file), THEIRS);
    cache.assert_untouched();
}

#[test]
fn a_link_in_our_place_is_never_written_through() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    files::link(prefix.join("lib/pkgconfig/cudart.pc"), files::write(scratch.path("outside/cudart.pc"), THEIRS));
    files::link(prefix.join("lib/pkgconfig/cuda.pc"), scratch.path("outside/dangling.pc"));
    let (original, outside) = (Snapshot::of(&prefix), Snapshot::of(scratch.path("outside")));
    for flags in [[].as_slice(), &["--force"]] {
        scratch.install(&prefix).args(flags).succeeds();
        outside.assert_untouched();
    }
    scratch.shim_in(&prefix, "uninstall").succeeds();
    original.assert_restored();
}

#[test]
fn the_users_edit_outlives_install_force_and_uninstall() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    scratch.install(&prefix).succeeds();
    let file = prefix.join("lib/pkgconfig/cudart.pc");
    let generated = files::read(&file);
    let edited = format!("{generated}# mine\n");
    files::write(&file, &edited);

    scratch.install(&prefix).succeeds().says("cudart.pc");
    assert_eq!(files::read(&file), edited);
    scratch.install(&prefix).arg("--force").succeeds();
    assert_eq!(files::read(&file), generated);
    scratch.shim_in(&prefix, "uninstall").succeeds();
    assert_eq!(files::read(&file), edited);
}

#[test]
fn uninstall_leaves_what_the_user_edited_or_added() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    scratch.install(&prefix).succeeds();
    let mine = [
        prefix.join("lib/pkgconfig/cudart.pc"),
        prefix.join("lib/cmake/mine.cmake"),
        prefix.root().join("lib64/libmine.so"),
    ]
    .map(|path| files::write(path, "mine"));
    scratch.install(&prefix).args(["--library-path", "never"]).succeeds();
    scratch.shim_in(&prefix, "uninstall").succeeds().says("cudart.pc");
    assert_eq!(mine.map(files::read), ["mine"; 3]);
    assert!(!prefix.manifest().exists() && !prefix.join("lib/pkgconfig/cuda.pc").exists());
}

#[test]
fn a_hard_linked_activate_script_is_not_written_through() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    fs::hard_link(prefix.join("bin/activate"), files::folder(scratch.path("copy")).join("activate")).unwrap();
    let copy = Snapshot::of(scratch.path("copy"));
    scratch.install(&prefix).succeeds();
    copy.assert_untouched();
}

#[test]
fn the_prefixs_own_nvcc_gets_no_launcher_even_by_force() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    let programs = Snapshot::of(prefix.join("bin"));
    scratch.install(&prefix).arg("--force").succeeds();
    programs.assert_untouched();
}

#[test]
fn folders_that_were_there_stay_even_if_empty() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    for folder in ["lib/pkgconfig", "lib/cmake/cudnn", "etc/conda/activate.d"] {
        files::folder(prefix.join(folder));
    }
    let original = Snapshot::of(&prefix);
    scratch.install(&prefix).succeeds();
    scratch.shim_in(&prefix, "uninstall").succeeds();
    original.assert_restored();
}

#[test]
fn files_that_outlived_their_manifest_are_owned_again() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("venv");
    let before = Snapshot::of(&prefix);
    scratch.install(&prefix).succeeds();
    files::remove(prefix.join("lib/cuda-shim"));
    scratch.install(&prefix).succeeds().omits("left ");
    scratch.shim_in(&prefix, "uninstall").succeeds();
    // Only the lost manifest said who made the folders, so they stay.
    for top in ["lib/cmake", "lib/pkgconfig"].map(|top| prefix.join(top)) {
        assert!(files::descendants(&top).iter().all(|path| path.is_dir()), "a file is left in {top}");
        files::remove(top);
    }
    before.assert_restored();
}
