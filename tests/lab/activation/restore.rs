//! Leaving puts back exactly what was there.

use super::session::differences;
use super::{Manager, ODD_NAME, Session, Shell, add_cudnn, in_each_shell, installed, with_cuda};
use crate::support::{BINARY, Scratch, Snapshot, files};

/// A shell with some of our variables set, some empty and the rest unset.
fn users_shell(scratch: &Scratch, shell: Shell, manager: Manager) -> Session<'_> {
    let session = Session::under(scratch, shell, manager).given("CUDA_ROOT", "/my cuda").given("CUDA_PATH", "");
    session.given("CMAKE_PREFIX_PATH", "/my prefix::/other").given("CMAKE_LIBRARY_PATH", "").record("before")
}

#[test]
fn unset_empty_and_set_variables_come_back_after_activating_twice() {
    in_each_shell(Manager::HOOKS_AND_ENV, |scratch, shell, manager| {
        let prefix = installed(scratch, manager, ODD_NAME);
        let session = users_shell(scratch, shell, manager).activate(manager, &prefix).record("once");
        let seen =
            session.activate(manager, &prefix).record("twice").deactivate(manager, &prefix).record("after").run();
        for name in ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"] {
            seen.assert_is("once", name, prefix.root());
        }
        seen.assert_is("once", "CMAKE_PREFIX_PATH", format!("{}:/my prefix::/other", prefix.root()));
        seen.assert_is("once", "CMAKE_LIBRARY_PATH", prefix.root().join("lib64/stubs"));
        assert_eq!(seen.at("once")["PATH"].contains(prefix.root().as_str()), !manager.is_conda());
        seen.assert_same("once", "twice");
        seen.assert_same("before", "after");
    });
}

#[test]
fn switching_leaves_nothing_of_the_first_environment() {
    in_each_shell(Manager::HOOKS, |scratch, shell, manager| {
        let [first, second] = ["first", "second"].map(|name| installed(scratch, manager, name));
        let plain = manager.create(scratch, "plain");
        let session = users_shell(scratch, shell, manager).activate(manager, &first).activate(manager, &second);
        let mut session =
            session.record("second").activate(manager, &plain).record("plain").deactivate(manager, &plain);
        if manager.is_conda() {
            session = session.deactivate(manager, &second).deactivate(manager, &first);
        }
        let seen = session.record("after").run();
        seen.assert_is("second", "CUDA_HOME", second.root());
        seen.assert_nowhere("second", first.root());
        seen.assert_nowhere("plain", "cuda-shim/toolkit");
        seen.assert_same("before", "after");
    });
}

#[test]
fn a_stacked_environment_hides_the_one_below_until_it_leaves() {
    in_each_shell(&[Manager::Micromamba], |scratch, shell, manager| {
        let [below, above] = ["below", "above"].map(|name| installed(scratch, manager, name));
        add_cudnn(manager, &below, "9.13.0");
        let session = users_shell(scratch, shell, manager).activate(manager, &below).record("below");
        let session = session.conda(manager, &format!("activate --stack {above}")).record("above");
        let seen = session.deactivate(manager, &above).record("back").deactivate(manager, &below).record("after").run();
        seen.assert_is("below", "CUDNN_ROOT", below.root());
        seen.assert_unset("above", "CUDNN_ROOT");
        seen.assert_is("above", "CMAKE_LIBRARY_PATH", above.root().join("lib64/stubs"));
        seen.assert_same("below", "back");
        seen.assert_same("before", "after");
    });
}

#[test]
fn a_venv_inside_a_conda_environment_hands_back_to_it() {
    in_each_shell(&[Manager::Venv, Manager::Virtualenv], |scratch, shell, manager| {
        let (outer, inner) = (installed(scratch, Manager::Micromamba, "conda"), installed(scratch, manager, "venv"));
        let session = users_shell(scratch, shell, manager).activate(Manager::Micromamba, &outer).record("outer");
        let session = session.activate(manager, &inner).record("inner").deactivate(manager, &inner).record("back");
        let seen = session.deactivate(Manager::Micromamba, &outer).record("after").run();
        seen.assert_is("inner", "CUDA_HOME", inner.root());
        seen.assert_same("outer", "back");
        seen.assert_same("before", "after");
    });
}

#[test]
fn what_the_user_changed_while_active_stays() {
    in_each_shell(Manager::HOOKS_AND_ENV, |scratch, shell, manager| {
        let prefix = installed(scratch, manager, "env");
        let session = users_shell(scratch, shell, manager).activate(manager, &prefix).export("CUDA_ROOT", "/changed");
        let session = session.export("CMAKE_PREFIX_PATH", &format!("/front:{}:/back", prefix.root()));
        let seen = session.deactivate(manager, &prefix).record("after").run();
        seen.assert_is("after", "CUDA_ROOT", "/changed");
        seen.assert_is("after", "CMAKE_PREFIX_PATH", "/front:/back");
        seen.assert_nowhere("after", prefix.as_str());
        assert!(seen.at("after").keys().all(|name| !name.starts_with("_CUDA_SHIM")));
    });
}

