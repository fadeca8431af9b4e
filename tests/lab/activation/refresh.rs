//! The next activation is right after packages change or the environment moves, or it says what to do.

use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};

use super::managers::assert_independent;
use super::session::Seen;
use super::{Manager, ReadOnly, Session, Shell, add_cudnn, in_each_shell, installed, with_cuda};
use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{BINARY, Prefix, Scratch, Snapshot, files};

/// The folder whose modification time changes when a package is installed.
fn package_folder(manager: Manager, prefix: &Prefix) -> Utf8PathBuf {
    if manager.is_conda() { prefix.join("conda-meta") } else { prefix.site_packages() }
}

fn set_time(folder: &Utf8Path, time: SystemTime) {
    std::fs::File::open(folder).unwrap().set_modified(time).unwrap();
}

/// Removes cuDNN's package, and none of the files that cuda-shim generated for it.
fn remove_cudnn(prefix: &Prefix) {
    let generated = ["lib/cuda-shim", "lib/cmake", "lib/pkgconfig"].map(|folder| prefix.join(folder));
    for path in files::descendants(prefix).into_iter().rev() {
        if path.file_name().unwrap().contains("cudnn") && !generated.iter().any(|folder| path.starts_with(folder)) {
            files::remove(path);
        }
    }
}

/// Activates and deactivates, recording the variables as `before`, `active` and `after`.
fn round_trip<'a>(scratch: &'a Scratch, shell: Shell, manager: Manager, prefix: &Prefix) -> Session<'a> {
    let session = Session::under(scratch, shell, manager).record("before").activate(manager, prefix).record("active");
    session.deactivate(manager, prefix).record("after")
}

#[track_caller]
fn assert_one_line_and_nothing_exported(seen: &Seen, advice: &str) {
    assert_eq!(seen.outcome.says(advice).stderr.lines().count(), 1, "{}", seen.outcome);
    seen.assert_nowhere("active", "cuda-shim/toolkit");
    seen.assert_same("before", "after");
}

#[test]
fn a_package_that_is_added_upgraded_or_removed_shows_at_the_next_activation() {
    in_each_shell(Manager::HOOKS, |scratch, shell, manager| {
        let prefix = installed(scratch, manager, "env");
        let pc = prefix.join("lib/pkgconfig/cudnn.pc");
        for version in ["9.12.0", "9.13.0"] {
            add_cudnn(manager, &prefix, version);
            round_trip(scratch, shell, manager, &prefix).run().assert_is("active", "CUDNN_ROOT", prefix.root());
            assert!(files::read(&pc).contains(&format!("Version: {version}")));
            remove_cudnn(&prefix);
        }
        round_trip(scratch, shell, manager, &prefix).run().assert_unset("active", "CUDNN_ROOT");
        assert!(!pc.exists());
    });
}

#[test]
fn a_change_in_the_same_second_or_to_an_older_time_is_seen() {
    in_each_shell(&[Manager::Micromamba], |scratch, shell, manager| {
        // A time in the future stands for a change made during the same second as the install.
        let second = SystemTime::UNIX_EPOCH + Duration::from_secs(4_000_000_000);
        for (name, later) in [("same", second + Duration::from_millis(10)), ("older", second - Duration::from_secs(5))]
        {
            let prefix = with_cuda(scratch, manager, name);
            set_time(&package_folder(manager, &prefix), second);
            scratch.install(&prefix).succeeds();
            add_cudnn(manager, &prefix, "9.13.0");
            set_time(&package_folder(manager, &prefix), later);
            round_trip(scratch, shell, manager, &prefix).run().assert_is("active", "CUDNN_ROOT", prefix.root());
        }
    });
}

#[test]
fn a_copied_or_moved_environment_points_at_its_own_files() {
    in_each_shell(Manager::HOOKS, |scratch, shell, manager| {
        let original = installed(scratch, manager, "original");
        let [copy, moved] = ["copy", "moved"].map(|name| Prefix::at(scratch.path(name)));
        let snapshot = Snapshot::of(&original);
        scratch.command("cp").args(["-a", original.as_str(), copy.as_str()]).succeeds();
        let seen = round_trip(scratch, shell, manager, &copy).run();
        assert_independent(&seen, "active", &copy, &original);
        seen.assert_same("before", "after");
        snapshot.assert_untouched();

        std::fs::rename(&*original, &*moved).unwrap();
        assert_independent(&round_trip(scratch, shell, manager, &moved).run(), "active", &moved, &original);
    });
}

