//! The commands name the same toolkit, and the same faults in it.

use crate::support::doctor::Report;
use crate::support::made_up::{Part, TARGET, Toolkit};
use crate::support::{Prefix, Run, Scratch, files};

/// The release that each command names, given the same shell. `install` chooses anew, so it is asked only
/// if `with_install`.
fn answers(
    scratch: &Scratch,
    prefix: &Prefix,
    shell: impl Fn(Run) -> Run,
    with_install: bool,
) -> Vec<(&'static str, String)> {
    let command = |name: &str| shell(scratch.shim_in(prefix, name));
    let of_json =
        |name: &str| command(name).arg("--json").outcome().json()["toolkit"]["version"].as_str().unwrap().to_owned();
    let of_root = |run: Run| run.succeeds().stdout.trim().trim_start_matches("CUDA Version ").to_owned();
    let show = r#"cat "$CUDA_HOME/version.txt""#;
    let mut answers = vec![
        ("list", of_json("list")),
        ("doctor", of_json("doctor")),
        ("run", of_root(command("run").args(["--", "sh", "-c", show]))),
        ("env", of_root(shell(scratch.bash(&format!("eval \"$(cuda-shim env --prefix {prefix})\"; {show}"))))),
    ];
    if prefix.manifest().exists() {
        answers.push(("activation", of_root(shell(scratch.activated(prefix, show)))));
    }
    if with_install {
        let table = command("install").arg("--dry-run").succeeds().stdout;
        answers.push(("install", table.split_whitespace().nth(1).unwrap().to_owned()));
    }
    answers
}

#[track_caller]
fn assert_all_name(answers: &[(&str, String)], version: &str) {
    assert!(answers.iter().all(|(_, answer)| answer == version), "expected {version}: {answers:?}");
}

fn conda_without_nvcc(scratch: &Scratch) -> Prefix {
    let prefix = scratch.conda_prefix("env");
    Toolkit::new("12.4").without(Part::Nvcc).conda(&prefix);
    prefix
}

#[test]
fn before_an_install_the_shell_decides_for_every_command_and_afterwards_the_record_does() {
    for variable in ["PATH", "CUDA_HOME", "CUDACXX"] {
        let scratch = Scratch::new();
        let prefix = conda_without_nvcc(&scratch);
        let other = Toolkit::new("12.9").nvidia(scratch.path("other"));
        let shell = |run: Run| match variable {
            "PATH" => run.on_path(other.join("bin")),
            "CUDACXX" => run.env(variable, other.join("bin/nvcc")),
            _ => run.env(variable, &other),
        };
        assert_all_name(&answers(&scratch, &prefix, shell, true), "12.9.99");

        scratch.install(&prefix).succeeds();
        assert_all_name(&answers(&scratch, &prefix, shell, false), "12.4.99");
        let listed = shell(scratch.shim_in(&prefix, "list")).succeeds();
        listed.prints(format!("{other} (nvidia)")).prints("the last `install` did not choose it");

        shell(scratch.install(&prefix)).succeeds().says("the toolkit has changed");
        assert_all_name(&answers(&scratch, &prefix, |run| run, false), "12.9.99");
    }
}

#[test]
fn a_config_file_changes_every_commands_answer_alike() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("env");
    for release in ["12.4", "13.0"] {
        Toolkit::new(release).system(&scratch.sysroot());
    }
    scratch.install(&prefix).succeeds();
    files::write(scratch.work().join("cuda-shim.toml"), "cuda = 12\n");
    assert_all_name(&answers(&scratch, &prefix, |run| run, true), "12.4.99");
}

#[test]
fn require_fails_for_exactly_what_doctor_calls_an_error() {
    for (file, required) in [
        ("bin/ptxas".to_owned(), "nvcc"),
        ("nvvm/bin/cicc".to_owned(), "nvcc"),
        (format!("{TARGET}/include/crt"), "nvcc"),
        (format!("{TARGET}/lib/libcudart_static.a"), "nvcc"),
        (format!("{TARGET}/lib/libnvrtc-builtins.so.12.4.99"), "nvrtc"),
    ] {
        let scratch = Scratch::new();
        let prefix = scratch.made_up_conda("env");
        scratch.install(&prefix).args(["--require", required, "--dry-run"]).succeeds();
        files::remove(prefix.join(&file));
        let finding = Report::of(scratch.shim_in(&prefix, "doctor").arg("--json")).finds("error", "missing-part");
        scratch
            .install(&prefix)
            .args(["--require", required])
            .exits(1)
            .says(format!("for {required}, which is required"))
            .says(finding.fix.split_once("#").unwrap().1);
    }
}

#[test]
fn a_compiler_that_only_path_added_to_a_list_of_folders_stays() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    let store = scratch.work().join("store");
    let compiler = Toolkit::new("12.4").nvidia(store.join("nvcc"));
    let runtime = Toolkit::new("12.4").without(Part::Nvcc).nvidia(store.join("cudart"));
    let extra = files::write(store.join("extra/include/extra.h"), "");
    for folder in ["targets", "include", "lib64"] {
        files::remove(compiler.join(folder));
    }
    scratch.install(&prefix).args(["--cuda", "store/cudart;store/extra"]).on_path(compiler.join("bin")).succeeds();
    files::write(prefix.site_packages().join("a-new-package"), "");
    scratch.shim_in(&prefix, "env").cwd(scratch.home()).succeeds();
    scratch.command(prefix.join("bin/nvcc")).succeeds().prints("release 12.4");
    assert!(files::real(prefix.root().join("include/cuda.h")).starts_with(runtime));
    assert_eq!(files::real(prefix.root().join("include/extra.h")), extra);
}

#[test]
fn a_repeated_install_names_only_the_places_that_it_searched() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    scratch.install(&prefix).succeeds();
    files::children(prefix.site_packages())
        .iter()
        .filter(|path| path.as_str().contains("/nvidia"))
        .for_each(files::remove);
    let other = Toolkit::new("13.0").nvidia(scratch.path("other"));
    let run = scratch.shim_in(&prefix, "list").on_path(other.join("bin"));
    run.exits(1).says("no CUDA toolkit found").omits("nvcc on PATH").omits("CUDA_HOME").prints("did not choose it");
}
