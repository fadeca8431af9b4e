//! `CMAKE_PREFIX_PATH` alone, also beside another release.

use super::{installed, other_toolkit};
use crate::real::installed_as;
use crate::support::doctor::Report;
use crate::support::made_up::Toolkit;
use crate::support::{Scratch, cmake, files};

#[test]
fn the_cuda_language_gets_a_run_path() {
    let (scratch, prefix) = installed("wheels13");
    files::write(scratch.work().join("cublas.cu"), files::read(scratch.work().join("cublas.c")));
    scratch.cmake_project(
        "CUDA",
        "find_package(CUDAToolkit REQUIRED)\nadd_executable(p cublas.cu)\ntarget_link_libraries(p CUDA::cublas)",
    );
    let script = cmake::build("4.4", &format!("-DCMAKE_PREFIX_PATH={prefix}")) + "build/p";
    scratch.bash(&script).succeeds().prints("cublas: headers 13, library 13");
}

#[test]
fn no_package_serves_another_releases_nvcc() {
    let (scratch, prefix) = installed("wheels13");
    let other = other_toolkit(&scratch).join("bin/nvcc");
    scratch.cmake_project("CUDA", "find_package(${package} REQUIRED ${mode})");
    let options = format!("-DCMAKE_PREFIX_PATH={prefix} -DCMAKE_MODULE_PATH={prefix}/lib/cuda-shim/cmake");
    for (package, mode) in [("CUDAToolkit", "CONFIG"), ("cuDNN", "CONFIG"), ("NCCL", "CONFIG"), ("CUDNN", "MODULE")] {
        let script = format!("cmake -B build {options} -Dpackage={package} -Dmode={mode}");
        let refused = scratch.bash(&script).env("CUDACXX", &other).exits(1);
        refused.says("nvcc is 12.9.86").says(format!("-DCMAKE_TOOLCHAIN_FILE={}\n", super::toolchain_file(&prefix)));
    }
}

#[test]
fn the_headers_refuse_another_releases_nvcc() {
    let (scratch, prefix) = installed("wheels13");
    let other = other_toolkit(&scratch).join("bin/nvcc");
    let script = format!("{other} -c saxpy.cu $(pkg-config --cflags cudnn)");
    let outcome = scratch.bash(&script).env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")).exits(1);
    outcome.says("These headers are CUDA 13.0's, and this nvcc is of another release");
}

#[test]
fn a_missing_component_is_named_with_its_fix() {
    let (scratch, prefix) = installed_as("wheels12", "my env");
    for (request, name) in [("CUDAToolkit CONFIG REQUIRED cublas", "cublas"), ("CUDNN MODULE REQUIRED", "cudnn")] {
        scratch.cmake_project("NONE", &format!("find_package({request})"));
        let fix = format!(" cuda-shim fix --prefix '{prefix}' --require {name}\n");
        scratch
            .activated(&prefix, &cmake::configure("4.4", r#"-DCMAKE_MODULE_PATH="$PREFIX/lib/cuda-shim/cmake""#))
            .exits(1)
            .says(&fix);
        scratch.bash(&format!("{} --dry-run", fix.trim())).outcome().tells(format!("nvidia-{name}-cu12"));
    }
}

/// CMake takes the system's nvcc where the prefix has none.
#[test]
fn without_nvcc_another_release_in_usr_is_named_with_the_safe_routes() {
    let scratch = Scratch::new();
    let prefix = scratch.clone_of("wheels12", "env");
    scratch.install(&prefix).succeeds().omits("has CUDA");
    Toolkit::new("11.8").debian(&scratch.sysroot());
    let option = format!("-DCMAKE_TOOLCHAIN_FILE={}", super::toolchain_file(&prefix));
    scratch.install(&prefix).succeeds().says("has CUDA 11.8, and with only CMAKE_PREFIX_PATH").says(&option);

    let doctor = scratch.shim_in(&prefix, "doctor");
    Report::of(doctor.arg("--json")).finds("warning", "other-cuda-on-system").names("CUDA 11.8").suggests(&option);
    Report::of(scratch.activated(&prefix, "cuda-shim doctor --json")).lacks("other-cuda-on-system");
}
