//! Generated files, activation and CMake's build folders.

use super::DoctorFixture;
use crate::support::files;

#[test]
fn a_changed_config_file_makes_the_install_stale() {
    let fixture = DoctorFixture::made_up("12.4");
    files::write(fixture.scratch.work().join("cuda-shim.toml"), "arch = \"all\"\n");
    fixture.assert_fix_clears_unactivated("warning", "stale-files").names("cuda-shim.toml");
}

#[test]
fn a_damaged_manifest_is_a_finding() {
    let fixture = DoctorFixture::made_up("12.4");
    files::write(fixture.prefix.manifest(), "format = ");
    fixture.report().finds("error", "unusable-prefix").names("manifest.toml");
}

#[test]
fn a_cache_is_stale_once_its_toolkit_is_gone_or_the_root_has_changed() {
    let fixture = DoctorFixture::made_up("12.4");
    let (cache, nvcc) = (fixture.scratch.work().join("CMakeCache.txt"), fixture.prefix.root().join("bin/nvcc"));
    files::write(&cache, format!("CMAKE_CUDA_COMPILER:FILEPATH={}\n", fixture.scratch.path("gone/nvcc")));
    fixture.report().finds("error", "stale-cmake-cache").names("no longer exists");

    files::write(&cache, format!("CMAKE_CUDA_COMPILER:FILEPATH={nvcc}\nCUDA_CUDART:FILEPATH=CUDA_CUDART-NOTFOUND\n"));
    let record = "set(CMAKE_CUDA_COMPILER_ID \"NVIDIA\")\nset(CMAKE_CUDA_COMPILER_VERSION \"12.4.99\")\n";
    files::write(fixture.scratch.work().join("CMakeFiles/4.4.4/CMakeCUDACompiler.cmake"), record);
    fixture.report().lacks("stale-cmake-cache");
    fixture.upgrade_to("13.0");
    fixture.report_after("").finds("error", "stale-cmake-cache").names("records nvcc 12.4.99");
}
