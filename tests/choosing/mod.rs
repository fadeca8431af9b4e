//! Which install is chosen, judged by the files that the root leads to.

mod add_ons;
mod layouts;
mod list;
mod order;
mod surroundings;
mod without_nvcc;

use camino::Utf8Path;

use crate::support::{Prefix, files};

/// Asserts that a file of the root is really one under `folder`.
#[track_caller]
fn assert_comes_from(prefix: &Prefix, file: &str, folder: impl AsRef<Utf8Path>) {
    let (real, folder) = (files::real(prefix.root().join(file)), folder.as_ref());
    assert!(real.starts_with(folder), "the root's {file} is {real}, which is not under {folder}");
}

/// Asserts that the headers, the runtime and any nvcc all come from `folder`.
#[track_caller]
fn assert_toolkit_is(prefix: &Prefix, folder: impl AsRef<Utf8Path>) {
    assert_comes_from(prefix, "include/cuda.h", &folder);
    assert_comes_from(prefix, "lib64/libcudart.so", &folder);
    if has(prefix, "bin/nvcc") {
        assert_comes_from(prefix, "bin/nvcc", &folder);
    }
}

fn has(prefix: &Prefix, file: &str) -> bool {
    prefix.root().join(file).exists()
}
