//! The roots that `env` and `run` keep outside the prefix.

use camino::Utf8Path;

use crate::support::made_up::Toolkit;
use crate::support::{Scratch, files};

#[test]
fn the_hook_keeps_the_toolkit_that_a_dotenv_file_chose_for_its_prefix() {
    let scratch = Scratch::new();
    let venv = scratch.made_up_venv("venv");
    scratch.install(&venv).succeeds();
    let other = Toolkit::new("12.4").nvidia(scratch.path("other"));
    files::write(scratch.work().join("cuda-shim.toml"), format!("prefix = '{venv}'\ncuda = '{other}'\n"));
    let script = r#"cuda-shim env --format dotenv >.env; set -a; . ./.env; cuda-shim python-hook "$1""#;
    assert_eq!(scratch.bash(script).arg(venv.as_str()).succeeds().stdout, "");
}

#[test]
fn the_root_of_a_prefix_that_never_existed_is_not_pruned() {
    let scratch = Scratch::new();
    let other = Toolkit::new("12.4").nvidia(scratch.path("other"));
    let run = scratch.shim(["run", "--prefix", "absent", "--cuda", other.as_str(), "--", "printenv", "CUDA_HOME"]);
    let root = run.succeeds().stdout;
    scratch.shim_in(&scratch.made_up_venv("venv"), "run").args(["--", "true"]).succeeds();
    assert!(Utf8Path::new(root.trim()).is_dir());
}
