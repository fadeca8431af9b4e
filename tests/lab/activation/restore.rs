//! Leaving puts back exactly what was there.

use super::{Manager, ODD_NAME, Session, Shell, add_cudnn, everywhere, installed, with_cuda};
use crate::support::{Scratch, Snapshot};

/// A shell with some of our variables set, some empty and the rest unset.
fn lived_in(scratch: &Scratch, shell: Shell, manager: Manager) -> Session<'_> {
    let session = Session::under(scratch, shell, manager).given("CUDA_ROOT", "/my cuda").given("CUDA_PATH", "");
    session.given("CMAKE_PREFIX_PATH", "/my prefix::/other").given("LIBRARY_PATH", "").look("before")
}

#[test]
fn unset_empty_and_set_variables_come_back_after_activating_twice() {
    everywhere(Manager::HOOKS_AND_ENV, |scratch, shell, manager| {
        let prefix = installed(scratch, manager, ODD_NAME);
        let session = lived_in(scratch, shell, manager).activate(manager, &prefix).look("once");
        let seen = session.activate(manager, &prefix).look("twice").deactivate(manager, &prefix).look("after").run();
        for name in ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"] {
            seen.assert_is("once", name, prefix.root());
        }
        seen.assert_is("once", "CMAKE_PREFIX_PATH", format!("{}:/my prefix::/other", prefix.root()));
        seen.assert_is("once", "LIBRARY_PATH", prefix.root().join("lib64/stubs"));
        assert_eq!(seen.at("once")["PATH"].contains(prefix.root().as_str()), !manager.is_conda());
        seen.assert_same("once", "twice");
        seen.assert_same("before", "after");
    });
}

#[test]
fn switching_leaves_nothing_of_the_first_environment() {
    everywhere(Manager::HOOKS, |scratch, shell, manager| {
        let [first, second] = ["first", "second"].map(|name| installed(scratch, manager, name));
        let plain = manager.create(scratch, "plain");
        let session = lived_in(scratch, shell, manager).activate(manager, &first).activate(manager, &second);
        let mut session = session.look("second").activate(manager, &plain).look("plain").deactivate(manager, &plain);
        if manager.is_conda() {
            session = session.deactivate(manager, &second).deactivate(manager, &first);
        }
        let seen = session.look("after").run();
        seen.assert_is("second", "CUDA_HOME", second.root());
        seen.assert_nowhere("second", first.root());
        seen.assert_nowhere("plain", "cuda-shim/toolkit");
        seen.assert_same("before", "after");
    });
}

#[test]
fn a_stacked_environment_hides_the_one_below_until_it_leaves() {
    everywhere(&[Manager::Micromamba], |scratch, shell, manager| {
        let [below, above] = ["below", "above"].map(|name| installed(scratch, manager, name));
        add_cudnn(manager, &below, "9.13.0");
        let session = lived_in(scratch, shell, manager).activate(manager, &below).look("below");
        let session = session.conda(manager, &format!("activate --stack {above}")).look("above");
        let seen = session.deactivate(manager, &above).look("back").deactivate(manager, &below).look("after").run();
        seen.assert_is("below", "CUDNN_ROOT", below.root());
        seen.assert_unset("above", "CUDNN_ROOT");
        seen.assert_is("above", "LIBRARY_PATH", above.root().join("lib64/stubs"));
        seen.assert_same("below", "back");
        seen.assert_same("before", "after");
    });
}

#[test]
fn a_venv_inside_a_conda_environment_hands_back_to_it() {
    everywhere(&[Manager::Venv, Manager::Virtualenv], |scratch, shell, manager| {
        let (outer, inner) = (installed(scratch, Manager::Micromamba, "conda"), installed(scratch, manager, "venv"));
        let session = lived_in(scratch, shell, manager).activate(Manager::Micromamba, &outer).look("outer");
        let session = session.activate(manager, &inner).look("inner").deactivate(manager, &inner).look("back");
        let seen = session.deactivate(Manager::Micromamba, &outer).look("after").run();
        seen.assert_is("inner", "CUDA_HOME", inner.root());
        seen.assert_same("outer", "back");
        seen.assert_same("before", "after");
    });
}

#[test]
fn what_the_user_changed_while_active_stays() {
    everywhere(Manager::HOOKS_AND_ENV, |scratch, shell, manager| {
        let prefix = installed(scratch, manager, "env");
        let session = lived_in(scratch, shell, manager).activate(manager, &prefix).export("CUDA_ROOT", "/changed");
        let session = session.export("CMAKE_PREFIX_PATH", &format!("/front:{}:/back", prefix.root()));
        let seen = session.deactivate(manager, &prefix).look("after").run();
        seen.assert_is("after", "CUDA_ROOT", "/changed");
        seen.assert_is("after", "CMAKE_PREFIX_PATH", "/front:/back");
        seen.assert_nowhere("after", prefix.as_str());
        assert!(seen.at("after").keys().all(|name| !name.starts_with("_CUDA_SHIM")));
    });
}

#[test]
fn a_subshell_of_another_language_can_leave() {
    everywhere(&[Manager::Micromamba, Manager::Env], |scratch, shell, manager| {
        let prefix = installed(scratch, manager, "env");
        let child = Session::new(scratch, shell).deactivate(manager, &prefix).look("child");
        let parent =
            lived_in(scratch, Shell::Bash, manager).subshell(Session::new(scratch, shell).look("child before"));
        let seen = parent.activate(manager, &prefix).look("active").subshell(child).look("parent").run();
        seen.assert_same("child before", "child");
        seen.assert_same("active", "parent");
    });
}

#[test]
fn uninstalling_while_active_still_restores_the_shell_and_the_prefix() {
    everywhere(Manager::HOOKS_AND_ENV, |scratch, shell, manager| {
        let prefix = with_cuda(scratch, manager, ODD_NAME);
        let snapshot = Snapshot::of(&prefix);
        scratch.install(&prefix).succeeds();
        let session = lived_in(scratch, shell, manager).activate(manager, &prefix);
        let session = session.sh(format!("cuda-shim uninstall --prefix '{prefix}' >/dev/null 2>&1"));
        session.deactivate(manager, &prefix).look("after").run().assert_same("before", "after");
        snapshot.assert_restored();
    });
}

#[test]
fn a_hook_left_for_a_shell_that_never_left_goes_with_the_next_command() {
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
    everywhere(Manager::HOOKS, |scratch, shell, manager| {
        let prefix = installed(scratch, manager, "env");
        let install = |arguments: &str| format!("cuda-shim install --prefix {prefix} {arguments} >/dev/null 2>&1");
        let session =
            lived_in(scratch, shell, manager).sh(install("--arch 80")).activate(manager, &prefix).look("active");
        let seen = session.sh(install("")).deactivate(manager, &prefix).look("after").run();
        assert!(seen.at("active").contains_key("CUDAARCHS"));
        seen.assert_same("before", "after");
    });
}
