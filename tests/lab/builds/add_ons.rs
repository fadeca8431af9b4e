//! The CMake packages and modules of cuDNN and NCCL.

use super::{CONDA_129, WHEELS_13};
use crate::support::lab::CMAKE_VERSIONS;
use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Outcome, Prefix, Scratch, cmake, files};

fn made_up(add_ons: &[AddOn]) -> (Scratch, Prefix) {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    Toolkit::new("12.4").conda(&prefix);
    add_ons.iter().for_each(|add_on| add_on.conda(&prefix));
    scratch.install(&prefix).succeeds();
    (scratch, prefix)
}

fn both() -> [AddOn; 2] {
    [AddOn::cudnn("9.1.7").for_cuda(12), AddOn::nccl("2.21.5").for_cuda(12)]
}

/// Configures once through the config files, and once through the find modules alone.
fn each_route(scratch: &Scratch, prefix: &Prefix, version: &str) -> [Outcome; 2] {
    [("CMAKE_PREFIX_PATH", prefix.to_path_buf()), ("CMAKE_MODULE_PATH", prefix.join("lib/cuda-shim/cmake"))]
        .map(|(name, folder)| scratch.bash(&cmake::configure(version, &format!("-D{name}='{folder}'"))).outcome())
}

#[test]
fn real_libraries_link_and_run_without_activation() {
    let wheels = ["cudnn: headers 92900, library 92900", "nccl: headers 23207, library 23207"];
    let conda = ["cudnn: headers 91002, library 91002", "nccl: headers 23203, library 23203"];
    for (real, [cudnn, nccl]) in [(WHEELS_13, wheels), (CONDA_129, conda)] {
        let (scratch, prefix) = real.installed();
        scratch.cmake_project(
            "C",
            "find_package(CUDNN 9 REQUIRED)
            find_package(NCCL 2.20 REQUIRED)
            add_executable(cudnn cudnn.c)
            target_link_libraries(cudnn CUDNN::cudnn)
            add_executable(parts cudnn.c)
            target_link_libraries(parts CUDNN::cudnn_all)
            add_executable(by_variables cudnn.c)
            target_include_directories(by_variables PRIVATE ${CUDNN_INCLUDE_DIRS})
            target_link_libraries(by_variables ${CUDNN_LIBRARIES})
            add_executable(nccl nccl.c)
            target_link_libraries(nccl NCCL::nccl)",
        );
        let routes = [
            ("3.18", format!("-DCMAKE_PREFIX_PATH='{}'", prefix.as_str())),
            ("4.4", format!("-DCMAKE_MODULE_PATH='{}'", prefix.join("lib/cuda-shim/cmake"))),
        ];
        for (version, option) in routes {
            scratch.bash(&cmake::build(version, &option)).succeeds();
            for program in ["build/cudnn", "build/parts", "build/by_variables"] {
                scratch.bash(program).succeeds().prints(cudnn);
            }
            scratch.bash("build/nccl").succeeds().prints(nccl);
        }
    }
}

