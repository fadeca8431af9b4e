//! Which prefix a command takes when none is named or active.

use camino::{Utf8Path, Utf8PathBuf};

use crate::support::made_up::{Part, Toolkit, made_up_compiler, torch};
use crate::support::{Prefix, Run, Scratch, files};

/// A Python 3.12 that is in no environment, laid out as Debian's is. Returns its `/usr`.
fn system_python(scratch: &Scratch) -> Utf8PathBuf {
    let usr = scratch.path("distribution/usr");
    spy(scratch, &usr.join("bin/python3.12"));
    files::link(usr.join("bin/python3"), "python3.12");
    files::folder(usr.join("lib/python3/dist-packages"));
    files::folder(usr.join("local/lib/python3.12/dist-packages"));
    usr
}

/// A program that prints its path, and leaves the file `ran`.
fn spy(scratch: &Scratch, path: &Utf8Path) {
    files::executable(path, format!("#!/bin/sh\necho \"$0\" | tee -a '{}'\n", scratch.path("ran")));
}

#[track_caller]
fn assert_finds(list: Run, prefix: &Utf8Path, release: &str) {
    let outcome = list.args(["list", "--json"]).succeeds();
    outcome.says(format!("using the prefix {prefix},"));
    assert_eq!(outcome.json()["prefix"], prefix.as_str());
    assert!(outcome.json()["toolkit"]["version"].as_str().unwrap().starts_with(release), "{outcome}");
}

#[test]
fn a_projects_environment_is_found_from_below_and_an_active_one_wins() {
    let scratch = Scratch::new();
    let below = files::folder(scratch.work().join("src/deep"));
    let pixi = scratch.made_up_conda("home/work/.pixi/envs/default");
    assert_finds(scratch.shim([]).cwd(&below), &pixi, "12.4");
    let venv = scratch.made_up_venv("home/work/.venv");
    assert_finds(scratch.shim([]).cwd(&below), &venv, "13.0");
    scratch.shim(["install"]).cwd(&below).succeeds().says(format!("Installed into {venv}"));

    let active = scratch.made_up_conda("active");
    let outcome = scratch.shim(["list", "--json"]).env("CONDA_PREFIX", active.as_str()).succeeds();
    assert_eq!(outcome.omits("using the prefix").json()["prefix"], active.as_str());
}

#[test]
fn the_search_ends_at_a_repository_and_passes_over_a_folder_that_is_no_environment() {
    let scratch = Scratch::new();
    scratch.made_up_venv("home/.venv");
    files::folder(scratch.work().join(".venv"));
    assert_finds(scratch.shim([]), &scratch.path("home/.venv"), "13.0");
    files::folder(scratch.work().join(".git"));
    scratch.shim(["install"]).exits(2).says("no prefix");
}

#[test]
fn commands_that_only_look_run_nothing_from_a_projects_environment() {
    for name in [".venv", ".pixi/envs/default"] {
        let scratch = Scratch::new();
        let prefix = scratch.conda_prefix(&format!("home/work/{name}"));
        Toolkit::new("12.4").conda(&prefix);
        for program in ["nvcc", "python", "pip", "micromamba"] {
            let path = prefix.join("bin").join(program);
            let earlier = std::fs::read_to_string(&path).unwrap_or_default();
            files::executable(&path, format!("#!/bin/sh\necho $0 >>'{}'\n{earlier}", scratch.path("ran")));
        }
        made_up_compiler(&scratch, &prefix.join("bin/g++"), 12);
        let has_run = || scratch.path("ran").exists() || scratch.path("compiler-runs").exists();

        for command in ["doctor", "arch all", "install --dry-run --arch all", "fix --dry-run"] {
            scratch.shim(command.split(' ')).outcome().tells("which only the working folder chose");
            assert!(!has_run(), "`{command}` ran a program of {name}");
        }
        scratch.shim_in(&prefix, "doctor").outcome();
        assert!(has_run(), "a named prefix is trusted");
    }
}

#[test]
fn the_first_python_on_path_counts_only_if_it_uses_cuda() {
    let scratch = Scratch::new();
    let (empty, with_wheels) = (scratch.venv("empty"), scratch.made_up_venv("wheels"));
    for venv in [&empty, &with_wheels] {
        files::link(venv.join("bin/python"), system_python(&scratch).join("bin/python3"));
    }
    let shim = || scratch.shim([]).on_path(with_wheels.join("bin"));
    assert_finds(shim(), &with_wheels, "13.0");
    shim().on_path(empty.join("bin")).arg("install").exits(2).says("no prefix");
    scratch.shim(["install"]).cwd(&*with_wheels).on_path("bin").exits(2).says("no prefix");
    assert!(!scratch.path("ran").exists(), "a Python was started");
}

#[test]
fn a_python_outside_any_environment_is_written_to_only_when_it_is_named() {
    for in_user_site in [false, true] {
        let scratch = Scratch::new();
        let usr = system_python(&scratch);
        let prefix = Prefix::at(if in_user_site { scratch.home().join(".local") } else { usr.join("local") });
        Toolkit::new("13.0").wheels(&prefix);
        if !in_user_site {
            std::fs::rename(prefix.site_packages(), prefix.site_packages().with_file_name("dist-packages")).unwrap();
        }
        let shim = || scratch.shim([]).on_path(usr.join("bin"));
        assert_finds(shim(), &prefix, "13.0");

        let before = files::descendants(scratch.path(""));
        for command in ["install", "uninstall", "fix"] {
            let outcome = shim().arg(command).exits(2);
            outcome.says(format!("{usr}/bin/python3.12 is in no environment"));
            outcome.says(format!("cuda-shim {command} --prefix {prefix}\n"));
        }
        assert_eq!(files::descendants(scratch.path("")), before);
        assert!(!scratch.path("ran").exists(), "a Python was started");
        shim().args(["install", "--prefix", prefix.as_str()]).succeeds();
        assert!(prefix.root().join("include/cuda.h").is_file());
    }
}

