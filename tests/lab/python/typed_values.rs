//! The hook replaces only the values that `install` announced.

use super::{count_binary_starts, hooked_venv, python, variables};
use crate::support::made_up::Toolkit;
use crate::support::{Scratch, files};

#[test]
fn typed_architectures_reach_a_real_build() {
    let scratch = Scratch::new();
    let venv = scratch.clone_of("wheels13", "env");
    scratch.install(&venv).args(["--arch", "90"]).succeeds();
    scratch.cmake_project("CUDA", r#"message(STATUS "for [${CMAKE_CUDA_ARCHITECTURES}]")"#);
    let build = files::write(scratch.work().join("build.py"), "import os; os.execlp('cmake', 'cmake', '-B', 'build')");
    python(&scratch, &venv).arg(build).env("CUDAARCHS", "75").succeeds().prints("for [75]");

    let found = variables(python(&scratch, &venv).env("TORCH_CUDA_ARCH_LIST", "7.5"));
    assert_eq!([&found["TORCH_CUDA_ARCH_LIST"], &found["CUDAARCHS"]], ["7.5", "90"]);
    assert_eq!(found["CUDA_HOME"], venv.root());
}

#[test]
fn a_typed_toolkit_gets_none_of_ours_beside_it() {
    for release in ["12.4", "13.0"] {
        let scratch = Scratch::new();
        let venv = hooked_venv(&scratch, "env", release);
        let starts = count_binary_starts(&scratch, &venv);
        let other = Toolkit::new("11.8").nvidia(scratch.path("other"));
        let nvcc = other.join("bin/nvcc");
        for (name, value) in [("CUDA_HOME", &other), ("CUDA_PATH", &other), ("CUDACXX", &nvcc)] {
            let start = || python(&scratch, &venv).env(name, value);
            assert_eq!(variables(start()), variables(start().arg("-S")), "with {name}");

            // As `!CUDA_HOME=... pip install` in a notebook does.
            let parent = python(&scratch, &venv).args(["-c", "import os, sys; os.execvp('env', sys.argv)"]);
            let of_child = variables(parent.arg(format!("{name}={value}")).arg(venv.join("bin/python")));
            assert_eq!(of_child, variables(start()), "with {name}, from a hooked Python");
        }

        let found = variables(python(&scratch, &venv).env("CUDACXX", "clang++"));
        assert_eq!([&found["CUDACXX"], &found["CUDA_HOME"]], ["clang++", venv.root().as_str()]);
        assert!(!starts.exists(), "the hook started the binary");
    }
}

#[test]
fn an_announced_value_is_replaced_also_after_a_refresh_and_no_other_is() {
    let scratch = Scratch::new();
    let venv = scratch.made_up_venv("env");
    let [seen, other] = ["11.8", "12.4"].map(|release| Toolkit::new(release).nvidia(scratch.path(release)));
    scratch.install(&venv).env("CUDA_HOME", &seen).succeeds().says(format!("override CUDA_HOME, which is now {seen}"));
    let root = |value| variables(python(&scratch, &venv).env("CUDA_HOME", value)).remove("CUDA_HOME").unwrap();
    for package in ["a.py", "b.py"] {
        assert_eq!(root(&other), other);
        assert_eq!(root(&seen), venv.root());
        files::write(venv.site_packages().join(package), "");
    }
}

#[test]
fn the_toolkit_that_a_dotenv_file_chose_stays_and_so_do_that_files_own_lines() {
    let scratch = Scratch::new();
    let venv = hooked_venv(&scratch, "env", "13.0");
    let other = Toolkit::new("12.4").nvidia(scratch.path("other"));
    files::write(scratch.work().join("cuda-shim.toml"), format!("prefix = '{venv}'\ncuda = '{other}'\n"));
    files::write(scratch.work().join(".env"), "TOKEN=mine");
    scratch.bash("cuda-shim env --format dotenv >> .env").succeeds();
    let start = || scratch.bash(r#"set -a; . ./.env; exec "$@""#).arg(venv.join("bin/python"));
    let found = variables(start());
    assert_eq!(found, variables(start().arg("-S")));
    assert_eq!(found["TOKEN"], "mine");
    assert!(files::real(format!("{}/bin/nvcc", found["CUDA_HOME"])).starts_with(other));
}
