//! The `CUDACXX` guard.

use cuda_shim_detect::Version;

use super::Operation;

/// The folder of the nvcc that `CUDACXX` names to stop a build.
pub const MISSING_NVCC_DIR: &str = "/nonexistent";

/// Stops a build that would take another release's nvcc, where the toolkit of `release` has none.
pub fn nvcc_guard(release: &Version) -> Operation {
    // CMake's error shows the path of a compiler that does not exist. For one that exists and fails, it names no cause.
    // The path is short, so that it stands right under CMake's message.
    let value = format!("{MISSING_NVCC_DIR}/nvcc-{}-is-not-installed-run-cuda-shim-doctor", release.release());
    Operation::Set { name: "CUDACXX".into(), value }
}
