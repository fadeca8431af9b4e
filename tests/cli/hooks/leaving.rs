//! Leaving out of order.

use super::installed_venv;
use crate::support::made_up::{CONDA_FUNCTION, Toolkit};
use crate::support::{Scratch, files};

/// Asserts that `script` leaves every exported variable as it found it.
#[track_caller]
fn assert_restores(scratch: &Scratch, script: &str) {
    let show = "env -u _ -u CONDA_SHLVL | sort";
    scratch.bash(&format!("{CONDA_FUNCTION}\n{show} >before\n{script}\n{show} >after")).succeeds();
    let [before, after] = ["before", "after"].map(|name| files::read(scratch.work().join(name)));
    assert_eq!(before, after, "{script}");
}

#[test]
fn a_venv_that_leaves_before_the_conda_environment_above_it_is_not_written_back() {
    // conda-forge's compiler hooks save and restore whole variables in this way.
    let enter = r#"
        for name in CMAKE_PREFIX_PATH CUDA_HOME; do
            if [ -n "${!name-}" ]; then export "CONDA_BACKUP_$name=${!name}"; fi
        done
        export CMAKE_PREFIX_PATH="$CONDA_PREFIX${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}" CUDA_HOME=$CONDA_PREFIX"#;
    let leave = r#"
        for name in CMAKE_PREFIX_PATH CUDA_HOME; do
            backup=CONDA_BACKUP_$name
            if [ -n "${!backup-}" ]; then export "$name=${!backup}"; else unset "$name"; fi
            unset "$backup"
        done"#;
    for has_cuda in [false, true] {
        let scratch = Scratch::new();
        let (venv, conda) = (installed_venv(&scratch, "venv", "13.0"), scratch.conda_prefix("conda"));
        files::write(conda.join("etc/conda/activate.d/gcc.sh"), enter);
        files::write(conda.join("etc/conda/deactivate.d/gcc.sh"), leave);
        if has_cuda {
            Toolkit::new("12.9").conda(&conda);
            scratch.install(&conda).succeeds();
        }
        let visit = format!(". {venv}/bin/activate; conda activate {conda}; deactivate; conda deactivate");
        assert_restores(&scratch, &visit);
        let mine = format!("export CMAKE_PREFIX_PATH=/mine; {visit}; test $CMAKE_PREFIX_PATH = /mine");
        assert_restores(&scratch, &format!("{mine}; unset CMAKE_PREFIX_PATH"));
    }
}

#[test]
fn an_env_that_is_undone_under_a_venv_does_not_return_with_its_copy_of_path() {
    let scratch = Scratch::new();
    let [below, above] = ["below", "above"].map(|name| installed_venv(&scratch, name, "13.0"));
    let script = format!(
        "cuda-shim env --prefix {below} >enter.sh; . ./enter.sh; test \"$CUDA_HOME\" = {}
        . {above}/bin/activate
        cuda-shim env --prefix {below} --undo >undo.sh; . ./undo.sh
        deactivate",
        below.root()
    );
    assert_restores(&scratch, &script);
}

#[test]
fn disabling_the_hooks_while_active_still_lets_the_shell_leave() {
    let scratch = Scratch::new();
    let (venv, conda) = (scratch.made_up_venv("venv"), scratch.made_up_conda("conda"));
    for prefix in [&venv, &conda] {
        scratch.install(prefix).succeeds();
    }
    let enter = format!("conda activate {conda}; . {venv}/bin/activate; test -n \"$CUDA_HOME\"");
    let leave = "export CUDA_SHIM_DISABLE=1; deactivate; conda deactivate; unset CUDA_SHIM_DISABLE";
    assert_restores(&scratch, &format!("{enter}; {leave}"));
}
