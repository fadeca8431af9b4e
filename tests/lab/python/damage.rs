//! No damage to an install keeps Python from starting, or makes it print.

use super::{assert_not_served, assert_served_by, hook_folder, hooked_venv, python, variables};
use crate::support::{Scratch, files};

#[test]
fn each_file_can_be_missing_cut_or_garbled() {
    let scratch = Scratch::new();
    let venv = hooked_venv(&scratch, "env", "12.4");
    let mut paths = files::children(hook_folder(&venv));
    paths.retain(|path| path.is_file());
    paths.extend(["watched.txt", "activation.txt", "manifest.toml"].map(|name| venv.join("lib/cuda-shim").join(name)));
    for path in paths {
        let whole = files::read(&path).into_bytes();
        for damaged in [None, Some(&whole[..whole.len() / 2]), Some(b"\xff\0(")] {
            if let Some(bytes) = damaged {
                files::write(&path, bytes);
            } else {
                files::remove(&path);
            }
            let root = variables(python(&scratch, &venv)).remove("CUDA_HOME");
            assert!(root.is_none_or(|root| root == venv.root()), "{path}");
            files::write(&path, &whole);
        }
    }
}

#[test]
fn a_half_removed_install_sets_nothing() {
    let scratch = Scratch::new();
    let venv = hooked_venv(&scratch, "env", "13.0");
    files::remove(venv.join("lib/cuda-shim/watched.txt"));
    files::write(venv.join("lib/cuda-shim/cuda-shim"), "no program");
    assert_not_served(python(&scratch, &venv));
    files::executable(venv.join("lib/cuda-shim/cuda-shim"), "#!/bin/sh\necho A=b; echo failed >&2; exit 1\n");
    assert_not_served(python(&scratch, &venv));
    for folder in [venv.join("lib/cuda-shim"), hook_folder(&venv)] {
        files::remove(folder);
        assert_not_served(python(&scratch, &venv));
    }
}

#[test]
fn install_repairs_whatever_stands_in_place_of_the_hooks_files() {
    let scratch = Scratch::new();
    let venv = hooked_venv(&scratch, "env", "13.0");
    let in_hook = ["settings.txt", "__init__.py"].map(|name| hook_folder(&venv).join(name));
    for path in in_hook.into_iter().chain([venv.join("lib/cuda-shim/watched.txt")]) {
        for damage in ["mkfifo", "touch", "echo garbled >"] {
            files::remove(&path);
            scratch.bash(&format!(r#"{damage} "$1""#)).arg(&path).succeeds();
            variables(scratch.command("timeout").arg("60").arg(venv.join("bin/python")));
            scratch.install(&venv).succeeds();
            assert_served_by(&venv, python(&scratch, &venv));
        }
    }
}
