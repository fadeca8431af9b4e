//! What `install` generates, apart from the shell hooks.

use camino::{Utf8Path, Utf8PathBuf};

use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Prefix, Scratch, files};

/// A made-up conda environment with nvcc, cuDNN and NCCL, after `install`.
fn conda() -> (Scratch, Prefix) {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    scratch.install(&prefix).succeeds();
    (scratch, prefix)
}

/// A venv with the wheels of a release and cuDNN, after `install`. Those of CUDA 12 have no nvcc.
fn wheels(major: u32) -> (Scratch, Prefix) {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new(&format!("{major}.0")).wheels(&prefix);
    AddOn::cudnn("9.1.7").for_cuda(major).wheel(&prefix);
    scratch.install(&prefix).succeeds();
    (scratch, prefix)
}

/// The name and text of each of these files, and of each file in these folders.
fn contents(prefix: &Prefix, paths: &[&str]) -> String {
    let mut text = String::new();
    for path in paths.iter().map(|path| prefix.join(path)) {
        let entries = if path.is_dir() { files::descendants(path) } else { vec![path] };
        for file in entries.iter().filter(|entry| !entry.is_dir()) {
            text += &format!("==> {} <==\n{}\n", file.strip_prefix(prefix.as_std_path()).unwrap(), files::read(file));
        }
    }
    text
}

/// A line for each file and link under a folder.
fn listing(folder: &Utf8Path) -> String {
    let line = |path: &Utf8PathBuf| {
        let name = path.strip_prefix(folder).unwrap();
        match path.read_link_utf8() {
            Ok(target) => format!("{name} -> {target}\n"),
            Err(_) if path.is_dir() => format!("{name}/\n"),
            Err(_) => format!("{name}\n"),
        }
    };
    files::descendants(folder).iter().map(line).collect()
}

#[test]
fn cmake_packages() {
    let (scratch, prefix) = conda();
    scratch.assert_snapshot("cmake-toolkit", contents(&prefix, &["lib/cmake/CUDAToolkit"]));
    scratch.assert_snapshot("cmake-add-ons", contents(&prefix, &["lib/cmake/cudnn", "lib/cmake/nccl"]));
    scratch.assert_snapshot("cmake-modules", contents(&prefix, &["lib/cuda-shim/cmake"]));
}

#[test]
fn cmake_files_without_nvcc() {
    let (scratch, prefix) = wheels(12);
    let paths = ["lib/cmake/CUDAToolkit/CUDAToolkitConfig.cmake", "lib/cuda-shim/cmake/toolchain.cmake"];
    scratch.assert_snapshot("cmake-without-nvcc", contents(&prefix, &paths));
}

#[test]
fn pc_files() {
    let (scratch, prefix) = conda();
    scratch.assert_snapshot("pkg-config", contents(&prefix, &["lib/pkgconfig"]));
}

#[test]
fn roots() {
    for (name, (scratch, prefix)) in [("root-conda", conda()), ("root-wheels", wheels(13))] {
        scratch.assert_snapshot(name, listing(&prefix.root()));
    }
}

#[test]
fn nvccs_launcher_profile_and_version_files() {
    let (scratch, prefix) = wheels(13);
    let paths = [
        "bin/nvcc",
        "lib/cuda-shim/toolkit/bin/nvcc.profile",
        "lib/cuda-shim/toolkit/version.json",
        "lib/cuda-shim/toolkit/version.txt",
    ];
    scratch.assert_snapshot("nvcc-files", contents(&prefix, &paths));
}

#[test]
fn variables() {
    for (name, (scratch, prefix)) in
        [("env-conda", conda()), ("env-wheels", wheels(13)), ("env-without-nvcc", wheels(12))]
    {
        scratch.assert_snapshot(name, scratch.shim_in(&prefix, "env").args(["--format", "json"]).succeeds());
    }
}
