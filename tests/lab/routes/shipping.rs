//! Programs and projects that leave the machine, or cuda-shim, behind.

use super::{CUDNN_13, installed};
use crate::support::{Scratch, cmake, files, lab};

#[test]
fn installed_runtime_artifacts_are_real_files() {
    let (scratch, prefix) = installed("conda124");
    scratch.cmake_project(
        "C",
        "find_package(CUDAToolkit CONFIG REQUIRED)
        add_executable(runtime runtime.c)
        target_link_libraries(runtime CUDA::cudart)
        set_target_properties(runtime PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
        install(TARGETS runtime)
        install(IMPORTED_RUNTIME_ARTIFACTS CUDA::cudart DESTINATION lib)",
    );
    let build = cmake::build("4.4", &format!("-DCMAKE_PREFIX_PATH={prefix}"));
    scratch.bash(&(build + "cmake --install build --prefix shipped")).succeeds();

    // An upgrade renames the real file.
    let upgrade = "mv libcudart.so.12.4.127 libcudart.so.12.4.128; ln -sf libcudart.so.12.4.128 libcudart.so.12";
    scratch.bash(upgrade).cwd(prefix.join("targets/x86_64-linux/lib")).succeeds();
    scratch.bash("ninja -C build; build/runtime").succeeds();

    files::remove(&prefix);
    scratch.bash("shipped/bin/runtime").succeeds().prints("runtime: headers 12040, library 12040");
}

#[test]
fn the_config_changes_only_the_targets_that_reach_cuda() {
    let (scratch, prefix) = installed("wheels12");
    let work = scratch.work();
    files::write(work.join("plain.c"), "int main(void) { return 0; }");
    files::write(work.join("middle.c"), "int entry(void); int middle(void) { return entry(); }");
    files::write(work.join("user.c"), "int middle(void); int main(void) { return middle(); }");
    files::write(
        work.join("inner/CMakeLists.txt"),
        "find_package(CUDAToolkit CONFIG REQUIRED)
        add_library(inner SHARED ../driver.c)
        target_compile_definitions(inner PRIVATE main=entry)
        target_link_libraries(inner PRIVATE CUDA::cuda_driver)
        add_library(my::inner ALIAS inner)
        add_executable(plain ../plain.c)",
    );
    scratch.cmake_project(
        "C",
        "add_subdirectory(inner)
        add_library(middle SHARED middle.c)
        target_link_libraries(middle PRIVATE $<BUILD_INTERFACE:my::inner>)
        add_executable(user user.c)
        target_link_libraries(user middle)",
    );
    for version in ["3.18", "4.4"] {
        scratch.bash(&cmake::build(version, &format!("-Werror=dev -DCMAKE_PREFIX_PATH={prefix}"))).succeeds();
        scratch.bash("ninja -C build -t commands plain").succeeds().prints("plain.c").omits("cuda-shim/");
        scratch.bash("readelf -d build/user").succeeds().omits("link-only");
    }
}

#[test]
fn the_portable_module_works_with_and_without_cuda_shim() {
    let (scratch, prefix) = installed("wheels13");
    let module = files::read(prefix.join("lib/cuda-shim/cmake/portable/FindCUDNN.cmake"));
    assert!(!module.contains(prefix.as_str()) && !module.contains("\"/"), "{module}");
    files::write(scratch.work().join("cmake/FindCUDNN.cmake"), module);
    let project = |request: &str| {
        let body = format!(
            "list(APPEND CMAKE_MODULE_PATH ${{CMAKE_SOURCE_DIR}}/cmake)
            find_package(CUDNN {request})
            find_package(CUDNN {request})
            message(STATUS \"version ${{CUDNN_VERSION}}\")
            add_executable(cudnn cudnn.c)
            target_link_libraries(cudnn CUDNN::cudnn CUDNN::cudnn_graph CUDNN::cudnn_all CuDNN::CuDNN cuDNN::cuDNN)"
        );
        scratch.cmake_project("C", &body);
    };
    let wheels = prefix.site_packages().join("nvidia");
    let with = format!("-DCMAKE_PREFIX_PATH={prefix}");
    let without = format!("-DCUDNN_ROOT={wheels}/cudnn -DCUDAToolkit_ROOT={wheels}/cu13");
    for (version, options) in [("4.4", with), ("3.18", without)] {
        project("9 REQUIRED COMPONENTS graph");
        let script = cmake::build(version, &format!("-Werror=dev {options}")) + "build/cudnn";
        scratch.bash(&script).succeeds().prints("version 9.29.0").prints(CUDNN_13);
        let again = format!("'{}' build", lab::cmake(version));
        project("10 REQUIRED");
        scratch.bash(&again).exits(1).says("9.29.0");
        project("REQUIRED COMPONENTS no_such");
        scratch.bash(&again).exits(1).says("no_such");
    }
}

#[test]
fn the_portable_module_finds_condas_cudnn_by_itself() {
    let scratch = Scratch::new();
    let source = scratch.made_up_conda("source");
    scratch.install(&source).succeeds();
    let body = "find_package(CUDNN REQUIRED)\nadd_executable(p cudnn.c)\ntarget_link_libraries(p CUDNN::cudnn)";
    scratch.cmake_project("C", body);
    let script = cmake::build("4.4", &format!("-DCMAKE_MODULE_PATH={source}/lib/cuda-shim/cmake/portable")) + "build/p";
    let outcome = scratch.bash(&script).env("CONDA_PREFIX", lab::piece("conda129")).succeeds();
    outcome.prints("cudnn: headers 91002, library 91002");
}

#[test]
fn uninstall_says_what_stops_working() {
    let (scratch, prefix) = installed("wheels12");
    scratch.cmake_project("NONE", "");
    scratch.activated(&prefix, &cmake::configure("4.4", "")).succeeds();
    let toolchain_file = super::toolchain_file(&prefix);
    scratch.shim_in(&prefix, "uninstall").succeeds().says(prefix.root()).says(&toolchain_file).says("with no CUDA");
    scratch.bash("cmake build").exits(1).says(&toolchain_file);
    scratch.install(&prefix).succeeds();
    scratch.bash("cmake build").succeeds();
}

#[test]
fn an_exported_package_names_nothing_of_the_prefix() {
    let (scratch, prefix) = installed("wheels12");
    scratch.cmake_project(
        "C",
        "find_package(CUDAToolkit CONFIG REQUIRED)
        add_library(app SHARED nvrtc.c)
        target_link_libraries(app PUBLIC CUDA::nvrtc PRIVATE CUDA::cuda_driver)
        install(TARGETS app EXPORT app)
        install(EXPORT app DESTINATION cmake)",
    );
    let build = cmake::build("4.4", "") + "cmake --install build --prefix shipped >/dev/null";
    scratch.activated(&prefix, &build).succeeds();
    let shipped = scratch.bash("cat shipped/cmake/*; readelf -d shipped/lib/libapp.so").succeeds();
    shipped.prints("CUDA::nvrtc").omits(&*prefix);
}
