//! A CMake build folder that was configured with another toolkit. CMake never looks again by itself.

use camino::Utf8Path;
use cuda_shim_detect::Toolkit;
use cuda_shim_detect::formats::text;
use cuda_shim_detect::remedy::{Remedy, Step};

use super::libraries::is_same_library;
use super::variables::release_at;
use crate::diagnose::context::chosen;
use crate::diagnose::{DoctorContext, Finding, FindingCode, Severity, cmake_cache};

/// The entries of the CUDA language, FindCUDAToolkit and the old FindCUDA that name an nvcc or a toolkit's folder.
const TOOLKIT_ENTRIES: [&str; 5] = [
    "CMAKE_CUDA_COMPILER",
    "CUDAToolkit_NVCC_EXECUTABLE",
    "CUDAToolkit_ROOT",
    "CUDA_NVCC_EXECUTABLE",
    "CUDA_TOOLKIT_ROOT_DIR",
];

/// The entries that name a library, with that library.
const LIBRARY_ENTRIES: [(&str, &str); 6] = [
    ("CUDA_CUDART", "cudart"),
    ("CUDA_cudart_LIBRARY", "cudart"),
    ("CUDA_CUDART_LIBRARY", "cudart"),
    ("CUDNN_LIBRARY", "cudnn"),
    ("CUDNN_LIBRARY_PATH", "cudnn"),
    ("NCCL_LIBRARY", "nccl"),
];

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let Some(toolkit) = doctor.toolkit() else { return Vec::new() };
    let here = doctor.host.working_folder();
    [here, &here.join("build")].into_iter().filter_map(|folder| stale(folder, toolkit)).collect()
}

fn stale(folder: &Utf8Path, toolkit: &Toolkit) -> Option<Finding> {
    let cache = folder.join("CMakeCache.txt");
    let contents = text::read(&cache).ok()?;
    let line = |(name, path)| Some(format!("{name}={path} {}", objection(name, path, toolkit)?));
    let mut evidence: Vec<String> = cmake_cache::paths(&contents).filter_map(line).collect();
    if evidence.is_empty() {
        evidence.push(identified_compiler(folder, toolkit)?);
    }
    let message = format!("{cache} remembers another toolkit, so the next build there uses it or mixes the two");
    let finding = Finding::new(FindingCode::StaleCmakeCache, Severity::Error, message)
        .evidence(evidence)
        .evidence([chosen(toolkit)]);
    let delete = Step::Delete { paths: vec![cache, folder.join("CMakeFiles")], needs_root: false };
    Some(finding.remedy(Remedy::from(delete).with_note("then configure again, with your -D options")))
}

fn objection(name: &str, path: &Utf8Path, toolkit: &Toolkit) -> Option<String> {
    let library = LIBRARY_ENTRIES.iter().find(|(entry, _)| *entry == name).map(|(_, library)| library);
    if library.is_none() && !TOOLKIT_ENTRIES.contains(&name) {
        return None;
    }
    match library {
        _ if !path.as_str().contains(';') && !path.exists() => Some("no longer exists".into()),
        Some(library) => {
            let ours = toolkit.library(library).filter(|_| path.is_file() && path.extension() != Some("a"))?;
            (!is_same_library(path, &ours.path)).then(|| format!("is not {}", ours.path))
        }
        None => {
            release_at(path, toolkit).filter(|it| *it != toolkit.version.release()).map(|it| format!("is CUDA {it}"))
        }
    }
}

/// The root keeps its path when the toolkit behind it changes. Only the version that CMake noted then tells.
fn identified_compiler(folder: &Utf8Path, toolkit: &Toolkit) -> Option<String> {
    let of_each_cmake = folder.join("CMakeFiles").read_dir_utf8().ok()?.flatten();
    let records = of_each_cmake.map(|entry| entry.path().join("CMakeCUDACompiler.cmake"));
    let newest = records.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))).max()?.1;
    let version = cmake_cache::nvcc_version(&text::read(&newest).ok()?)?;
    (version.release() != toolkit.version.release()).then(|| format!("{newest} records nvcc {version}"))
}
