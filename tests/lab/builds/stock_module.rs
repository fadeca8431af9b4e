//! Projects that never read our packages: CMake's own modules, its CUDA language, and searches of their own.

use super::{CONDA_124, CONDA_129, RealInstall, WHEELS_12, WHEELS_13, assert_links_the_driver};
use crate::support::lab::CMAKE_VERSIONS;
use crate::support::{Scratch, cmake, files, lab};

const PLAIN: &str = "find_package(CUDAToolkit REQUIRED)
    message(STATUS \"release ${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}\")
    add_executable(runtime runtime.c)
    target_link_libraries(runtime CUDA::cudart)";

fn plain_request_works(real: &RealInstall, versions: &[&str], activated: bool) {
    let (scratch, prefix) = real.installed();
    scratch.cmake_project("C", PLAIN);
    for version in versions {
        let script = cmake::build(version, "") + "build/runtime";
        let run = if activated {
            scratch.activated(&prefix, &script)
        } else {
            scratch.bash(&script).env("CMAKE_PREFIX_PATH", prefix.as_str())
        };
        run.succeeds().prints(format!("release {}", real.release)).prints(real.runtime);
    }
}

#[test]
fn wheels_are_not_found_without_the_shim() {
    let scratch = Scratch::new();
    let prefix = scratch.clone_of("wheels13", "env");
    scratch.cmake_project("C", PLAIN);
    // Rooting the search keeps CMake from any CUDA that the machine itself has.
    let script = cmake::configure("4.4", r#"-DCUDAToolkit_ROOT="$PREFIX""#);
    scratch.activated(&prefix, &script).exits(1).says("nvcc");
}

#[test]
fn activation_serves_a_plain_request_on_wheels() {
    plain_request_works(&WHEELS_13, &CMAKE_VERSIONS, true);
}

#[test]
fn activation_serves_a_plain_request_on_conda() {
    plain_request_works(&CONDA_129, &["3.18", "4.4"], true);
}

/// CMake 3.18's module insists on an nvcc.
#[test]
fn activation_serves_a_plain_request_without_nvcc() {
    plain_request_works(&WHEELS_12, &CMAKE_VERSIONS[1..], true);
    plain_request_works(&CONDA_124, &["3.22", "4.4"], true);
}

/// CMake 3.18's module stops at the launcher.
#[test]
fn the_prefix_path_alone_serves_a_plain_request() {
    plain_request_works(&WHEELS_13, &CMAKE_VERSIONS[1..], false);
    plain_request_works(&CONDA_129, &["3.22", "4.4"], false);
}

#[test]
fn without_nvcc_the_printed_option_serves_a_plain_request() {
    let scratch = Scratch::new();
    let prefix = scratch.clone_of("wheels12", "env");
    let option = format!("-DCUDAToolkit_ROOT={}", prefix.root());
    scratch.install(&prefix).succeeds().tells(&option);
    scratch.cmake_project("C", PLAIN);
    scratch.bash(&(cmake::build("3.22", &option) + "build/runtime")).succeeds().prints(WHEELS_12.runtime);
}

#[test]
fn the_cuda_language_builds_a_program_that_runs_without_activation() {
    for (real, version) in [(WHEELS_13, "3.22"), (WHEELS_13, "4.4"), (CONDA_129, "3.18")] {
        let (scratch, prefix) = real.installed();
        scratch.cmake_project(
            "NONE",
            &format!("add_subdirectory(\"{}\" ordinary)", lab::source("data/consumers/ordinary")),
        );
        // Older CMakes try the compiler with an architecture that CUDA 13 dropped.
        scratch.activated(&prefix, &cmake::build(version, "-DCMAKE_CUDA_ARCHITECTURES=80")).succeeds();
        scratch.bash("build/ordinary/saxpy").succeeds().prints(real.saxpy());
    }
}

#[test]
fn a_project_with_optional_cuda_keeps_its_cpu_fallback() {
    let (scratch, prefix) = WHEELS_12.installed();
    scratch.cmake_project(
        "C",
        "include(CheckLanguage)\ncheck_language(CUDA)\nmessage(STATUS \"compiler: ${CMAKE_CUDA_COMPILER}\")",
    );
    scratch.activated(&prefix, &cmake::configure("4.4", "")).succeeds().prints("compiler: NOTFOUND");
}

#[test]
fn another_majors_nvcc_is_never_mixed_in() {
    let scratch = Scratch::new();
    let prefix = scratch.clone_of("wheels12", "env");
    let other = scratch.clone_of("wheels13", "other").site_packages().join("nvidia/cu13/bin");
    scratch.install(&prefix).on_path(&other).succeeds().says("warning").says("13.0");

    scratch.cmake_project("CUDA", "");
    scratch.activated(&prefix, &cmake::configure("4.4", "")).on_path(&other).exits(1).says("CUDACXX");

    scratch.cmake_project("C", PLAIN);
    for version in ["3.22", "4.4"] {
        let script = cmake::build(version, "") + "build/runtime";
        scratch.activated(&prefix, &script).on_path(&other).succeeds().prints("release 12.9").prints(WHEELS_12.runtime);
    }
}

#[test]
fn the_old_find_cuda_module_works() {
    let (scratch, prefix) = WHEELS_13.installed();
    scratch.cmake_project("CXX", "find_package(CUDA REQUIRED)\ncuda_add_executable(saxpy saxpy.cu)");
    scratch.activated(&prefix, &(cmake::build("3.22", "") + "build/saxpy")).succeeds().prints(WHEELS_13.saxpy());
}

#[test]
fn a_projects_own_search_finds_cudnn_nccl_and_the_driver() {
    for real in [WHEELS_13, CONDA_129] {
        let (scratch, prefix) = real.installed();
        scratch.cmake_project(
            "C",
            "function(program name header library)
              find_path(${name}_include ${header} REQUIRED)
              find_library(${name}_library ${library} REQUIRED)
              add_executable(${name} ${name}.c)
              target_include_directories(${name} PRIVATE ${${name}_include} $ENV{CUDA_HOME}/include)
              target_link_libraries(${name} ${${name}_library})
            endfunction()
            program(cudnn cudnn.h cudnn)
            program(nccl nccl.h nccl)
            program(driver cuda.h cuda)",
        );
        scratch.activated(&prefix, &(cmake::build("3.28", "") + "build/cudnn; build/nccl")).succeeds();
        assert_links_the_driver(&scratch, "build/driver");
    }
}

#[test]
fn cccls_own_package_is_found() {
    let (scratch, prefix) = CONDA_129.installed();
    scratch.cmake_project(
        "CXX",
        "find_package(CCCL REQUIRED)\nadd_executable(cccl cccl.cpp)\ntarget_link_libraries(cccl CCCL::libcudacxx)",
    );
    scratch.activated(&prefix, &(cmake::build("4.4", "") + "build/cccl")).succeeds();
}

#[test]
fn activation_exposes_nothing_else_of_the_prefix() {
    let (scratch, prefix) = WHEELS_12.installed();
    files::write(prefix.join("lib/pkgconfig/unrelated.pc"), "Name: unrelated\nDescription: x\nVersion: 1\n");
    files::write(prefix.join("include/unrelated.h"), "");
    scratch.cmake_project("NONE", "find_path(found unrelated.h NO_SYSTEM_ENVIRONMENT_PATH)\nmessage(STATUS ${found})");
    let script =
        cmake::configure("4.4", "") + "pkg-config --exists cudart; if pkg-config --exists unrelated; then exit 1; fi";
    scratch.activated(&prefix, &script).succeeds().prints("found-NOTFOUND");
}
