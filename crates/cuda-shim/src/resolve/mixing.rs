//! Keeps another CUDA release out of builds.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::locate::foreign_nvcc;
use cuda_shim_detect::{Host, Toolkit, Version, catalog};
use cuda_shim_render::activation::{Operation, nvcc_guard, uncovered_host};

use super::flags;
use crate::ui::Notice;

/// `operations`, with the `CUDACXX` guard if the toolkit has no nvcc and this shell would find another release's.
pub fn guarded(operations: &[Operation], release_without_nvcc: Option<&Version>, host: &Host) -> Vec<Operation> {
    let mut operations = operations.to_vec();
    if let Some(release) = release_without_nvcc
        && foreign_nvcc(&uncovered_host(host), release).is_some()
    {
        operations.push(nvcc_guard(release));
    }
    operations
}

/// The system's `/usr` and the release of its toolkit, if that is another than the chosen one.
pub fn other_toolkit_in_usr(host: &Host, toolkit: &Toolkit) -> Option<(Utf8PathBuf, Version)> {
    let usr = host.system_path("/usr");
    if toolkit.platform.is_windows() || !usr.join("include/cuda.h").is_file() {
        return None;
    }
    let release = catalog::component("driver")?.other_version_in(&usr.join("include"), &toolkit.version)?;
    Some((usr, release))
}

/// One line, if a variable of compiler flags names the headers of another release.
pub fn other_headers_in_flags(release: &Version, host: &Host) -> Option<Notice> {
    flags::includes(host).into_iter().find_map(|flag| {
        let (variable, folder) = (flag.variable, Utf8Path::new(&flag.value));
        if !folder.is_absolute() || !folder.join("cuda.h").is_file() {
            return None;
        }
        let other = catalog::component("driver")?.other_version_in(folder, release)?;
        let fix = match host.variable("CONDA_PREFIX") {
            Some(conda) if folder.starts_with(conda) => "conda deactivate".to_owned(),
            _ => format!("take that folder out of {variable}"),
        };
        Some(Notice::Signed(format!(
            "warning: {variable} names the CUDA {other} headers in {folder}, which a build would mix with CUDA {release}; fix: {fix}"
        )))
    })
}
