//! The roots that `env` and `run` keep outside the prefix, in a home folder that machines share.

use camino::Utf8PathBuf;

use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Prefix, Scratch, Snapshot, files};

fn root(scratch: &Scratch, prefix: &Prefix) -> Utf8PathBuf {
    scratch.shim_in(prefix, "run").args(["--", "printenv", "CUDA_HOME"]).succeeds().stdout.trim().into()
}

#[test]
fn the_root_of_a_prefix_that_this_machine_lacks_stays() {
    let scratch = Scratch::new();
    let elsewhere = scratch.made_up_venv("elsewhere");
    let theirs = Snapshot::of(root(&scratch, &elsewhere));
    files::remove(&elsewhere);
    root(&scratch, &scratch.made_up_venv("here"));
    theirs.assert_untouched();
}

#[test]
fn prefixes_at_one_path_share_a_root_only_if_they_hold_the_same() {
    let scratch = Scratch::new();
    let on_machine = |release: &str, has_cudnn: bool| {
        let prefix = scratch.venv("env");
        Toolkit::new(release).wheels(&prefix);
        if has_cudnn {
            AddOn::cudnn("9.1.7").for_cuda(13).wheel(&prefix);
        }
        let root = root(&scratch, &prefix);
        files::remove(&prefix);
        root
    };
    let first = on_machine("13.0", true);
    let under_a_running_job = Snapshot::of(&first);
    assert_ne!(on_machine("13.0", false), first);
    assert_ne!(on_machine("13.1", true), first);
    assert_eq!(on_machine("13.0", true), first);
    under_a_running_job.assert_untouched();
}
