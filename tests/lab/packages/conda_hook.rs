//! The conda package's own hook, which sets an environment up at its first activation.

use crate::support::made_up::{Part, Toolkit};
use crate::support::{BINARY, Prefix, Scratch, Snapshot, files, lab};

const SHOW_HOME: &str = r#"echo "${CUDA_HOME-unset}""#;

/// A conda environment with the files that the package would bring.
fn with_package(scratch: &Scratch) -> Prefix {
    let prefix = scratch.conda_prefix("an env");
    scratch.command("cp").arg("-R").arg(lab::source("../packaging/conda/files/.")).arg(prefix.as_str()).succeeds();
    files::link(prefix.join("bin/cuda-shim"), BINARY);
    files::folder(prefix.join("lib"));
    prefix
}

fn with_package_and_cuda(scratch: &Scratch) -> Prefix {
    let prefix = with_package(scratch);
    Toolkit::new("12.4").conda(&prefix);
    prefix
}

#[test]
fn the_first_activation_exports_and_its_deactivation_restores_in_every_shell() {
    let conda = |shell: &str, action: &str| format!("conda shell.{shell} {action} > '{action}.ps1'");
    for (program, shell, source) in [
        ("bash", "posix", "source"),
        ("zsh", "posix", "source"),
        ("fish", "fish", "source"),
        ("tcsh", "csh", "source"),
        ("pwsh", "powershell", "."),
    ] {
        let scratch = Scratch::new();
        let prefix = with_package_and_cuda(&scratch);
        // PowerShell reads only files of this extension, and the other shells do not mind it.
        let script = [
            format!("conda shell.{shell} activate '{}' > activate.ps1", prefix.as_str()),
            format!("{source} ./activate.ps1\nprintenv CUDA_HOME"),
            conda(shell, "deactivate"),
            format!("{source} ./deactivate.ps1\nprintenv CUDA_HOME\n"),
        ];
        let script = files::write(scratch.path("script.ps1"), script.join("\n"));
        let shells = lab::piece("shells").join("bin");
        let outcome = scratch.command(program).on_path(shells).arg(script).env("CUDA_HOME", "before").succeeds();
        assert_eq!(outcome.stdout, format!("{}\nbefore\n", prefix.root()), "{outcome}");
    }
}

#[test]
fn later_activations_are_silent() {
    let scratch = Scratch::new();
    let prefix = with_package_and_cuda(&scratch);
    scratch.activated(&prefix, "").succeeds().says("12.4");
    let outcome = scratch.activated(&prefix, SHOW_HOME).succeeds();
    assert_eq!((outcome.stdout.trim(), outcome.stderr.as_str()), (prefix.root().as_str(), ""));
}

#[test]
fn without_cuda_it_is_silent_until_cuda_arrives() {
    let scratch = Scratch::new();
    let prefix = with_package(&scratch);
    let before = Snapshot::of(&prefix);
    let outcome = scratch.activated(&prefix, SHOW_HOME).succeeds();
    assert_eq!((outcome.stdout.as_str(), outcome.stderr.as_str()), ("unset\n", ""));
    before.assert_untouched();

    Toolkit::new("12.4").conda(&prefix);
    scratch.activated(&prefix, SHOW_HOME).succeeds().prints(prefix.root());
}

#[test]
fn uninstall_holds_until_the_next_install() {
    let scratch = Scratch::new();
    let prefix = with_package_and_cuda(&scratch);
    scratch.activated(&prefix, "cuda-shim uninstall; micromamba deactivate").succeeds();
    scratch.activated(&prefix, SHOW_HOME).succeeds().prints("unset");
    assert!(!prefix.manifest().exists());

    scratch.install(&prefix).succeeds();
    assert!(!prefix.join("etc/cuda-shim/uninstalled").exists());
    scratch.activated(&prefix, SHOW_HOME).succeeds().prints(prefix.root());
}

#[test]
fn a_failure_is_shown_and_uninstall_silences_it() {
    let scratch = Scratch::new();
    let prefix = with_package(&scratch);
    Toolkit::new("12.4").without(Part::Cudart).conda(&prefix);
    scratch.activated(&prefix, SHOW_HOME).succeeds().prints("unset").says("cuda.h").says("cuda-shim uninstall");

    scratch.shim_in(&prefix, "uninstall").succeeds();
    assert_eq!(scratch.activated(&prefix, "").succeeds().stderr, "");
}

#[test]
fn the_working_folder_chooses_nothing() {
    let scratch = Scratch::new();
    let prefix = with_package_and_cuda(&scratch);
    files::write(scratch.work().join("cuda-shim.toml"), "cuda = \"11\"\n");
    scratch.activated(&prefix, SHOW_HOME).succeeds().prints(prefix.root());
}

#[test]
fn a_package_build_and_a_disabled_shell_are_left_alone() {
    let scratch = Scratch::new();
    let prefix = with_package_and_cuda(&scratch);
    let before = Snapshot::of(&prefix);
    for variable in ["CONDA_BUILD", "CUDA_SHIM_DISABLE"] {
        scratch.activated(&prefix, SHOW_HOME).env(variable, "1").succeeds().prints("unset");
    }
    before.assert_untouched();
}

#[test]
fn what_a_removed_package_leaves_still_works_and_can_be_uninstalled() {
    let scratch = Scratch::new();
    let prefix = with_package_and_cuda(&scratch);
    files::remove(prefix.join("bin/cuda-shim"));
    files::executable(prefix.join("bin/cuda-shim"), fs_err::read(BINARY).unwrap());
    scratch.activated(&prefix, "").succeeds();

    files::remove(prefix.join("bin/cuda-shim"));
    files::remove(prefix.join("etc/conda/activate.d/~cuda-shim-setup.sh"));
    files::write(prefix.join("conda-meta/history"), "removed");
    let without_the_binary = format!("{}/bin:/usr/bin:/bin", lab::piece("tools"));
    scratch.activated(&prefix, SHOW_HOME).env("PATH", without_the_binary).succeeds().prints(prefix.root());

    scratch.shim_in(&prefix, "uninstall").succeeds();
    assert!(!prefix.join("lib/cuda-shim").exists() && !prefix.join("etc/cuda-shim").exists());
}
