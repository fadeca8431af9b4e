//! The next activation is right after packages change or the environment moves, or it says what to do.

use std::time::{Duration, SystemTime};

use camino::Utf8Path;

use super::managers::assert_independent;
use super::session::Seen;
use super::{Manager, Session, Shell, add_cudnn, everywhere, installed, with_cuda};
use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{BINARY, Prefix, Scratch, Snapshot, files};

fn packages(manager: Manager, prefix: &Prefix) -> camino::Utf8PathBuf {
    if manager.is_conda() { prefix.join("conda-meta") } else { prefix.site_packages() }
}

fn set_time(folder: &Utf8Path, time: SystemTime) {
    std::fs::File::open(folder).unwrap().set_modified(time).unwrap();
}

/// Activates and leaves, looking `before`, while `active` and `after`.
fn visit<'a>(scratch: &'a Scratch, shell: Shell, manager: Manager, prefix: &Prefix) -> Session<'a> {
    let session = Session::under(scratch, shell, manager).look("before").activate(manager, prefix).look("active");
    session.deactivate(manager, prefix).look("after")
}

#[track_caller]
fn assert_one_line_and_nothing_exported(seen: &Seen, advice: &str) {
    assert_eq!(seen.outcome.says(advice).stderr.lines().count(), 1, "{}", seen.outcome);
    seen.assert_nowhere("active", "cuda-shim/toolkit");
    seen.assert_same("before", "after");
}

#[test]
fn a_package_that_is_added_upgraded_or_removed_shows_at_the_next_activation() {
    everywhere(Manager::HOOKS, |scratch, shell, manager| {
        let prefix = installed(scratch, manager, "env");
        let pc = prefix.join("lib/pkgconfig/cudnn.pc");
        for version in ["9.12.0", "9.13.0"] {
            add_cudnn(manager, &prefix, version);
            visit(scratch, shell, manager, &prefix).run().assert_is("active", "CUDNN_ROOT", prefix.root());
            assert!(files::read(&pc).contains(&format!("Version: {version}")));
            let made = |path: &camino::Utf8PathBuf| {
                let ours = ["lib/cuda-shim", "lib/cmake", "lib/pkgconfig"]
                    .iter()
                    .any(|folder| path.starts_with(prefix.join(folder)));
                path.file_name().unwrap().contains("cudnn") && !ours
            };
            for path in files::descendants(&prefix).into_iter().rev().filter(made) {
                files::remove(path);
            }
        }
        visit(scratch, shell, manager, &prefix).run().assert_unset("active", "CUDNN_ROOT");
        assert!(!pc.exists());
    });
}

#[test]
fn a_change_in_the_same_second_or_to_an_older_time_is_seen() {
    everywhere(&[Manager::Micromamba], |scratch, shell, manager| {
        // A stamp cannot be written before this second, just as if it had been written during it.
        let second = SystemTime::UNIX_EPOCH + Duration::from_secs(4_000_000_000);
        for (name, later) in [("same", second + Duration::from_millis(10)), ("older", second - Duration::from_secs(5))]
        {
            let prefix = with_cuda(scratch, manager, name);
            set_time(&packages(manager, &prefix), second);
            scratch.install(&prefix).succeeds();
            add_cudnn(manager, &prefix, "9.13.0");
            set_time(&packages(manager, &prefix), later);
            visit(scratch, shell, manager, &prefix).run().assert_is("active", "CUDNN_ROOT", prefix.root());
        }
    });
}

#[test]
fn a_copied_or_moved_environment_points_at_its_own_files() {
    everywhere(Manager::HOOKS, |scratch, shell, manager| {
        let original = installed(scratch, manager, "original");
        let [copy, moved] = ["copy", "moved"].map(|name| Prefix::at(scratch.path(name)));
        let snapshot = Snapshot::of(&original);
        scratch.command("cp").args(["-a", original.as_str(), copy.as_str()]).succeeds();
        let seen = visit(scratch, shell, manager, &copy).run();
        assert_independent(&seen, "active", &copy, &original);
        seen.assert_same("before", "after");
        snapshot.assert_untouched();

        std::fs::rename(&*original, &*moved).unwrap();
        assert_independent(&visit(scratch, shell, manager, &moved).run(), "active", &moved, &original);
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
    let seen = visit(&scratch, Shell::Bash, manager, &prefix).given("CUDA_HOME", &other).run();
    seen.assert_is("active", "CUDNN_ROOT", prefix.root());
    assert!(files::real(prefix.root().join("include/cuda.h")).starts_with(chosen));
}

#[test]
fn hooks_outlive_the_binary_that_installed_and_say_what_to_do_without_their_copy() {
    everywhere(Manager::HOOKS, |scratch, shell, manager| {
        let prefix = with_cuda(scratch, manager, "env");
        let binary = files::folder(scratch.path("elsewhere")).join("cuda-shim");
        scratch.command("cp").args([BINARY, binary.as_str()]).succeeds();
        scratch.command(&binary).args(["install", "--prefix", prefix.as_str()]).succeeds();
        files::remove(binary);
        let without = || visit(scratch, shell, manager, &prefix).without_the_binary();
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
    everywhere(Manager::HOOKS, |scratch, shell, manager| {
        let prefix = installed(scratch, manager, "env");
        let visit_read_only = || {
            let read_only = super::ReadOnly::new(scratch, &prefix);
            visit(scratch, shell, manager, &prefix).run_through(read_only.wrapper())
        };
        files::write(packages(manager, &prefix).join("unrelated"), "");
        let seen = visit_read_only();
        seen.assert_is("active", "CUDA_HOME", prefix.root());
        assert_eq!(seen.outcome.stderr, "");

        add_cudnn(manager, &prefix, "9.13.0");
        assert_one_line_and_nothing_exported(&visit_read_only(), "cuda-shim env");
    });
}

#[test]
fn when_cuda_is_gone_one_line_says_so_and_nothing_is_exported() {
    everywhere(&[Manager::Venv], |scratch, shell, manager| {
        let prefix = installed(scratch, manager, "env");
        files::children(prefix.site_packages()).into_iter().for_each(files::remove);
        let seen = visit(scratch, shell, manager, &prefix).run_through(&[]);
        assert_one_line_and_nothing_exported(&seen, "pip install");
    });
}

#[test]
fn a_hook_waits_a_bounded_time_for_the_lock() {
    let (scratch, manager) = (Scratch::new(), Manager::Venv);
    let prefix = installed(&scratch, manager, "env");
    add_cudnn(manager, &prefix, "9.13.0");
    let lock = std::fs::File::open(&*prefix).unwrap();
    lock.lock().unwrap();
    let seen = visit(&scratch, Shell::Bash, manager, &prefix).given("CUDA_SHIM_LOCK_TIMEOUT", "0.1").run_through(&[]);
    assert_one_line_and_nothing_exported(&seen, "activate again");
    lock.unlock().unwrap();
    visit(&scratch, Shell::Bash, manager, &prefix).run().assert_is("active", "CUDNN_ROOT", prefix.root());
}

#[test]
fn a_prefix_reached_through_a_link_keeps_its_real_path() {
    everywhere(Manager::HOOKS, |scratch, shell, manager| {
        let prefix = installed(scratch, manager, "env");
        let snapshot = Snapshot::of(&prefix);
        let seen = visit(scratch, shell, manager, &Prefix::at(files::link(scratch.path("link"), &prefix))).run();
        seen.assert_is("active", "CUDA_HOME", prefix.root());
        seen.assert_same("before", "after");
        snapshot.assert_untouched();
    });
}
