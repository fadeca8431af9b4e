//! Keeps another CUDA release out of builds. It looks at the present shell, so none of it is stored in a prefix.

use camino::Utf8Path;
use cuda_shim_detect::formats::c_header;
use cuda_shim_detect::locate::foreign_nvcc;
use cuda_shim_detect::{Host, Version};
use cuda_shim_render::activation::{Operation, uncovered_host};
use cuda_shim_render::nvcc_guard;

use crate::cli::report;

/// The variables whose include folders reach a compiler. conda-forge's nvcc hook adds its own to the first three.
const FLAG_VARIABLES: [&str; 6] =
    ["CXXFLAGS", "CFLAGS", "CPPFLAGS", "CUDAFLAGS", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"];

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

/// Prints one line if a variable of compiler flags names the headers of another release.
pub fn warn_of_flags(release: &Version, host: &Host) {
    for variable in FLAG_VARIABLES {
        for folder in include_folders(host.variable(variable).unwrap_or_default()) {
            let Some(other) = header_release(folder).filter(|other| other != release) else { continue };
            let fix = match host.variable("CONDA_PREFIX") {
                Some(conda) if folder.starts_with(conda) => "conda deactivate".to_owned(),
                _ => format!("take that folder out of {variable}"),
            };
            return report::line(&format!(
                "cuda-shim: warning: {variable} names the CUDA {other} headers in {folder}, which a build would mix \
                 with CUDA {release}; fix: {fix}"
            ));
        }
    }
}

/// The absolute folders that `-I` and `-isystem` name.
fn include_folders(flags: &str) -> Vec<&Utf8Path> {
    let mut words = flags.split_whitespace();
    let mut folders = Vec::new();
    while let Some(word) = words.next() {
        match ["-I", "-isystem=", "-isystem"].into_iter().find_map(|option| word.strip_prefix(option)) {
            Some("") => folders.extend(words.next().map(Utf8Path::new)),
            Some(folder) => folders.push(Utf8Path::new(folder)),
            None => {}
        }
    }
    folders.retain(|folder| folder.is_absolute());
    folders
}

fn header_release(folder: &Utf8Path) -> Option<Version> {
    let number = *c_header::read_numbers(&folder.join("cuda.h"), &["CUDA_VERSION".into()]).ok()??.first()?;
    Some(Version::new([number / 1000, number % 1000 / 10]))
}
