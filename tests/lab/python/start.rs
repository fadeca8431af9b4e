//! What a Python has when it starts.

use super::{
    PRINT_VARIABLES, Variables, assert_not_served, assert_served_by, count_binary_starts, hook_folder, hooked_venv,
    oldest_and_newest, python, variables, venv_of,
};
use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Prefix, Run, Scratch, files};

#[test]
fn every_python_gets_the_variables_of_a_shell_but_two_and_starts_no_process() {
    for (interpreter, release) in oldest_and_newest().iter().zip(["12.4", "13.0"]) {
        let scratch = Scratch::new();
        let venv = venv_of(&scratch, interpreter, "an env (é)", &[]);
        Toolkit::new(release).wheels(&venv);
        scratch.install(&venv).args(["--library-path", "always"]).env("CUDA_HOME", "/announced").succeeds();
        let starts = count_binary_starts(&scratch, &venv);
        let own = [("CUDA_HOME", "/announced"), ("LIBRARY_PATH", ""), ("PKG_CONFIG_PATH", "/a:/b")];
        for inherited in [&[][..], &own] {
            let with = |run: Run| inherited.iter().fold(run, |run, (name, value)| run.env(name, value));
            let mut by_hook = variables(with(python(&scratch, &venv)).arg("-Werror"));
            by_hook.retain(|name, _| !name.starts_with("_CUDA_SHIM"));

            let mut by_shell = variables(with(python(&scratch, &venv)).arg("-S"));
            let json = with(scratch.shim_in(&venv, "env")).args(["--format", "json"]).succeeds().json();
            by_shell.extend(serde_json::from_value::<Variables>(json["variables"].clone()).unwrap());
            assert!(by_shell.remove("LD_LIBRARY_PATH").is_some());
            assert_eq!(by_shell.remove("CMAKE_TOOLCHAIN_FILE").is_some(), release == "12.4");
            by_shell.retain(|name, _| !name.starts_with("_CUDA_SHIM"));
            assert_eq!(by_hook, by_shell);
        }
        assert!(!starts.exists(), "the hook started the binary");
    }
}

#[test]
fn it_imports_nothing_but_itself() {
    for interpreter in oldest_and_newest() {
        let scratch = Scratch::new();
        let venv = venv_of(&scratch, &interpreter, "env", &[]);
        Toolkit::new("12.4").wheels(&venv);
        // Reading any .pth file makes some versions import a codec.
        files::write(venv.site_packages().join("other.pth"), "# nothing\n");
        let code = "import sys; print(sorted(m for m in sys.modules if not m.startswith('_cuda_shim_hook')))";
        let modules = || python(&scratch, &venv).args(["-c", code]).succeeds().stdout;
        let before = modules();
        scratch.install(&venv).succeeds();
        assert_eq!(modules(), before);

        // A refresh must not hide the script's own module of a name that the standard library has too.
        AddOn::cudnn("9.1.7").for_cuda(12).wheel(&venv);
        assert_eq!(modules(), before);
        AddOn::nccl("2.21.5").for_cuda(12).wheel(&venv);
        files::write(scratch.work().join("signal.py"), "print('mine')");
        let script = files::write(scratch.work().join("main.py"), "import os, signal; print(os.environ['NCCL_ROOT'])");
        assert_eq!(python(&scratch, &venv).arg(script).succeeds().stdout, format!("mine\n{}\n", venv.root()));
    }
}

#[test]
fn a_conda_environment_is_served_but_not_conda_itself() {
    let scratch = Scratch::new();
    let prefix = scratch.clone_of("pythons/oldest", "conda");
    Toolkit::new("12.4").conda(&prefix);
    scratch.install(&prefix).succeeds();
    assert_served_by(&prefix, python(&scratch, &prefix));
    let conda = files::write(prefix.join("bin/conda"), PRINT_VARIABLES[1]);
    assert_not_served(python(&scratch, &prefix).arg(conda));
}

