//! `find_package(CUDAToolkit CONFIG)`, with nothing but `CMAKE_PREFIX_PATH`.

use super::{CONDA_124, CONDA_129, WHEELS_11, WHEELS_12, WHEELS_13, assert_links_the_driver};
use crate::support::lab::CMAKE_VERSIONS;
use crate::support::made_up::{Part, Toolkit};
use crate::support::{Prefix, Run, Scratch, cmake, files};

fn unactivated(scratch: &Scratch, prefix: &Prefix, script: &str) -> Run {
    scratch.bash(script).env("CMAKE_PREFIX_PATH", prefix.as_str())
}

fn made_up(toolkit: Toolkit) -> (Scratch, Prefix) {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    toolkit.conda(&prefix);
    scratch.install(&prefix).succeeds();
    (scratch, prefix)
}

#[test]
fn every_cmake_builds_programs_that_run() {
    let (scratch, prefix) = WHEELS_13.installed();
    scratch.cmake_project(
        "C CXX",
        "find_package(CUDAToolkit CONFIG REQUIRED)
        function(program name source library)
          add_executable(${name} ${source})
          target_link_libraries(${name} CUDA::${library})
        endfunction()
        program(shared runtime.c cudart)
        program(static runtime.c cudart_static)
        program(cublas cublas.c cublas)
        program(nvrtc nvrtc.c nvrtc)
        program(driver driver.c cuda_driver)
        program(cccl cccl.cpp toolkit)
        target_compile_features(cccl PRIVATE cxx_std_17)",
    );
    for version in CMAKE_VERSIONS {
        unactivated(&scratch, &prefix, &cmake::build(version, "-Werror=dev")).succeeds();
        scratch.bash("build/shared").succeeds().prints(WHEELS_13.runtime);
        scratch.bash("build/static; readelf -d build/static").succeeds().prints(WHEELS_13.runtime).omits("libcudart");
        scratch.bash("build/cublas").succeeds().prints("cublas: headers 13, library 13");
        scratch.bash("build/nvrtc").succeeds().prints(WHEELS_13.nvrtc());
        assert_links_the_driver(&scratch, "build/driver");
    }
}

#[test]
fn programs_outlive_the_shim_on_every_real_install() {
    for real in [WHEELS_11, WHEELS_12, WHEELS_13, CONDA_124, CONDA_129] {
        let (scratch, prefix) = real.installed();
        scratch.cmake_project(
            "C",
            "find_package(CUDAToolkit CONFIG REQUIRED)
            add_executable(both runtime.c)
            target_link_libraries(both CUDA::cudart)
            add_executable(nvrtc nvrtc.c)
            target_link_libraries(nvrtc CUDA::nvrtc)",
        );
        unactivated(&scratch, &prefix, &cmake::build("4.4", "")).succeeds();
        scratch.shim_in(&prefix, "uninstall").succeeds();
        scratch.bash("build/both; build/nvrtc").succeeds().prints(real.runtime).prints(real.nvrtc());
    }
}

#[test]
fn a_program_links_to_a_library_that_needs_the_absent_driver() {
    let (scratch, prefix) = WHEELS_12.installed();
    files::write(scratch.work().join("empty.c"), "int entry(void); int main(void) { return entry(); }");
    scratch.cmake_project(
        "C",
        "find_package(CUDAToolkit CONFIG REQUIRED)
        add_library(uses_driver SHARED driver.c)
        target_compile_definitions(uses_driver PRIVATE main=entry)
        target_link_libraries(uses_driver PRIVATE CUDA::cuda_driver)
        add_executable(program empty.c)
        target_link_libraries(program uses_driver)",
    );
    for version in CMAKE_VERSIONS {
        scratch.activated(&prefix, &cmake::build(version, "")).succeeds();
        assert_links_the_driver(&scratch, "build/libuses_driver.so");
    }
}

