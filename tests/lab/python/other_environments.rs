//! One Python never gets two releases, whatever it was started from.

use super::{
    Variables, assert_not_served, assert_served_by, count_binary_starts, hooked_venv, python, variables, venv_of,
};
use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Prefix, Run, Scratch, files};

/// What `CUDACXX` is set to where the hook must keep a build from another release's nvcc.
const MISSING_NVCC: &str = "/nonexistent/nvcc-12.4-is-not-installed-run-cuda-shim-doctor";

#[test]
fn cudacxx_stops_a_build_only_where_another_releases_nvcc_is_in_reach() {
    let scratch = Scratch::new();
    let venv = hooked_venv(&scratch, "env", "12.4");
    let cudacxx = |command: Run| variables(command).remove("CUDACXX");
    let [same, other] = ["12.4", "11.8"].map(|release| Toolkit::new(release).nvidia(scratch.path(release)));
    let of_conda = scratch.conda_prefix("conda");
    Toolkit::new("12.9").conda(&of_conda);

    let starts = count_binary_starts(&scratch, &venv);
    assert_eq!(cudacxx(python(&scratch, &venv)), None);
    assert_eq!(cudacxx(python(&scratch, &venv).on_path(same.join("bin"))), None);
    assert_eq!(cudacxx(python(&scratch, &venv).on_path(of_conda.join("bin"))).unwrap(), MISSING_NVCC);
    assert_eq!(cudacxx(python(&scratch, &venv).on_path(other.join("bin"))).unwrap(), MISSING_NVCC);
    assert_eq!(cudacxx(python(&scratch, &venv).env("EBROOTCUDA", &other)).unwrap(), MISSING_NVCC);
    Toolkit::new("11.8").system(&scratch.sysroot());
    assert_eq!(cudacxx(python(&scratch, &venv)).unwrap(), MISSING_NVCC);
    files::remove(scratch.sysroot().join("usr"));
    for (release, expected) in [("11.8", Some(MISSING_NVCC)), ("12.4", None)] {
        Toolkit::new(release).debian(&scratch.sysroot());
        assert_eq!(cudacxx(python(&scratch, &venv)).as_deref(), expected);
    }
    assert!(!starts.exists(), "the hook started the binary");
}

/// Two venvs. The first has a compiler, cuDNN and folders on the loader's path, and the second has none of them.
fn two_venvs(scratch: &Scratch) -> (Prefix, Prefix) {
    let (first, second) = (scratch.made_up_venv("first"), scratch.venv("second"));
    scratch.install(&first).args(["--library-path", "always"]).succeeds();
    Toolkit::new("12.4").wheels(&second);
    scratch.install(&second).args(["--library-path", "never"]).succeeds();
    (first, second)
}

#[test]
fn a_child_of_another_environment_has_only_its_own_variables() {
    let scratch = Scratch::new();
    let (first, second) = two_venvs(&scratch);
    let child = second.join("bin/python");
    let whole = "import subprocess, sys; subprocess.run(sys.argv[1:])";
    let as_tox = "import os, subprocess, sys; subprocess.run(sys.argv[1:], \
                  env={name: value for name, value in os.environ.items() if name in ('PKG_CONFIG_PATH', 'CUDA_SHIM_SYSROOT')})";
    let starts = count_binary_starts(&scratch, &second);
    let parents = [
        python(&scratch, &first).args(["-c", whole]),
        python(&scratch, &first).args(["-c", as_tox]),
        scratch.activated(&first, r#"exec "$@""#),
    ];
    for parent in parents {
        let mut found = variables(parent.arg(&child));
        assert_eq!(found["CUDA_HOME"], second.root());
        assert!(found["PATH"].starts_with(second.root().as_str()));
        assert!(!found["PATH"].contains(first.root().as_str()));
        found.retain(|name, value| value.contains(&format!("{first}/lib")) && !name.starts_with('_') && name != "PATH");
        assert_eq!(found, Variables::new());
    }
    assert!(!starts.exists(), "the hook started the binary");
}

#[test]
fn a_shell_that_python_starts_can_activate_another_environment_and_come_back() {
    let scratch = Scratch::new();
    let (first, second) = two_venvs(&scratch);
    let script = r#". "$0/bin/activate"; echo "$CUDA_HOME ${CUDNN_ROOT-}"; deactivate; echo "$CUDA_HOME $CUDNN_ROOT""#;
    let parent = python(&scratch, &first).args(["-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]);
    let outcome = parent.args(["bash", "-c", script, second.as_str()]).succeeds();
    assert_eq!(outcome.stdout, format!("{} \n{1} {1}\n", second.root(), first.root()));
}

#[test]
fn a_bases_hook_serves_a_venv_only_while_that_has_no_cuda_of_its_own() {
    let scratch = Scratch::new();
    let base = scratch.clone_of("pythons/oldest", "base");
    Toolkit::new("12.4").wheels(&base);
    AddOn::cudnn("9.1.7").for_cuda(12).wheel(&base);
    scratch.install(&base).succeeds();
    let venv = venv_of(&scratch, &base.join("bin/python"), "venv", &["--system-site-packages"]);
    assert_served_by(&base, python(&scratch, &venv));
    Toolkit::new("13.0").wheels(&venv);
    assert_not_served(python(&scratch, &venv));
    scratch.install(&venv).succeeds();
    assert_served_by(&venv, python(&scratch, &venv));
}
