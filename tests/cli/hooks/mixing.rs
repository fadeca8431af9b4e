//! What guards against two releases in one build looks at the present shell.

use super::installed_venv;
use crate::support::made_up::{CONDA_FUNCTION, Part, Toolkit};
use crate::support::{Scratch, Snapshot, files};

const GUARD: &str = "/nonexistent/nvcc-12.4-is-not-installed-run-cuda-shim-doctor";

#[test]
fn the_cudacxx_guard_follows_the_shell_and_not_the_install() {
    for installs_beside_nvcc in [false, true] {
        let scratch = Scratch::new();
        let prefix = scratch.conda_prefix("env");
        Toolkit::new("12.4").without(Part::Nvcc).conda(&prefix);
        let other = Toolkit::new("13.0").nvidia(scratch.path("other")).join("bin");
        let at_install = if installs_beside_nvcc { other.clone() } else { scratch.work() };
        scratch.install(&prefix).on_path(&at_install).succeeds();
        let saved = scratch.shim_in(&prefix, "env").on_path(&at_install).succeeds().stdout;
        files::write(scratch.work().join("saved.sh"), saved);
        let snapshot = Snapshot::of(&prefix);

        for enter in [
            r#"conda activate "$1";"#,
            r#"conda activate "$1"; conda activate "$1";"#,
            r#"eval "$(cuda-shim env --prefix "$1")"; eval "$(cuda-shim env --prefix "$1")";"#,
            ". ./saved.sh;",
            r#"cuda-shim run --prefix "$1" --"#,
        ] {
            let script = format!("{CONDA_FUNCTION}\n{enter} sh -c 'printf %s \"${{CUDACXX-unset}}\"'");
            let shell = || scratch.bash(&script).arg(prefix.as_str());
            assert_eq!(shell().succeeds().stdout, "unset", "{enter}");
            assert_eq!(shell().on_path(&other).succeeds().stdout, GUARD, "{enter}");
            assert_eq!(shell().env("CUDACXX", other.join("nvcc")).succeeds().stdout, GUARD, "{enter}");
        }
        snapshot.assert_untouched();
    }
}

#[test]
fn the_nvcc_of_an_environment_below_is_guarded_against() {
    let scratch = Scratch::new();
    let (below, above) = (installed_venv(&scratch, "below", "13.0"), installed_venv(&scratch, "above", "12.4"));
    let script = format!("cuda-shim run --prefix {above} -- printenv CUDACXX");
    scratch.activated(&below, &script).succeeds().prints(GUARD);
}

#[test]
fn flags_that_name_another_releases_headers_get_one_line_with_a_fix_that_works() {
    let scratch = Scratch::new();
    let conda = scratch.conda_prefix("conda");
    Toolkit::new("12.9").conda(&conda);
    let flags = r#"export CXXFLAGS="-O2 -isystem $CONDA_PREFIX/include -I$CONDA_PREFIX/targets/x86_64-linux/include""#;
    files::write(conda.join("etc/conda/activate.d/~cuda-nvcc_activate.sh"), flags);
    files::write(conda.join("etc/conda/deactivate.d/~cuda-nvcc_deactivate.sh"), "unset CXXFLAGS");
    scratch.install(&conda).succeeds();
    let (same, other) = (installed_venv(&scratch, "same", "12.9"), installed_venv(&scratch, "other", "13.0"));

    for enter in [r#". "$1/bin/activate""#, r#"cuda-shim env --prefix "$1""#, r#"cuda-shim run --prefix "$1" -- true"#]
    {
        assert_eq!(scratch.activated(&conda, enter).arg(same.as_str()).succeeds().stderr, "");
        let outcome = scratch.activated(&conda, enter).arg(other.as_str()).succeeds();
        outcome.says("CXXFLAGS names the CUDA 12.9 headers").says("mix with CUDA 13.0");
        assert_eq!(outcome.stderr.lines().count(), 1, "{outcome}");
        let (_, fix) = outcome.stderr.split_once("fix: ").unwrap();
        assert_eq!(scratch.activated(&conda, &format!("{fix}{enter}")).arg(other.as_str()).succeeds().stderr, "");
    }
}