#[test]
fn version_requests_are_answered() {
    let (scratch, prefix) = made_up(Toolkit::new("12.4"));
    let plain = [("11", 1), ("12", 1), ("12.4", 1), ("12.4.99", 1), ("12.5", 0), ("12.10", 0), ("13", 0)];
    let exact = [("12 EXACT", 1), ("12.4 EXACT", 1), ("12.4.99 EXACT", 1), ("12.4.1 EXACT", 0), ("12.3 EXACT", 0)];
    let ranges = [("12...13", 1), ("11...<13", 1), ("11...<12", 0), ("12...<12.4", 0), ("12.5...13", 0)];
    for version in CMAKE_VERSIONS {
        // Ranges came with CMake 3.19.
        let requests = if version == "3.18" {
            [plain.as_slice(), &exact].concat()
        } else {
            [plain.as_slice(), &exact, &ranges].concat()
        };
        let ask = |(request, _): &(&str, u8)| {
            format!(
                "find_package(CUDAToolkit {request} CONFIG QUIET)\nmessage(STATUS \"[{request}] ${{CUDAToolkit_FOUND}}\")\n"
            )
        };
        scratch.cmake_project("NONE", &requests.iter().map(ask).collect::<String>());
        let outcome = unactivated(&scratch, &prefix, &cmake::configure(version, "-Werror=dev")).succeeds();
        for (request, found) in requests {
            outcome.prints(format!("[{request}] {found}"));
        }
    }
}

#[test]
fn quiet_says_nothing_and_required_stops() {
    let (scratch, prefix) = made_up(Toolkit::new("12.4").without(Part::Cublas));
    for version in ["3.18", "4.4"] {
        let configure = |body| {
            scratch.cmake_project("NONE", body);
            unactivated(&scratch, &prefix, &cmake::configure(version, ""))
        };
        configure("find_package(CUDAToolkit CONFIG QUIET)").succeeds().omits("CUDA");
        configure("find_package(CUDAToolkit 13 CONFIG REQUIRED)").exits(1).says("12.4.99");
        configure("find_package(CUDAToolkit CONFIG REQUIRED COMPONENTS cudart nvrtc)").succeeds();
        configure("find_package(CUDAToolkit CONFIG REQUIRED OPTIONAL_COMPONENTS cublas)").succeeds();
        configure("find_package(CUDAToolkit CONFIG REQUIRED COMPONENTS cublas)").exits(1).says("cublas");
    }
}

#[test]
fn it_can_be_found_again_and_from_sub_directories() {
    let (scratch, prefix) = made_up(Toolkit::new("12.4"));
    let ask = "find_package(CUDAToolkit CONFIG REQUIRED)
        get_target_property(library CUDA::cudart IMPORTED_LOCATION)
        get_filename_component(here ${CMAKE_CURRENT_SOURCE_DIR} NAME)
        message(STATUS \"${here}: ${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR} ${library}\")\n";
    for folder in ["before", "after"] {
        files::write(scratch.work().join(folder).join("CMakeLists.txt"), ask);
    }
    scratch.cmake_project("C", &format!("add_subdirectory(before)\n{ask}{ask}add_subdirectory(after)"));
    for version in CMAKE_VERSIONS {
        let script = cmake::configure(version, "-Werror=dev") + "ninja -C build rebuild_cache";
        let outcome = unactivated(&scratch, &prefix, &script).succeeds();
        for folder in ["before", "work", "after"] {
            outcome.prints(format!("{folder}: 12.4 {}/", prefix.as_str()));
        }
    }
}

#[test]
fn a_plain_request_reads_the_config_when_that_is_preferred() {
    let (scratch, prefix) = made_up(Toolkit::new("14.1"));
    scratch.cmake_project("C", "find_package(CUDAToolkit 14 REQUIRED)\nmessage(STATUS \"by ${CUDAToolkit_CONFIG}\")");
    unactivated(&scratch, &prefix, &cmake::configure("3.18", "-DCMAKE_FIND_PACKAGE_PREFER_CONFIG=ON"))
        .succeeds()
        .prints(format!("by {}", prefix.join("lib/cmake/CUDAToolkit/CUDAToolkitConfig.cmake")));
}