#[test]
fn a_named_system_python_is_served_from_the_users_folder_and_no_other_python_is() {
    let scratch = Scratch::new();
    let [system, conda] = ["system", "conda"].map(|name| scratch.clone_of("pythons/oldest", name));
    files::remove(system.join("conda-meta"));
    let user_base = Prefix::at(scratch.home().join(".local"));
    files::folder(user_base.join("lib/python3.8"));
    Toolkit::new("13.0").wheels(&user_base);
    scratch.shim(["install"]).on_path(system.join("bin")).exits(2).says(format!("--prefix {user_base}\n"));
    scratch.install(&user_base).on_path(system.join("bin")).succeeds();
    assert_served_by(&user_base, python(&scratch, &system));
    assert_not_served(python(&scratch, &conda));

    // The refresh has to find this Python again, and it is not on PATH.
    files::write(user_base.site_packages().join("new.py"), "");
    assert_served_by(&user_base, python(&scratch, &system));
    // This start reads what the refresh wrote.
    assert_served_by(&user_base, python(&scratch, &system));
    assert_not_served(python(&scratch, &conda));
}

#[test]
fn an_activated_shell_is_left_as_it_is_and_a_child_adds_nothing_twice() {
    let scratch = Scratch::new();
    let venv = hooked_venv(&scratch, "env", "13.0");
    let activated = || scratch.activated(&venv, r#"export CUDA_HOME=/mine; exec python "$@""#);
    assert_eq!(variables(activated()), variables(activated().arg("-S")));

    let starts = count_binary_starts(&scratch, &venv);
    let child = "import subprocess, sys; subprocess.run([sys.executable, *sys.argv[1:]])";
    assert_eq!(variables(python(&scratch, &venv).args(["-c", child])), variables(python(&scratch, &venv)));
    assert!(!starts.exists(), "the hook started the binary");
}

#[test]
fn the_environments_ninja_is_found_last_on_path() {
    let scratch = Scratch::new();
    let venv = hooked_venv(&scratch, "env", "13.0");
    let path = || variables(python(&scratch, &venv).env("PATH", "/usr/bin")).remove("PATH").unwrap();
    assert_eq!(path(), format!("{}/bin:/usr/bin", venv.root()));
    files::executable(venv.join("bin/ninja"), "");
    assert_eq!(path(), format!("{}/bin:/usr/bin:{venv}/bin", venv.root()));
}

#[test]
fn cuda_shim_disable_turns_it_off_and_uninstall_removes_its_bytecode() {
    let scratch = Scratch::new();
    let venv = scratch.venv("env");
    Toolkit::new("12.4").wheels(&venv);
    let before = files::descendants(&venv);
    scratch.install(&venv).succeeds();
    assert_not_served(python(&scratch, &venv).env("CUDA_SHIM_DISABLE", "1"));
    assert_served_by(&venv, python(&scratch, &venv).arg("-O"));
    assert!(files::children(hook_folder(&venv).join("__pycache__")).iter().any(|file| file.extension() == Some("pyc")));
    scratch.shim_in(&venv, "uninstall").succeeds();
    assert_eq!(files::descendants(&venv), before);
}

#[test]
fn install_writes_bytecode_that_outlives_new_file_times() {
    for interpreter in oldest_and_newest() {
        let scratch = Scratch::new();
        let venv = venv_of(&scratch, &interpreter, "env", &[]);
        Toolkit::new("12.4").wheels(&venv);
        scratch.install(&venv).succeeds();
        scratch.bash(r#"touch -d 2001-01-01 "$1"/*.py"#).arg(hook_folder(&venv)).succeeds();
        let outcome = python(&scratch, &venv).args(["-B", "-v", "-c", "pass"]).succeeds();
        let is_load = |line: &&str| line.starts_with("# code object from") && line.contains("_cuda_shim_hook");
        let loads: Vec<&str> = outcome.stderr.lines().filter(is_load).collect();
        assert!(!loads.is_empty() && loads.iter().all(|line| line.contains(".pyc")), "{loads:#?}");
    }
}

#[test]
fn a_python_that_ignores_pth_imports_gets_a_start_file() {
    let scratch = Scratch::new();
    let future = scratch.plain_prefix("future");
    files::write(future.join("pyvenv.cfg"), "");
    files::folder(future.join("lib/python3.18/site-packages"));
    Toolkit::new("13.0").wheels(&future);
    scratch.install(&future).succeeds();

    // Python 3.15 reads such a file too, and then ignores the `.pth` file's import.
    let venv = venv_of(&scratch, &oldest_and_newest()[1], "env", &[]);
    Toolkit::new("13.0").wheels(&venv);
    scratch.install(&venv).succeeds();
    let start = venv.site_packages().join("cuda-shim.start");
    assert!(!start.exists(), "it would slow this Python's start");
    files::write(start, files::read(future.site_packages().join("cuda-shim.start")));
    files::remove(venv.site_packages().join("cuda-shim.pth"));
    assert_served_by(&venv, python(&scratch, &venv));
    files::write(hook_folder(&venv).join("settings.txt"), "damaged");
    assert_not_served(python(&scratch, &venv));
}

#[test]
fn a_conda_python_is_served_with_the_wheels_of_the_users_site_folder() {
    let scratch = Scratch::new();
    let prefix = scratch.clone_of("pythons/oldest", "conda");
    Toolkit::new("12.4").conda(&prefix);
    scratch.install(&prefix).succeeds();
    let user_base = Prefix::at(scratch.home().join(".local"));
    files::folder(user_base.join("lib/python3.8"));
    AddOn::cudnn("9.1.7").for_cuda(12).wheel(&user_base);

    assert_eq!(variables(python(&scratch, &prefix))["CUDNN_ROOT"], prefix.root());
    assert!(files::real(prefix.root().join("include/cudnn.h")).starts_with(&*user_base));
    let starts = count_binary_starts(&scratch, &prefix);
    assert_served_by(&prefix, python(&scratch, &prefix));
    assert!(!starts.exists(), "the refresh did not settle");
}

#[test]
fn wheels_are_found_in_the_folder_that_condas_pythons_share() {
    let scratch = Scratch::new();
    let prefix = scratch.clone_of("pythons/newest", "conda");
    let wheels = scratch.made_up_venv("wheels").site_packages();
    fs_err::rename(wheels, files::folder(prefix.join("lib/python")).join("site-packages")).unwrap();
    // A clone still names the original's folder here.
    files::write(prefix.site_packages().join("conda-site.pth"), format!("{prefix}/lib/python/site-packages\n"));
    python(&scratch, &prefix).args(["-c", "import nvidia"]).succeeds();
    scratch.install(&prefix).succeeds();
    assert_served_by(&prefix, python(&scratch, &prefix));
}

#[test]
fn a_free_threaded_python_has_the_hook_in_its_own_folder() {
    let scratch = Scratch::new();
    let prefix = scratch.clone_of("python-free-threaded/env", "base");
    let site = python(&scratch, &prefix).args(["-c", "import site; print(end=site.getsitepackages()[0])"]).succeeds();
    assert!(site.stdout.ends_with("python3.14t/site-packages"), "{site}");
    let wheels = scratch.made_up_venv("wheels").site_packages();
    scratch.bash(r#"mv "$1"/* "$2""#).args([wheels.as_str(), &site.stdout]).succeeds();
    scratch.install(&prefix).succeeds();
    assert_served_by(&prefix, python(&scratch, &prefix));

    // The same as a Python outside any environment.
    scratch.shim_in(&prefix, "uninstall").succeeds();
    files::remove(prefix.join("conda-meta"));
    scratch.install(&prefix).succeeds();
    assert_served_by(&prefix, python(&scratch, &prefix));
}
