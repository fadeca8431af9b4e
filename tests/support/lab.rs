//! Real CUDA installs and build tools, which `tests/lab/provision` keeps outside the checkout.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};

/// Every CMake in the lab, oldest first.
pub const CMAKE_VERSIONS: [&str; 4] = ["3.18", "3.22", "3.28", "4.4"];

/// A path under the checkout's `tests` folder.
pub fn source(path: &str) -> Utf8PathBuf {
    let checkout = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    checkout.join("tests").join(path)
}

pub fn folder() -> Utf8PathBuf {
    let default = || format!("{}/.cache/cuda-shim-lab", std::env::var("HOME").unwrap());
    std::env::var("CUDA_SHIM_LAB").unwrap_or_else(|_| default()).into()
}

/// The folder of `tests/lab/pieces/<name>.sh`, provisioned now if it has to be. Never write to it.
pub fn piece(name: &str) -> Utf8PathBuf {
    static READY: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let ready = || READY.lock().unwrap_or_else(PoisonError::into_inner);
    if !ready().contains(name) {
        let status = Command::new(source("lab/provision")).arg(name).status().unwrap();
        assert!(status.success(), "the lab piece {name} could not be provisioned");
        ready().insert(name.to_owned());
    }
    folder().join(name)
}

pub fn cmake(version: &str) -> Utf8PathBuf {
    piece("tools").join(format!("cmake-{version}/bin/cmake"))
}

/// pkgconf, then freedesktop's pkg-config.
pub fn pkg_configs() -> [Utf8PathBuf; 2] {
    ["bin/pkgconf", "freedesktop/bin/pkg-config"].map(|program| piece("tools").join(program))
}
