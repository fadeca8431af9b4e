//! What CMake remembers in a build folder.

use camino::Utf8Path;
use cuda_shim_detect::Version;

/// The names and values of a `CMakeCache.txt`. An entry is `NAME:TYPE=VALUE`.
fn entries(cache: &str) -> impl Iterator<Item = (&str, &str)> {
    cache.lines().filter(|line| !line.starts_with(['#', '/'])).filter_map(|line| {
        let (name, value) = line.split_once('=')?;
        Some((name.split(':').next()?, value.trim_end()))
    })
}

/// The entries whose value is an absolute path.
pub fn paths(cache: &str) -> impl Iterator<Item = (&str, &Utf8Path)> {
    entries(cache).map(|(name, value)| (name, Utf8Path::new(value))).filter(|(_, path)| path.is_absolute())
}

/// Each package that a find module found, with the version that it stated.
pub fn found_versions(cache: &str) -> impl Iterator<Item = (&str, Version)> {
    entries(cache).filter_map(|(name, value)| {
        let package = name.strip_prefix("FIND_PACKAGE_MESSAGE_DETAILS_")?;
        Some((package, Version::leading(value.rsplit_once("[v")?.1)?))
    })
}

/// Each module that `pkg_check_modules` found, with its version.
pub fn pc_versions(cache: &str) -> impl Iterator<Item = (&str, Version)> {
    entries(cache).filter_map(|(name, module)| {
        let version_entry = format!("{}_VERSION", name.strip_suffix("_MODULE_NAME")?);
        let (_, version) = entries(cache).find(|(name, _)| *name == version_entry)?;
        Some((module, Version::leading(version)?))
    })
}

/// The version in a `CMakeCUDACompiler.cmake`, unless the compiler is not nvcc.
pub fn nvcc_version(record: &str) -> Option<Version> {
    let (_, version) = record.split_once("set(CMAKE_CUDA_COMPILER_VERSION \"")?;
    Version::leading(version).filter(|_| record.contains("set(CMAKE_CUDA_COMPILER_ID \"NVIDIA\")"))
}