#[test]
fn a_subshell_of_another_language_can_leave() {
    in_each_shell(&[Manager::Micromamba, Manager::Env], |scratch, shell, manager| {
        let prefix = installed(scratch, manager, "env");
        let child = Session::new(scratch, shell).deactivate(manager, &prefix).record("child");
        let parent =
            users_shell(scratch, Shell::Bash, manager).subshell(Session::new(scratch, shell).record("child before"));
        let seen = parent.activate(manager, &prefix).record("active").subshell(child).record("parent").run();
        seen.assert_same("child before", "child");
        seen.assert_same("active", "parent");
    });
}

#[test]
fn uninstalling_while_active_still_restores_the_shell_and_the_prefix() {
    in_each_shell(Manager::HOOKS_AND_ENV, |scratch, shell, manager| {
        let prefix = with_cuda(scratch, manager, ODD_NAME);
        let snapshot = Snapshot::of(&prefix);
        scratch.install(&prefix).succeeds();
        let session = users_shell(scratch, shell, manager).activate(manager, &prefix);
        let session = session.sh(format!("cuda-shim uninstall --prefix '{prefix}' >/dev/null 2>&1"));
        session.deactivate(manager, &prefix).record("after").run().assert_same("before", "after");
        snapshot.assert_restored();
    });
}

#[test]
fn the_next_command_removes_a_leftover_deactivate_hook() {
    let manager = Manager::Micromamba;
    for reinstall in [false, true] {
        let scratch = Scratch::new();
        let prefix = with_cuda(&scratch, manager, "env");
        let snapshot = Snapshot::of(&prefix);
        scratch.install(&prefix).succeeds();
        scratch.activated(&prefix, "cuda-shim uninstall").succeeds();
        assert!(snapshot.changes().contains(&"added etc/conda/deactivate.d/00-cuda-shim.sh".to_owned()));
        if reinstall {
            scratch.install(&prefix).succeeds().omits("00-cuda-shim");
        }
        scratch.shim_in(&prefix, "uninstall").succeeds();
        snapshot.assert_restored();
    }
}

#[test]
fn a_new_install_while_active_does_not_confuse_leaving() {
    in_each_shell(Manager::HOOKS, |scratch, shell, manager| {
        let prefix = installed(scratch, manager, "env");
        let install = |arguments: &str| format!("cuda-shim install --prefix {prefix} {arguments} >/dev/null 2>&1");
        let session =
            users_shell(scratch, shell, manager).sh(install("--arch 80")).activate(manager, &prefix).record("active");
        let seen = session.sh(install("")).deactivate(manager, &prefix).record("after").run();
        assert!(seen.at("active").contains_key("CUDAARCHS"));
        seen.assert_same("before", "after");
    });
}

#[test]
fn a_shell_leaves_with_no_binary_at_all_and_keeps_what_the_user_changed() {
    for (manager, removal) in [(Manager::Micromamba, "uninstall"), (Manager::Venv, "uninstall"), (Manager::Venv, "rm")]
    {
        in_each_shell(&[manager], |scratch, shell, manager| {
            let prefix = installed(scratch, manager, ODD_NAME);
            let remove = match removal {
                "rm" => format!("rm -r '{prefix}'"),
                _ => format!("{BINARY} uninstall --prefix '{prefix}' >/dev/null 2>&1"),
            };
            let session = users_shell(scratch, shell, manager).without_the_binary().activate(manager, &prefix);
            let session = session.record("active").sh(remove).export("CUDAPATH", "/changed");
            let session = session.export("PKG_CONFIG_PATH", &format!("/front:{}/lib64/pkgconfig:/back", prefix.root()));
            let seen = session.deactivate(manager, &prefix).record("after").run();
            seen.assert_is("active", "CUDA_HOME", prefix.root());
            let mut expected = seen.at("before");
            expected.insert("CUDAPATH".into(), "/changed".into());
            expected.insert("PKG_CONFIG_PATH".into(), "/front:/back".into());
            assert_eq!(differences(&expected, &seen.at("after")), "");
        });
    }
}

#[test]
fn a_deleted_venv_leaves_from_above_or_below_a_conda_environment() {
    let conda = Manager::Micromamba;
    in_each_shell(&[Manager::Venv], |scratch, shell, venv| {
        let base = installed(scratch, conda, "conda");
        let [above, below] = ["above", "below"].map(|name| installed(scratch, venv, name));
        let session = users_shell(scratch, shell, venv).without_the_binary().activate(conda, &base).record("conda");
        let session =
            session.activate(venv, &above).sh(format!("rm -r {above}")).deactivate(venv, &above).record("back");
        let session = session.deactivate(conda, &base).activate(venv, &below).activate(conda, &base);
        let session = session.sh(format!("rm -r {below}")).deactivate(venv, &below).record("covered");
        let seen = session.deactivate(conda, &base).record("after").run();
        seen.assert_same("conda", "back");
        seen.assert_is("covered", "CUDA_HOME", base.root());
        seen.assert_same("before", "after");
    });
}

