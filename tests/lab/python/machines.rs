//! One prefix on several machines: a cluster's nodes, or the containers of an image.

use super::{assert_not_served, assert_served_by, count_binary_starts, python, variables};
use crate::activation::ReadOnly;
use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Run, Scratch, Snapshot, files};

#[test]
fn a_node_that_lacks_the_recorded_toolkit_sets_nothing_and_writes_nothing() {
    for has_wheels in [false, true] {
        let scratch = Scratch::new();
        let venv = if has_wheels { scratch.clone_of("wheels12", "env") } else { scratch.venv("env") };
        let mount = files::folder(scratch.path("shared"));
        let toolkit = scratch.clone_of("conda129", "shared/cuda");
        scratch.install(&venv).env("CUDA_HOME", toolkit.as_str()).succeeds();
        assert_served_by(&venv, python(&scratch, &venv));

        let away = scratch.path("away");
        fs_err::rename(&mount, &away).unwrap();
        Toolkit::new("11.8").system(&scratch.sysroot());
        let starts = count_binary_starts(&scratch, &venv);
        let installed = Snapshot::of(venv.join("lib/cuda-shim"));
        assert_not_served(python(&scratch, &venv));
        assert!(!starts.exists(), "the hook started the binary");
        AddOn::cudnn("9.1.7").for_cuda(12).wheel(&venv);
        assert_not_served(python(&scratch, &venv));
        installed.assert_untouched();

        fs_err::rename(away, mount).unwrap();
        let found = variables(python(&scratch, &venv));
        assert_eq!(found["CUDNN_ROOT"], venv.root());
        scratch.command(&found["CUDACXX"]).arg("--version").succeeds().prints("release 12.9");
    }
}

#[test]
fn a_node_with_another_release_at_the_same_path_does_not_switch_the_prefix() {
    let scratch = Scratch::new();
    let venv = scratch.venv("env");
    let toolkit = Toolkit::new("12.4").nvidia(scratch.sysroot().join("usr/local/cuda"));
    scratch.install(&venv).succeeds();
    let installed = Snapshot::of(venv.join("lib/cuda-shim"));
    files::remove(&toolkit);
    Toolkit::new("11.8").nvidia(&toolkit);
    // Real headers of two releases differ in size.
    let header = files::real(toolkit.join("include/cuda.h"));
    files::write(&header, files::read(&header) + "\n");
    assert_not_served(python(&scratch, &venv));
    installed.assert_untouched();
}

#[test]
fn a_node_whose_system_differs_starts_no_process() {
    let scratch = Scratch::new();
    let venv = scratch.venv("env");
    let toolkit = Toolkit::new("12.4").system(&scratch.sysroot());
    scratch.install(&venv).succeeds();
    let starts = count_binary_starts(&scratch, &venv);
    files::write(scratch.sysroot().join("etc/ld.so.cache"), "of this node");
    scratch.command("find").arg(toolkit).args(["-exec", "touch", "{}", "+"]).succeeds();
    assert_served_by(&venv, python(&scratch, &venv));
    assert!(!starts.exists(), "the hook started the binary");
}

#[test]
fn an_unpacked_read_only_prefix_starts_no_process_until_its_packages_change() {
    let scratch = Scratch::new();
    let venv = scratch.made_up_venv("env");
    scratch.install(&venv).succeeds();
    let starts = count_binary_starts(&scratch, &venv);
    scratch.bash(r#"cd "$1"; tar -cf env.tar env; rm -r env; tar -xmf env.tar"#).arg(scratch.path("")).succeeds();
    let check = |assert: &dyn Fn(Run)| {
        let read_only = ReadOnly::new(&scratch, &venv);
        assert(scratch.command("env").args(read_only.wrapper()).arg(venv.join("bin/python")));
    };
    check(&|start| assert_served_by(&venv, start));
    assert!(!starts.exists(), "the hook started the binary");

    files::children(venv.site_packages()).iter().filter(|it| it.as_str().contains("/nvidia")).for_each(files::remove);
    Toolkit::new("12.4").wheels(&venv);
    check(&assert_not_served);
}