#[test]
fn every_name_that_projects_expect_is_defined() {
    let (scratch, prefix) = made_up(&both());
    scratch.cmake_project(
        "C",
        r#"find_package(CUDNN REQUIRED)
        find_package(NCCL REQUIRED)
        macro(expect name)
          if(NOT (${ARGN}))
            message(SEND_ERROR "${name} is '${${name}}'")
          endif()
        endmacro()
        foreach(name CUDNN::cudnn CUDNN::cudnn_all CUDNN::cudnn_graph CUDNN::cudnn_ops CUDNN::cudnn_cnn CUDNN::cudnn_adv
                     CuDNN::CuDNN cuDNN::cuDNN NCCL::nccl NCCL::nccl_static nccl::nccl)
          expect(${name} TARGET ${name})
        endforeach()
        function(each_holds file)
          foreach(name ${ARGN})
            list(GET ${name} 0 folder)
            expect(${name} EXISTS "${folder}/${file}")
          endforeach()
        endfunction()
        each_holds(cudnn.h CUDNN_INCLUDE_DIR CUDNN_INCLUDE_DIRS CUDNN_INCLUDE_PATH cuDNN_INCLUDE_DIRS)
        each_holds(nccl.h NCCL_INCLUDE_DIR NCCL_INCLUDE_DIRS)
        function(each_matches pattern)
          foreach(name ${ARGN})
            expect(${name} ${name} MATCHES "${pattern}")
          endforeach()
        endfunction()
        each_matches("/libcudnn[.]so" CUDNN_LIBRARY CUDNN_LIBRARIES CUDNN_LIBRARY_PATH cuDNN_LINK_LIBRARY)
        each_matches("/libnccl[.]so" NCCL_LIBRARY NCCL_LIBRARIES)
        each_matches("^9.1.7$" CUDNN_VERSION CUDNN_VERSION_STRING cuDNN_VERSION)
        each_matches("^9$" CUDNN_VERSION_MAJOR CUDNN_MAJOR_VERSION)
        each_matches("^1$" CUDNN_VERSION_MINOR CUDNN_MINOR_VERSION)
        each_matches("^7$" CUDNN_VERSION_PATCH CUDNN_PATCH_VERSION)
        each_matches("^2.21.5$" NCCL_VERSION)"#,
    );
    for outcome in CMAKE_VERSIONS.iter().flat_map(|version| each_route(&scratch, &prefix, version)) {
        assert!(outcome.code == Some(0) && outcome.stderr.is_empty(), "{outcome}");
    }
}

#[test]
fn one_package_answers_every_spelling_in_one_project() {
    let (scratch, prefix) = made_up(&both());
    scratch.cmake_project(
        "NONE",
        "foreach(name CUDNN cuDNN CuDNN cudnn NCCL nccl CUDNN)
          find_package(${name} REQUIRED)
          message(STATUS \"${name} is ${${name}_VERSION}\")
        endforeach()",
    );
    let outcome = scratch.activated(&prefix, &cmake::configure("3.18", "-Werror=dev")).succeeds();
    for line in ["CUDNN is 9.1.7", "cuDNN is 9.1.7", "CuDNN is 9.1.7", "cudnn is 9.1.7", "nccl is 2.21.5"] {
        outcome.prints(line);
    }
}

#[test]
fn versions_and_components_are_checked_on_both_routes() {
    let (scratch, prefix) = made_up(&[AddOn::cudnn("8.9.7").for_cuda(12)]);
    let requests = [
        ("CUDNN 8 REQUIRED", 0),
        ("CUDNN 8.9.7 EXACT REQUIRED", 0),
        ("CUDNN 7...<9 REQUIRED", 0),
        ("CUDNN 7...<8.9 REQUIRED", 1),
        ("CUDNN 9 REQUIRED", 1),
        ("CUDNN REQUIRED COMPONENTS ops_infer cnn_train", 0),
        ("CUDNN REQUIRED COMPONENTS graph", 1),
        ("NCCL REQUIRED", 1),
    ];
    for (request, code) in requests {
        scratch.cmake_project("NONE", &format!("find_package({request})"));
        for outcome in each_route(&scratch, &prefix, "4.4") {
            assert_eq!(outcome.code, Some(code), "find_package({request})\n{outcome}");
            if code == 1 {
                outcome.says("CMakeLists.txt:3 (find_package)");
            }
        }
    }
}

#[test]
fn an_absent_library_is_quietly_not_found() {
    let (scratch, prefix) = made_up(&[]);
    scratch.cmake_project("NONE", "find_package(CUDNN QUIET)\nif(NOT CUDNN_FOUND)\nmessage(STATUS absent)\nendif()");
    for outcome in each_route(&scratch, &prefix, "3.18") {
        assert!(outcome.prints("absent").stderr.is_empty(), "{outcome}");
    }
}

#[test]
fn a_project_may_define_the_same_targets_itself() {
    let (scratch, prefix) = made_up(&both());
    files::write(scratch.work().join("FindCUDNN.cmake"), "add_library(CUDNN::cudnn INTERFACE IMPORTED)");
    scratch.cmake_project(
        "C",
        "find_package(CUDAToolkit CONFIG REQUIRED)
        add_library(NCCL::nccl INTERFACE IMPORTED)
        list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR})
        find_package(CUDNN)
        find_package(NCCL REQUIRED)",
    );
    scratch.activated(&prefix, &cmake::configure("4.4", "")).succeeds();
}