#[test]
fn a_conda_environment_that_leaves_under_a_virtualenv_is_not_written_back() {
    let conda = Manager::Micromamba;
    in_each_shell(&[Manager::Virtualenv], |scratch, shell, venv| {
        // In tcsh, virtualenv writes its copy back after the `rehash` that makes us leave. The docs list this limit.
        if shell == Shell::Tcsh {
            return;
        }
        let (below, above) = (installed(scratch, conda, "conda"), installed(scratch, venv, "venv"));
        let session = users_shell(scratch, shell, venv).activate(conda, &below).activate(venv, &above);
        let seen = session.deactivate(conda, &below).record("venv").deactivate(venv, &above).record("after").run();
        seen.assert_is("venv", "CUDA_HOME", above.root());
        seen.assert_nowhere("after", "cuda-shim/toolkit");
        assert!(seen.at("after").keys().all(|name| !name.starts_with("_CUDA_SHIM")));
    });
}

#[test]
fn a_venv_that_leaves_before_conda_forges_compilers_leaves_nothing_behind() {
    let scratch = Scratch::new();
    let (venv, conda) = (installed(&scratch, Manager::Venv, "venv"), scratch.clone_of("conda129", "conda"));
    for has_hooks in [false, true] {
        if has_hooks {
            scratch.install(&conda).succeeds();
        }
        // conda-forge's hooks fail under `set -u`.
        let session = Session::new(&scratch, Shell::Bash).line("set +u").activate(Manager::Venv, &venv);
        let session = session.activate(Manager::Micromamba, &conda).record("both").deactivate(Manager::Venv, &venv);
        let seen = session.deactivate(Manager::Micromamba, &conda).record("after").run();
        assert!(seen.at("both").contains_key("CXXFLAGS"));
        seen.assert_nowhere("after", "cuda-shim/toolkit");
    }

    // With the venv on top, the flags of conda-forge's hooks would mix the two releases.
    let session = Session::new(&scratch, Shell::Bash).line("set +u").activate(Manager::Micromamba, &conda);
    let seen = session.activate(Manager::Venv, &venv).run_through(&[]);
    seen.outcome.says("FLAGS names the CUDA 12.9 headers").says("fix: conda deactivate");
}

#[test]
fn values_that_are_not_utf_8_keep_their_bytes() {
    let wrapper = ["sh", "-c", r#"odd=$(printf '/caf\351'); PATH=$PATH:$odd CUDA_HOME=$odd exec "$@""#, "sh"];
    in_each_shell(&[Manager::Venv, Manager::Env], |scratch, shell, manager| {
        // PowerShell itself replaces such bytes in every variable.
        if shell == Shell::Pwsh {
            return;
        }
        let prefix = installed(scratch, manager, "env");
        let session = Session::new(scratch, shell).activate(manager, &prefix).record("active");
        let seen = session.deactivate(manager, &prefix).record("after").run_through(&wrapper);
        let has = |label: &str, text: &[u8]| seen.bytes(label).windows(text.len()).any(|window| window == text);
        seen.assert_is("active", "CUDA_HOME", prefix.root());
        assert!(has("active", b"/bin:/caf\xe9\0") && has("after", b"/bin:/caf\xe9\0"), "{}", seen.outcome);
        assert!(has("after", b"CUDA_HOME=/caf\xe9\0"), "{}", seen.outcome);
    });
}

#[test]
fn saved_scripts_outlive_the_binary_that_printed_them() {
    for shell in Shell::ALL {
        println!("{shell:?}");
        let scratch = Scratch::new();
        let prefix = with_cuda(&scratch, Manager::Venv, ODD_NAME);
        let binary = files::folder(scratch.path("elsewhere")).join("cuda-shim");
        scratch.command("cp").args([BINARY, binary.as_str()]).succeeds();
        let save = |name: &str, flags: &[&str]| {
            let env = scratch.command(&binary).args(["env", "--prefix", prefix.as_str(), "--format", shell.format()]);
            files::write(scratch.path(name).with_extension(shell.extension()), env.args(flags).succeeds().stdout)
        };
        let cached = save("cached", &[]);
        scratch.install(&prefix).succeeds();
        let (enter, leave) = (save("enter", &[]), save("leave", &["--undo"]));
        files::remove(&binary);

        let session = users_shell(&scratch, shell, Manager::Env).without_the_binary().source(&cached).record("cached");
        let session = session.source(&enter).source(&enter).record("active").source(&leave).record("after");
        // Even without the prefix's copy of the binary, the script still sets the variables.
        let seen = session.sh(format!("rm '{prefix}/lib/cuda-shim/cuda-shim'")).source(&enter).record("bare").run();
        assert!(seen.at("cached")["CUDA_HOME"].starts_with(scratch.home().as_str()));
        seen.assert_is("active", "CMAKE_PREFIX_PATH", format!("{}:/my prefix::/other", prefix.root()));
        seen.assert_same("before", "after");
        let mut expected = seen.at("active");
        expected.retain(|name, _| !name.starts_with("_CUDA_SHIM_"));
        assert_eq!(differences(&expected, &seen.at("bare")), "");
    }
}
