//! What an activation notices, and what it then does.

use std::process::Stdio;

use super::installed_venv;
use crate::support::made_up::{AddOn, Toolkit, made_up_compiler, write_limits};
use crate::support::{Prefix, Scratch, Snapshot, files};

fn remove_wheels(prefix: &Prefix) {
    files::children(prefix.site_packages()).into_iter().for_each(files::remove);
}

#[test]
fn sixty_four_activations_right_after_an_upgrade_all_get_the_new_cuda() {
    let scratch = Scratch::new();
    let prefix = installed_venv(&scratch, "env", "13.0");
    remove_wheels(&prefix);
    Toolkit::new("13.1").wheels(&prefix);
    // Each shell waits for the end of its input, so that all start together.
    let script = r#"read -r _ || :; . "$1/bin/activate"; "$CUDACXX" --version"#;
    let start = |_| {
        let mut command = scratch.bash(script).arg(prefix.as_str()).into_command();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let mut shells: Vec<_> = (0..64).map(start).collect();
    shells.iter_mut().for_each(|shell| drop(shell.stdin.take()));
    let mut messages = String::new();
    for shell in shells {
        let output = shell.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("release 13.1"), "{output:?}");
        messages += &String::from_utf8_lossy(&output.stderr);
    }
    assert!(messages.lines().count() == 1 && messages.contains("has changed from 13.0"), "{messages}");
}

#[test]
fn only_install_follows_a_retargeted_link() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    let [old, new] = ["12.4", "13.0"].map(|release| Toolkit::new(release).nvidia(scratch.path(release)));
    let link = files::link(scratch.path("cuda"), &old);
    scratch.install(&prefix).args(["--cuda", link.as_str()]).succeeds();

    files::link(&link, &new);
    AddOn::cudnn("9.1.0").for_cuda(12).wheel(&prefix);
    scratch.shim_in(&prefix, "run").args(["--", "nvcc", "--version"]).succeeds().prints("release 12.4");
    let outcome = scratch.activated(&prefix, r#"nvcc --version; test -f "$CUDNN_ROOT/include/cudnn.h""#).succeeds();
    assert_eq!(outcome.prints("release 12.4").stderr, "");

    scratch.install(&prefix).succeeds();
    scratch.activated(&prefix, "nvcc --version").succeeds().prints("release 13.0");
}

#[test]
fn a_refresh_takes_no_toolkit_of_the_systems_that_install_did_not_choose() {
    let scratch = Scratch::new();
    let [without_nvcc, emptied] = [("a", "12.4"), ("b", "13.0")].map(|(name, it)| installed_venv(&scratch, name, it));
    Toolkit::new("12.4").system(&scratch.sysroot());
    AddOn::cudnn("9.1.0").for_cuda(12).wheel(&without_nvcc);
    remove_wheels(&emptied);

    let script = r#"echo "[${CUDACXX-}] [${CUDNN_ROOT-}]""#;
    scratch.activated(&without_nvcc, script).succeeds().prints(format!("[] [{}]", without_nvcc.root()));
    scratch.activated(&emptied, script).succeeds().prints("[] []").says("CUDA is not set up");
    scratch.install(&emptied).succeeds();
    scratch.activated(&emptied, "nvcc --version").succeeds().prints("release 12.4");
}

#[test]
fn the_fix_for_a_toolkit_that_is_gone_chooses_again() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    let chosen = Toolkit::new("12.4").system(&scratch.sysroot());
    scratch.install(&prefix).succeeds();
    files::remove(chosen);
    Toolkit::new("11.8").system(&scratch.sysroot());

    let installed = Snapshot::of(&prefix);
    let outcome = scratch.activated(&prefix, r#"echo "[${CUDA_HOME-}]""#).succeeds();
    let (_, fix) = outcome.prints("[]").says("not on this machine").stderr.split_once("fix: ").unwrap();
    installed.assert_untouched();
    scratch.bash(fix).succeeds();
    scratch.activated(&prefix, "nvcc --version").succeeds().prints("release 11.8");
}

#[test]
fn an_upgraded_gcc_that_nvcc_rejects_is_replaced() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("13.0").wheels(&prefix);
    write_limits(&prefix.site_packages().join("nvidia/cu13/include/crt/host_config.h"), 13, 17);
    let compilers = scratch.path("compilers");
    made_up_compiler(&scratch, &compilers.join("g++"), 13);
    made_up_compiler(&scratch, &compilers.join("g++-12"), 12);
    scratch.install(&prefix).on_path(&compilers).succeeds();
    let host_compiler = || scratch.activated(&prefix, r#"printf %s "${CUDAHOSTCXX-}""#).succeeds().stdout;
    assert_eq!(host_compiler(), "");

    // The cache compares a compiler's size and its mtime in whole seconds. Three digits change the size.
    made_up_compiler(&scratch, &compilers.join("g++"), 100);
    assert_eq!(host_compiler(), compilers.join("g++-12"));
}

