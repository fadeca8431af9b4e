//! Prefixes and files that are shared with, or closed to, another user.

use crate::support::made_up::{AddOn, Toolkit, write_limits};
use crate::support::{BINARY, Prefix, Run, Scratch, Snapshot, files};

const NOBODY: &str = "65534";

/// A scratch folder that every user can enter, with a copy of the binary, and a home folder that `nobody` owns.
fn shared_scratch() -> Scratch {
    let scratch = Scratch::under("/tmp");
    files::executable(scratch.path("bin/cuda-shim"), fs_err::read(BINARY).unwrap());
    scratch.command("chmod").arg("755").arg(scratch.path("")).succeeds();
    scratch.command("chown").args(["-R", NOBODY, scratch.home().as_str()]).succeeds();
    scratch
}

/// Uses the shared copy of the binary, since `nobody` may be unable to reach the checkout.
fn install_as_root(scratch: &Scratch, prefix: &Prefix) {
    scratch.command(scratch.path("bin/cuda-shim")).args(["install", "--prefix", prefix.as_str()]).succeeds();
}

/// A bash script, run by `nobody`.
fn as_nobody(scratch: &Scratch, script: &str) -> Run {
    let options = ["--reuid", NOBODY, "--regid", NOBODY, "--clear-groups", "bash", "-ec", script, "bash"];
    scratch.command("setpriv").args(options).on_path(scratch.path("bin"))
}

