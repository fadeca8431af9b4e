//! Hooks start no process, leave nothing behind and pass the linter.

use std::time::{Duration, SystemTime};

use super::session::Seen;
use super::{Manager, ODD_NAME, Session, Shell, add_cudnn, everywhere, installed, with_cuda};
use crate::support::{Prefix, Scratch, files};

/// The processes that reading the prefix's activate script starts, by strace, and the session that read it.
fn processes(scratch: &Scratch, shell: Shell, manager: Manager, prefix: &Prefix) -> (Vec<String>, Seen) {
    let hook = prefix.join(format!("etc/conda/activate.d/~~cuda-shim.{}", shell.extension()));
    let session = Session::new(scratch, shell);
    let session = match manager.is_conda() {
        true if hook.exists() => session.given("CONDA_PREFIX", prefix).source(hook),
        true => session,
        false => session.activate(manager, prefix),
    };
    let log = scratch.path("strace.log");
    let strace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=fork,vfork,clone,clone3", "-o", log.as_str()];
    let seen = session.look("active").run_through(&strace);
    let starts = |line: &&str| ["fork(", "clone(", "clone3("].iter().any(|call| line.contains(call));
    let calls = files::read(log);
    (calls.lines().filter(starts).filter(|line| !line.contains("CLONE_THREAD")).map(str::to_owned).collect(), seen)
}

#[test]
fn a_hook_starts_no_process_unless_something_changed() {
    everywhere(Manager::HOOKS, |scratch, shell, manager| {
        let prefix = with_cuda(scratch, manager, "env");
        // csh checks once more if packages changed in the very second of the install.
        for folder in files::descendants(&prefix).into_iter().filter(|path| path.is_dir()) {
            std::fs::File::open(folder).unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
        }
        // The first start of a shell fills its caches.
        processes(scratch, shell, manager, &prefix);
        let without_us = processes(scratch, shell, manager, &prefix).0.len();
        scratch.install(&prefix).succeeds();
        let (fresh, seen) = processes(scratch, shell, manager, &prefix);
        assert_eq!(fresh.len(), without_us, "{fresh:#?}");
        seen.assert_is("active", "CUDA_HOME", prefix.root());

        add_cudnn(manager, &prefix, "9.13.0");
        assert!(processes(scratch, shell, manager, &prefix).0.len() > without_us);
    });
}

#[test]
fn no_variable_function_or_alias_of_ours_outlives_leaving() {
    everywhere(Manager::HOOKS_AND_ENV, |scratch, shell, manager| {
        let prefix = installed(scratch, manager, "env");
        add_cudnn(manager, &prefix, "9.13.0");
        let dump = scratch.path("dump");
        let listing = match shell {
            Shell::Bash => "{ compgen -v; declare -F | cut -d ' ' -f 3; }",
            Shell::Zsh => "print -l ${(k)parameters} ${(k)functions}",
            Shell::Dash => {
                "{ set; type hash _cuda_shim_leave _cuda_shim_step _cuda_shim_refresh | grep function || :; }"
            }
            Shell::Fish => "begin; set -n; functions -an; end",
            Shell::Tcsh => "(set; alias)",
            Shell::Pwsh => "(Get-ChildItem variable:, function:, alias:).Name",
        };
        let session = Session::new(scratch, shell).activate(manager, &prefix).deactivate(manager, &prefix);
        session.line(format!("{listing} > {dump}")).run();
        let names = files::read(dump);
        let ours = |line: &&str| {
            let name = line.split(['=', '\t', ' ']).next().unwrap().to_lowercase();
            name.starts_with("_cuda_shim") || ["hash", "rehash", "deactivate", "step-frame"].contains(&name.as_str())
        };
        assert!(names.lines().count() > 5, "{names}");
        assert_eq!(names.lines().filter(ours).collect::<Vec<_>>(), [""; 0]);
    });
}

#[test]
fn generated_sh_passes_shellcheck() {
    let scratch = Scratch::new();
    let (conda, venv) =
        (installed(&scratch, Manager::Micromamba, ODD_NAME), installed(&scratch, Manager::Venv, "venv"));
    let script = files::read(venv.join("bin/activate"));
    let block = &script[script.find("# >>> cuda-shim").unwrap()..];
    let printed = |name: &str, flags: &[&str]| {
        files::write(scratch.path(name), scratch.shim_in(&venv, "env").args(flags).succeeds().stdout)
    };
    let mut scripts =
        vec![files::write(scratch.path("block"), block), printed("env", &[]), printed("undo", &["--undo"])];
    let in_prefixes = [conda.join("etc"), conda.join("lib/cuda-shim/shell"), venv.join("lib/cuda-shim/shell")];
    scripts.extend(in_prefixes.iter().flat_map(files::descendants).filter(|path| path.extension() == Some("sh")));
    assert_eq!(scripts.len(), 7, "{scripts:#?}");
    let check = || scratch.command("shellcheck").arg("--shell=sh");
    check().args(scripts).succeeds();

    scratch.activated(&conda, "cuda-shim uninstall").succeeds();
    check().arg(conda.join("etc/conda/deactivate.d/00-cuda-shim.sh")).succeeds();
}
