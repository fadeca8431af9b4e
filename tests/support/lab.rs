//! Real CUDA installs and build tools, which `tests/lab/provision` keeps outside the checkout.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use camino::Utf8PathBuf;

use super::IS_QUICK_TIER;
pub use super::source;

/// Every CMake in the lab, oldest first.
pub const CMAKE_VERSIONS: [&str; 4] = ["3.18", "3.22", "3.28", "4.4"];

#[track_caller]
pub fn folder() -> Utf8PathBuf {
    if IS_QUICK_TIER {
        panic!("the quick tier cannot use the lab: move this test to tests/lab");
    }
    let default = || format!("{}/.cache/cuda-shim-lab", std::env::var("HOME").unwrap());
    std::env::var("CUDA_SHIM_LAB").unwrap_or_else(|_| default()).into()
}

/// The folder of `tests/lab/pieces/<name>.sh`, provisioned now if it has to be. Never write to it.
#[track_caller]
pub fn piece(name: &str) -> Utf8PathBuf {
    let lab = folder();
    static READY: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let ready = || READY.lock().unwrap_or_else(PoisonError::into_inner);
    if !ready().contains(name) {
        let status = Command::new(source("lab/provision")).arg(name).status().unwrap();
        assert!(status.success(), "the lab piece {name} could not be provisioned");
        ready().insert(name.to_owned());
    }
    lab.join(name)
}

pub fn cmake(version: &str) -> Utf8PathBuf {
    piece(&format!("cmake-{version}")).join("bin/cmake")
}

/// pkgconf, then freedesktop's pkg-config.
pub fn pkg_configs() -> [Utf8PathBuf; 2] {
    [piece("tools").join("bin/pkgconf"), piece("freedesktop").join("bin/pkg-config")]
}