#[test]
fn fix_plans_wheels_for_a_python_outside_any_environment() {
    for folder in ["home/.local", "distribution/usr/local"] {
        let scratch = Scratch::new();
        let usr = system_python(&scratch);
        spy(&scratch, &usr.join("bin/uv"));
        files::folder(usr.join("lib/python3/dist-packages/pip"));
        let prefix = Prefix::at(scratch.path(folder));
        torch(&prefix, Some("13.0"));
        let fix = scratch.shim_in(&prefix, "fix").arg("--dry-run").on_path(usr.join("bin"));
        fix.succeeds().prints("from PyPI").prints("nvidia-cuda-nvcc");
    }
}

#[test]
fn the_users_site_folder_follows_pythons_own_rules() {
    let scratch = Scratch::new();
    let usr = system_python(&scratch);
    let base = Prefix::at(scratch.path("elsewhere"));
    Toolkit::new("13.0").wheels(&base);
    let shim = || scratch.shim([]).on_path(usr.join("bin")).env("PYTHONUSERBASE", base.as_str());
    assert_finds(shim(), &base, "13.0");
    shim().env("PYTHONNOUSERSITE", "1").arg("install").exits(2).says("no prefix");

    let venv = scratch.venv("venv");
    let list = || shim().args(["list", "--prefix", venv.as_str()]).outcome();
    list().omits("elsewhere");
    files::write(venv.join("pyvenv.cfg"), format!("home = {usr}/bin\ninclude-system-site-packages = true\n"));
    list().prints(format!("{}/nvidia/cu13", base.site_packages()));
}

#[test]
fn a_pyenv_shim_leads_to_the_chosen_version() {
    let scratch = Scratch::new();
    let pyenv = scratch.path("pyenv");
    spy(&scratch, &pyenv.join("shims/python"));
    let [old, new] = [("3.12.1", "12.4"), ("3.12.8", "13.0")].map(|(python, cuda)| {
        let prefix = Prefix::at(pyenv.join("versions").join(python));
        spy(&scratch, &prefix.join("bin/python"));
        Toolkit::new(cuda).wheels(&prefix);
        prefix
    });
    let shim = || scratch.shim([]).on_path(pyenv.join("shims"));
    files::write(pyenv.join("version"), "3.12.1\n");
    assert_finds(shim(), &old, "12.4");
    files::write(scratch.work().join(".python-version"), "3.12.8\n");
    assert_finds(shim(), &new, "13.0");
    assert_finds(shim().env("PYENV_VERSION", "3.12.1"), &old, "12.4");
}

#[test]
fn a_notebook_kernels_python_is_found_although_it_is_not_on_path() {
    let scratch = Scratch::new();
    let venv = scratch.made_up_venv("kernel");
    let bash = scratch.bash("command -v bash").succeeds().stdout;
    let python = files::link(venv.join("bin/python"), bash.trim());
    let kernel = || scratch.command(&python).args(["-c", r#"cuda-shim "$@"; exit $?"#, "kernel"]);
    assert_finds(kernel().env("JPY_PARENT_PID", std::process::id().to_string()), &venv, "13.0");
    kernel().arg("install").exits(2).says("no prefix");
}

#[test]
fn run_starts_the_prefixs_python_and_pip() {
    let scratch = Scratch::new();
    let (usr, venv) = (system_python(&scratch), scratch.made_up_venv("venv"));
    for program in ["python", "pip"] {
        spy(&scratch, &usr.join("bin").join(program));
        spy(&scratch, &venv.join("bin").join(program));
        let outcome = scratch.shim_in(&venv, "run").args(["--", program]).on_path(usr.join("bin")).succeeds();
        assert_eq!(outcome.stdout, format!("{venv}/bin/{program}\n"));
    }
    let outcome = scratch.shim_in(&venv, "run").args(["--", "sh", "-c", "echo $VIRTUAL_ENV $PATH"]).succeeds();
    outcome.prints(format!("{venv} {}/", scratch.home())).prints(format!("/toolkit/bin:{venv}/bin:"));
}

#[test]
fn run_says_so_when_its_python_is_not_the_active_environments() {
    let scratch = Scratch::new();
    let (venv, active) = (scratch.made_up_venv("venv"), scratch.venv("active"));
    spy(&scratch, &venv.join("bin/python"));
    let run = scratch.shim_in(&venv, "run").args(["--", "true"]).env("VIRTUAL_ENV", active.as_str());
    run.succeeds().says(format!("python and pip are those of {venv} for this command, and not those of {active}"));
}

#[test]
fn run_guards_against_the_nvcc_beside_the_prefixs_python() {
    let scratch = Scratch::new();
    let venv = scratch.made_up_venv("venv");
    spy(&scratch, &venv.join("bin/python"));
    scratch.install(&venv).succeeds();
    let other = Toolkit::new("12.4").without(Part::Nvcc).nvidia(scratch.path("other"));
    let run = scratch.shim_in(&venv, "run").args(["--cuda", other.as_str(), "--", "printenv", "CUDACXX"]);
    run.succeeds().prints(cuda_shim_render::activation::MISSING_NVCC_DIR);
}