#[test]
fn another_user_can_use_a_shared_environment_but_not_change_it() {
    let scratch = shared_scratch();
    let prefix = scratch.made_up_venv("env");
    install_as_root(&scratch, &prefix);
    let installed = Snapshot::of(&prefix);
    let nobody = |script| as_nobody(&scratch, script).arg(prefix.as_str());

    let used =
        nobody(r#". "$1/bin/activate"; nvcc; find -L "$CUDA_HOME" -type f -exec cat {} + >/dev/null"#).succeeds();
    assert_eq!(used.prints("release 13.0").stderr, "");
    nobody(r#"cuda-shim uninstall --prefix "$1""#).exits(1).says("Permission denied").says(prefix.as_str());
    nobody(r#"cuda-shim install --prefix "$1" --library-path never"#).exits(1).says("Permission denied");
    installed.assert_untouched();
}

#[test]
fn only_the_manifests_owner_refreshes() {
    let scratch = shared_scratch();
    let prefix = scratch.made_up_venv("env");
    install_as_root(&scratch, &prefix);
    AddOn::nccl("2.21.5").for_cuda(13).wheel(&prefix);
    scratch.command("chmod").args(["-R", "a+w", prefix.as_str()]).succeeds();
    let stale = Snapshot::of(&prefix);
    as_nobody(&scratch, r#". "$1/bin/activate"; echo alive"#)
        .arg(prefix.as_str())
        .succeeds()
        .prints("alive")
        .says("only its owner may refresh it");
    stale.assert_untouched();
}

#[test]
fn an_unreadable_folder_is_named_and_hides_nothing_else() {
    let scratch = shared_scratch();
    let prefix = scratch.made_up_venv("env");
    scratch.command("chown").args(["-R", "-h", NOBODY, prefix.as_str()]).succeeds();
    let closed = [prefix.site_packages().join("nvidia/cudnn/lib"), Toolkit::new("12.4").system(&scratch.sysroot())];
    scratch.command("chmod").arg("0").args(&closed).succeeds();
    let outcome = as_nobody(&scratch, r#"cuda-shim install --prefix "$1""#).arg(prefix.as_str()).succeeds();
    outcome.says(&closed[0]).says("ermission denied");
    assert!(prefix.join("lib/pkgconfig/cublas.pc").exists() && !prefix.join("lib/pkgconfig/cudnn.pc").exists());
}

#[test]
fn another_users_config_file_is_never_read() {
    let scratch = shared_scratch();
    let prefix = scratch.made_up_venv("env");
    let config = files::write(scratch.work().join("cuda-shim.toml"), "cuda = '11'");
    let list = || as_nobody(&scratch, r#"cuda-shim list --prefix "$1""#).arg(prefix.as_str());
    scratch.command("chown").args(["12345", config.as_str()]).succeeds();
    list().succeeds().prints("13.0");
    scratch.command("chown").args([NOBODY, config.as_str()]).succeeds();
    list().exits(1).says(&config).says("is version 11");
}

#[test]
fn roots_install_leaves_a_users_venv_the_users() {
    let scratch = shared_scratch();
    let prefix = scratch.made_up_venv("env");
    let give_away = || scratch.command("chown").args(["-R", "-h", "65534:65534", prefix.as_str()]).succeeds();
    let as_root = |command| scratch.bash(r#"umask 077; cuda-shim "$1" --prefix "$2""#).args([command, prefix.as_str()]);
    let assert_owned_by_nobody = || {
        let strays = r#"find "$1" ! -user 65534 -o ! -group 65534 -o ! -perm -044 -o -perm -100 ! -perm -011"#;
        assert_eq!(scratch.bash(strays).arg(prefix.as_str()).succeeds().stdout, "");
    };
    give_away();
    let original = Snapshot::of(&prefix);
    as_root("install").succeeds();
    assert_owned_by_nobody();
    as_nobody(&scratch, r#"cuda-shim uninstall --prefix "$1""#).arg(prefix.as_str()).succeeds();
    original.assert_restored();

    as_nobody(&scratch, r#"cuda-shim install --prefix "$1""#).arg(prefix.as_str()).succeeds();
    AddOn::nccl("2.21.5").for_cuda(13).wheel(&prefix);
    give_away();
    as_root("install").succeeds();
    assert!(prefix.join("lib/pkgconfig/nccl.pc").exists());
    assert_owned_by_nobody();
    as_root("uninstall").succeeds();
    assert_owned_by_nobody();
}

#[test]
fn a_refresh_keeps_the_group_that_an_environment_is_shared_with() {
    let scratch = shared_scratch();
    let prefix = scratch.made_up_venv("env");
    install_as_root(&scratch, &prefix);
    AddOn::nccl("2.21.5").for_cuda(13).wheel(&prefix);
    scratch.command("chown").args(["-R", "-h", "65534:12345", prefix.as_str()]).succeeds();
    let member = ["--reuid", NOBODY, "--regid", NOBODY, "--groups", "12345"];
    let activate = ["bash", "-ec", r#". "$0/bin/activate""#, prefix.as_str()];
    scratch.command("setpriv").args(member).args(activate).succeeds();
    assert!(prefix.join("lib/pkgconfig/nccl.pc").exists());
    assert_eq!(scratch.command("find").args([prefix.as_str(), "!", "-group", "12345"]).succeeds().stdout, "");
}

#[test]
fn a_final_image_without_gcc_or_a_home_folder_serves_another_user() {
    let scratch = shared_scratch();
    let prefix = scratch.venv("env");
    Toolkit::new("13.0").wheels(&prefix);
    write_limits(&prefix.site_packages().join("nvidia/cu13/include/crt/host_config.h"), 99, 99);
    let compilers = scratch.path("build-stage");
    for name in ["gcc", "g++"] {
        files::link(compilers.join(name), format!("/usr/bin/{name}"));
    }
    scratch.install(&prefix).on_path(&compilers).succeeds();
    files::remove(compilers);
    scratch.bash(r#"cd "$1"; tar -cf env.tar env; rm -r env; tar -xf env.tar"#).arg(scratch.path("")).succeeds();

    let image = Snapshot::of(&prefix);
    let in_container = || {
        // The lab's Python may be in a folder that is closed to other users.
        let reads_all = ["--inh-caps", "+dac_read_search", "--ambient-caps", "+dac_read_search"];
        let user = ["--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"];
        scratch.command("setpriv").args(reads_all).args(user).args(["env", "-i", "HOME=/nonexistent"])
    };
    let run = in_container().arg(scratch.path("bin/cuda-shim")).args(["run", "--prefix", prefix.as_str(), "--"]);
    assert_eq!(run.args(["printenv", "CUDA_HOME"]).succeeds().prints(prefix.root()).stderr, "");
    let code = "import os; print(os.environ['CUDA_HOME'])";
    in_container().arg(prefix.join("bin/python")).args(["-c", code]).succeeds().prints(prefix.root());
    image.assert_untouched();
}