#[test]
fn a_refresh_repeats_the_request_whatever_the_caller_has() {
    let (scratch, manager) = (Scratch::new(), Manager::Venv);
    let prefix = scratch.venv("env");
    let [chosen, other] = ["12.4", "13.0"].map(|release| Toolkit::new(release).nvidia(scratch.path(release)));
    scratch.install(&prefix).env("CUDA_HOME", &chosen).succeeds();
    AddOn::cudnn("9.1.0").for_cuda(12).wheel(&prefix);
    files::write(scratch.work().join("cuda-shim.toml"), "cuda = \"13\"\n");
    let seen = round_trip(&scratch, Shell::Bash, manager, &prefix).given("CUDA_HOME", &other).run();
    seen.assert_is("active", "CUDNN_ROOT", prefix.root());
    assert!(files::real(prefix.root().join("include/cuda.h")).starts_with(chosen));
}

#[test]
fn hooks_outlive_the_binary_that_installed_and_say_what_to_do_without_their_copy() {
    in_each_shell(Manager::HOOKS, |scratch, shell, manager| {
        let prefix = with_cuda(scratch, manager, "env");
        let binary = files::folder(scratch.path("elsewhere")).join("cuda-shim");
        scratch.command("cp").args([BINARY, binary.as_str()]).succeeds();
        scratch.command(&binary).args(["install", "--prefix", prefix.as_str()]).succeeds();
        files::remove(binary);
        let without = || round_trip(scratch, shell, manager, &prefix).without_the_binary();
        without().run().assert_is("active", "CUDA_HOME", prefix.root());

        add_cudnn(manager, &prefix, "9.13.0");
        let seen = without().run();
        seen.assert_is("active", "CUDNN_ROOT", prefix.root());
        seen.assert_same("before", "after");

        files::remove(prefix.join("lib/cuda-shim/cuda-shim"));
        assert_one_line_and_nothing_exported(&without().run_through(&[]), "cuda-shim install --prefix");
        scratch.install(&prefix).succeeds();
        without().run().assert_is("active", "CUDNN_ROOT", prefix.root());
    });
}

#[test]
fn a_read_only_prefix_works_until_cuda_changes_and_then_says_what_to_do() {
    in_each_shell(Manager::HOOKS, |scratch, shell, manager| {
        let prefix = installed(scratch, manager, "env");
        let read_only_round_trip = || {
            let read_only = ReadOnly::new(scratch, &prefix);
            round_trip(scratch, shell, manager, &prefix).run_through(read_only.wrapper())
        };
        files::write(package_folder(manager, &prefix).join("unrelated"), "");
        let seen = read_only_round_trip();
        seen.assert_is("active", "CUDA_HOME", prefix.root());
        assert_eq!(seen.outcome.stderr, "");

        add_cudnn(manager, &prefix, "9.13.0");
        assert_one_line_and_nothing_exported(&read_only_round_trip(), "cuda-shim env");
    });
}

#[test]
fn when_cuda_is_gone_one_line_says_so_and_nothing_is_exported() {
    in_each_shell(&[Manager::Venv], |scratch, shell, manager| {
        let prefix = installed(scratch, manager, "env");
        files::children(prefix.site_packages()).into_iter().for_each(files::remove);
        let seen = round_trip(scratch, shell, manager, &prefix).run_through(&[]);
        assert_one_line_and_nothing_exported(&seen, "fix: ");
    });
}

#[test]
fn a_hook_waits_a_bounded_time_for_the_lock() {
    let (scratch, manager) = (Scratch::new(), Manager::Venv);
    let prefix = installed(&scratch, manager, "env");
    add_cudnn(manager, &prefix, "9.13.0");
    let lock = std::fs::File::open(prefix.join("lib")).unwrap();
    lock.lock().unwrap();
    let seen =
        round_trip(&scratch, Shell::Bash, manager, &prefix).given("CUDA_SHIM_LOCK_TIMEOUT", "0.1").run_through(&[]);
    assert_one_line_and_nothing_exported(&seen, "activate again");
    lock.unlock().unwrap();
    round_trip(&scratch, Shell::Bash, manager, &prefix).run().assert_is("active", "CUDNN_ROOT", prefix.root());
}

#[test]
fn a_prefix_reached_through_a_link_keeps_its_real_path() {
    in_each_shell(Manager::HOOKS, |scratch, shell, manager| {
        let prefix = installed(scratch, manager, "env");
        let snapshot = Snapshot::of(&prefix);
        let seen = round_trip(scratch, shell, manager, &Prefix::at(files::link(scratch.path("link"), &prefix))).run();
        seen.assert_is("active", "CUDA_HOME", prefix.root());
        seen.assert_same("before", "after");
        snapshot.assert_untouched();
    });
}
