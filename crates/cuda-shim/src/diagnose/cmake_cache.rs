//! What CMake remembers in a build folder.

use camino::Utf8Path;
use cuda_shim_detect::Version;

/// The entries of a `CMakeCache.txt` whose value is an absolute path. An entry is `NAME:TYPE=VALUE`.
pub fn paths(cache: &str) -> impl Iterator<Item = (&str, &Utf8Path)> {
    cache.lines().filter_map(|line| {
        let (name, value) = line.split_once('=')?;
        Some((name.split(':').next()?, Utf8Path::new(value.trim_end()))).filter(|(_, path)| path.is_absolute())
    })
}

/// The version in a `CMakeCUDACompiler.cmake`, unless the compiler is not nvcc.
pub fn nvcc_version(record: &str) -> Option<Version> {
    let (_, version) = record.split_once("set(CMAKE_CUDA_COMPILER_VERSION \"")?;
    Version::leading(version).filter(|_| record.contains("set(CMAKE_CUDA_COMPILER_ID \"NVIDIA\")"))
}
