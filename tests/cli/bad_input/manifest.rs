//! A manifest that cannot be trusted stops the commands that would act on it.

use crate::support::made_up::Toolkit;
use crate::support::root::assert_toolkit_is;
use crate::support::{Prefix, Scratch, Snapshot, files};

fn installed() -> (Scratch, Prefix, String) {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    scratch.install(&prefix).succeeds();
    let text = files::read(prefix.manifest());
    (scratch, prefix, text)
}

#[track_caller]
fn assert_refused(scratch: &Scratch, prefix: &Prefix, cause: &str) {
    let everything = Snapshot::of(scratch.path(""));
    for command in ["install", "uninstall"] {
        scratch.shim_in(prefix, command).exits(1).says(prefix.manifest()).says(cause);
    }
    everything.assert_untouched();
}

#[test]
fn one_that_is_cut_anywhere() {
    let (scratch, prefix, text) = installed();
    // TOML that is cut at the end of a line still parses. A sample of the lines is enough.
    let line_ends = text.trim_end().match_indices('\n').map(|(at, _)| at + 1).rev().step_by(23);
    for length in line_ends.chain([0, text.len() / 2, text.len() - 2]) {
        files::write(prefix.manifest(), &text[..length]);
        assert_refused(&scratch, &prefix, "truncated");
    }
}

#[test]
fn one_from_a_newer_format() {
    let (scratch, prefix, text) = installed();
    for newer in [text.replace("format = 1", "format = 2"), "format = 7\nowned = 'in another shape'".to_owned()] {
        files::write(prefix.manifest(), newer);
        assert_refused(&scratch, &prefix, "newer");
    }
}

#[test]
fn one_that_names_a_path_outside_the_prefix() {
    let (scratch, prefix, text) = installed();
    // The same bytes as an owned file, so that only its place protects it.
    let outside_file = files::write(scratch.path("outside/cuda.pc"), files::read(prefix.join("lib/pkgconfig/cuda.pc")));
    let empty = files::folder(scratch.path("outside/empty"));
    files::link(prefix.join("way-out"), "../outside");
    for path in [outside_file.as_str(), "../outside/cuda.pc", "lib/../../outside/cuda.pc", "way-out/cuda.pc"] {
        files::write(prefix.manifest(), text.replace("\"lib/pkgconfig/cuda.pc\"", &format!("{path:?}")));
        assert_refused(&scratch, &prefix, path);
    }
    for path in [empty.as_str(), "way-out/empty"] {
        files::write(prefix.manifest(), text.replace("\nfolders = [", &format!("\nfolders = [{path:?}, ")));
        assert_refused(&scratch, &prefix, path);
    }
}

#[test]
fn something_that_is_no_manifest_at_all() {
    let (scratch, prefix, _) = installed();
    for (make, cause) in [
        ("mkfifo", "not a regular file"),
        ("mkdir", "not a regular file"),
        ("truncate --size 64G", "larger than"),
        ("ln -s manifest.toml", "symbolic links"),
        (r"printf '\377' >", "malformed"),
    ] {
        files::remove(prefix.manifest());
        scratch.bash(&format!(r#"{make} "$1""#)).arg(prefix.manifest()).succeeds();
        assert_refused(&scratch, &prefix, cause);
    }
}

#[test]
fn the_advised_way_out_leads_back_to_a_working_install() {
    let (scratch, prefix, text) = installed();
    files::write(prefix.manifest(), &text[..text.len() / 2]);
    scratch.install(&prefix).exits(1).says("--force");
    files::remove(prefix.manifest());
    scratch.install(&prefix).arg("--force").succeeds();
    assert_eq!(scratch.activated_pc_field(&prefix, "cudnn", "Version"), "9.1.7");
    scratch.shim_in(&prefix, "uninstall").succeeds();
    let left: Vec<_> = files::descendants(&prefix).into_iter().filter(|path| path.as_str().ends_with(".pc")).collect();
    assert_eq!(left, [""; 0]);
}

#[test]
fn the_fix_for_a_damaged_manifest_leaves_no_file_after_uninstall() {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    let [old, new] = ["12.4", "14.0"].map(|release| Toolkit::new(release).nvidia(scratch.path(release)));
    scratch.install(&prefix).env("CUDA_HOME", old).succeeds();
    files::write(prefix.manifest(), &files::read(prefix.manifest())[..300]);

    let refusal = scratch.install(&prefix).env("CUDA_HOME", &new).exits(1);
    let fix = refusal.stderr.lines().find_map(|line| line.strip_prefix("  fix: ")).unwrap();
    scratch.bash(fix).env("CUDA_HOME", &new).succeeds();
    assert_toolkit_is(&prefix, new);
    scratch.shim_in(&prefix, "uninstall").succeeds();
    let left: Vec<_> = files::descendants(&prefix).into_iter().filter(|path| !path.is_dir()).collect();
    assert_eq!(left, [prefix.join("conda-meta/history")]);
}

#[test]
fn the_fix_for_a_damaged_manifest_keeps_the_downloaded_compiler() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.8").wheels(&prefix);
    Toolkit::new("12.8").conda(&scratch.compiler_folder("12.8"));
    scratch.install(&prefix).succeeds();
    files::write(prefix.manifest(), &files::read(prefix.manifest())[..300]);

    let refusal = scratch.install(&prefix).exits(1);
    let fix = refusal.stderr.lines().find_map(|line| line.strip_prefix("  fix: ")).unwrap();
    scratch.bash(fix).succeeds();
    scratch.command(prefix.root().join("bin/nvcc")).succeeds().prints("release 12.8");
}