#[test]
fn cudnn_that_is_copied_in_by_hand_is_found_and_so_is_a_newer_one_copied_over_it() {
    for place in ["prefix", "outside toolkit"] {
        let scratch = Scratch::new();
        let prefix = scratch.conda_prefix("env");
        let (include, lib) = if place == "outside toolkit" {
            let toolkit = Toolkit::new("13.0").system(&scratch.sysroot());
            (toolkit.join("include"), toolkit.join("lib64"))
        } else {
            Toolkit::new("13.0").conda(&prefix);
            (files::folder(prefix.join("include")), files::folder(prefix.join("lib")))
        };
        scratch.install(&prefix).succeeds();
        for version in ["9.12.0", "9.13.0"] {
            let download = AddOn::cudnn(version).for_cuda(13).tarball(scratch.path(version));
            let copy = r#"cp "$1"/include/* "$2"; cp -P "$1"/lib/* "$3""#;
            scratch.bash(copy).args([&download, &include, &lib]).succeeds();
            assert_eq!(scratch.activated_pc_field(&prefix, "cudnn", "Version"), version, "in the {place}");
        }
    }
}

#[test]
fn without_its_wheels_a_prefix_hides_no_other_nvcc_and_has_cuda_again_when_they_return() {
    for enter in [r#". "$1/bin/activate""#, r#"cuda-shim env --prefix "$1" || :; PATH=$1/bin:$PATH"#] {
        let scratch = Scratch::new();
        let prefix = scratch.venv("env");
        let empty = Snapshot::of(&prefix);
        Toolkit::new("13.0").wheels(&prefix);
        scratch.install(&prefix).args(["--arch", "80"]).succeeds();
        remove_wheels(&prefix);

        let other = Toolkit::new("12.4").nvidia(scratch.path("other"));
        let script = format!(r#"{enter}; echo "[${{CUDA_HOME-}}]"; nvcc --version"#);
        let outcome = scratch.bash(&script).arg(prefix.as_str()).on_path(other.join("bin")).succeeds();
        outcome.prints("[]").prints("release 12.4").says("fix: ");
        for path in ["bin/nvcc", "lib/cmake", "lib/pkgconfig", "lib/cuda-shim/toolkit"] {
            assert!(prefix.join(path).symlink_metadata().is_err(), "{path} is still there");
        }

        Toolkit::new("13.0").wheels(&prefix);
        let outcome = scratch.activated(&prefix, r#"nvcc --version; echo "[$CUDAARCHS]""#).succeeds();
        assert_eq!(outcome.prints("release 13.0").prints("[80]").stderr, "");

        remove_wheels(&prefix);
        scratch.activated(&prefix, "").succeeds().says("CUDA is not set up");
        scratch.shim_in(&prefix, "uninstall").succeeds();
        empty.assert_restored();
    }
}

#[test]
fn the_fix_for_a_damaged_activation_file_works() {
    let scratch = Scratch::new();
    let prefix = installed_venv(&scratch, "env", "13.0");
    files::write(prefix.join("lib/cuda-shim/watched.txt"), "1 2");
    assert_eq!(scratch.activated(&prefix, "nvcc --version").succeeds().prints("release 13.0").stderr, "");

    files::write(prefix.join("lib/cuda-shim/activation.txt"), "activate set:X");
    let outcome = scratch.activated(&prefix, r#"echo "[${CUDA_HOME-}]""#).succeeds();
    let (_, fix) = outcome.prints("[]").says("activation.txt was edited").stderr.split_once("fix: ").unwrap();
    scratch.bash(fix).succeeds();
    assert_eq!(scratch.activated(&prefix, "nvcc --version").succeeds().prints("release 13.0").stderr, "");
}

#[test]
fn a_plain_folder_gets_the_binary_and_the_files_that_a_hook_reads() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("plain");
    let toolkit = Toolkit::new("13.0").system(&scratch.sysroot());
    scratch.install(&prefix).succeeds();
    let cudnn = AddOn::cudnn("9.13.0").for_cuda(13).tarball(scratch.path("cudnn"));
    scratch.bash(r#"cp "$1"/include/* "$2/include"; cp -P "$1"/lib/* "$2/lib64""#).args([&cudnn, &toolkit]).succeeds();
    let refresh =
        scratch.command(prefix.join("lib/cuda-shim/cuda-shim")).args(["install", "--prefix", prefix.as_str()]);
    refresh.succeeds();

    let operation = format!("\nactivate set:CUDNN_ROOT={}\n", prefix.root());
    assert!(files::read(prefix.join("lib/cuda-shim/activation.txt")).contains(&operation));
    let header = files::real(toolkit.join("include/cudnn.h"));
    let stat = scratch.command("stat").args(["--printf", r"%.9Y %s %i", header.as_str()]).succeeds().stdout;
    let line = format!("{} {header}\n", stat.replace('.', ""));
    assert!(files::read(prefix.join("lib/cuda-shim/watched.txt")).contains(&line), "{line}");
}

#[test]
fn activation_notices_an_add_on_that_the_system_gained() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("venv");
    Toolkit::new("12.4").system(&scratch.sysroot());
    let cache = files::write(scratch.sysroot().join("etc/ld.so.cache"), "");
    scratch.install(&prefix).succeeds();
    AddOn::cudnn("9.1.0").for_cuda(12).system(&scratch.sysroot());
    files::write(cache, "rewritten");
    scratch.activated(&prefix, "echo \"$CUDNN_ROOT\"").succeeds().prints(prefix.root().as_str());
}
