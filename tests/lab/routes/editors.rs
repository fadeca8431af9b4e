//! What an editor starts: no activation, and another release's nvcc on `PATH`.

use super::{CUDNN_13, RUNTIME_13, installed, other_toolkit, toolchain_file};
use crate::real::link_gcc_14;
use crate::support::{Prefix, Run, Scratch, files, lab};

const PROJECT: &str = "find_package(CUDAToolkit REQUIRED)
    find_package(CUDNN MODULE REQUIRED)
    add_executable(saxpy saxpy.cu)
    set_target_properties(saxpy PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
    target_link_libraries(saxpy CUDA::cudart)
    add_executable(cublas cublas.c)
    target_link_libraries(cublas CUDA::cublas)
    add_executable(cudnn cudnn.c)
    target_link_libraries(cudnn CUDNN::cudnn)";

/// Runs a script with nothing in its environment but a `PATH` that starts with another release's nvcc.
fn in_editor(scratch: &Scratch, script: &str) -> Run {
    let path = format!("PATH={}/bin:{}/bin:/usr/bin:/bin", other_toolkit(scratch), lab::piece("tools"));
    scratch.command("env").args(["-i", &path, "bash", "-ec", script])
}

fn configure(prefix: &Prefix, version: &str) -> String {
    format!("'{}' -G Ninja -B build -DCMAKE_TOOLCHAIN_FILE={}\n", lab::cmake(version), toolchain_file(prefix))
}

/// Builds [`PROJECT`] in `folder` and runs its programs.
#[track_caller]
fn assert_builds_for_cuda_13(scratch: &Scratch, configure: &str, folder: &str) {
    let script = format!("{configure}\ncd {folder}; ninja -v; ./saxpy; ./cublas; ./cudnn");
    let outcome = in_editor(scratch, &script).succeeds();
    outcome.prints("nvcc 13.0, headers 13.0").prints("cublas: headers 13, library 13").prints(CUDNN_13);
    outcome.prints("code=[sm_89]");
}

#[test]
fn the_toolchain_file_alone_builds_programs_that_start() {
    let (scratch, prefix) = installed("wheels13");
    scratch.install(&prefix).args(["--arch", "8.9"]).succeeds();
    scratch.cmake_project("C CXX CUDA", PROJECT);
    assert_builds_for_cuda_13(&scratch, &configure(&prefix, "4.4"), "build");
}

#[test]
fn the_preset_builds_beside_a_projects_own_toolchain_file() {
    let (scratch, prefix) = installed("wheels13");
    scratch.install(&prefix).args(["--arch", "8.9"]).succeeds();
    files::write(scratch.work().join("own.cmake"), "set(CMAKE_C_FLAGS_INIT -DFROM_OWN_TOOLCHAIN)");
    scratch.cmake_project("C CXX CUDA", PROJECT);
    let presets = scratch.shim_in(&prefix, "env").args(["--format", "cmake-presets"]).succeeds().stdout;
    files::write(scratch.work().join("CMakeUserPresets.json"), presets);
    let configure = "cmake --preset cuda-shim -G Ninja --toolchain own.cmake";
    assert_builds_for_cuda_13(&scratch, configure, "build/cuda-shim");

    let commands = files::read(scratch.work().join("build/cuda-shim/compile_commands.json"));
    assert!(commands.contains("-DFROM_OWN_TOOLCHAIN"), "{commands}");
    assert_clangd_accepts(&scratch, &prefix, "--compile-commands-dir=build/cuda-shim saxpy.cu");
}

/// Writes the `.clangd`, and has clangd parse a file with it. `arguments` ends with that file.
#[track_caller]
fn assert_clangd_accepts(scratch: &Scratch, prefix: &Prefix, arguments: &str) {
    let settings = scratch.shim_in(prefix, "env").args(["--format", "clangd"]).succeeds().stdout;
    files::write(scratch.work().join(".clangd"), settings);
    // Only nvcc defines these.
    scratch.command("sed").args(["-i", "s/__CUDACC_VER_[A-Z]*__/0/g", "saxpy.cu"]).succeeds();
    let (options, file) = arguments.rsplit_once(' ').unwrap_or(("", arguments));
    let script = format!("{}/bin/clangd --check={file} --check-locations=false {options}", lab::piece("clangd"));
    in_editor(scratch, &script).succeeds().says("All checks completed, 0 errors").omits("config warning");
}

#[test]
fn clangd_needs_no_build_and_no_nvcc() {
    let scratch = Scratch::new();
    let prefix = scratch.clone_of("wheels12", "R&D env #2");
    scratch.copy_consumers();
    assert_clangd_accepts(&scratch, &prefix, "saxpy.cu");
    assert_clangd_accepts(&scratch, &prefix, "runtime.c");
}

#[test]
fn clangd_drops_every_option_that_nvcc_lists() {
    let (scratch, prefix) = installed("wheels13");
    let help = scratch.command(prefix.join("bin/nvcc")).arg("--help").succeeds().stdout;
    // These say what to do with which files, and clang reads them as nvcc does.
    let shared =
        "-E -M -MM -MD -MMD -MF -MP -MT -c -o -include -l -D -U -I -isystem -L -O -x -std -m -e -r -h -V -Xlinker";
    let passed_on = "-Xcudafe --diag_suppress=1 -Xfatbin -compress-all -Xptxas -v -Xcompiler -fPIC,-Wall";
    let mut command = format!("nvcc -std=c++20 -DKEPT {passed_on}");
    for line in help.lines().filter(|line| line.starts_with("--")) {
        let (long, value) = (line.split(' ').next().unwrap(), if line.contains(['<', '{', '[']) { " 1" } else { "" });
        let short = line.rsplit_once('(').map_or(long, |(_, short)| short.trim_end_matches([')', ' ']));
        if !shared.split(' ').any(|name| name == short) {
            command += &format!(" {long}{value} {short}{value}");
        }
    }
    let entry = serde_json::json!([{ "directory": scratch.work(), "file": "saxpy.cu", "command": command + " -x cu -c saxpy.cu" }]);
    files::write(scratch.work().join("compile_commands.json"), entry.to_string());
    let source = files::read(scratch.work().join("saxpy.cu")) + "static_assert(KEPT && __cplusplus == 202002L);\n";
    files::write(scratch.work().join("saxpy.cu"), source);
    assert_clangd_accepts(&scratch, &prefix, "saxpy.cu");
}

#[test]
fn the_toolchain_file_serves_older_cmakes_without_the_language() {
    let (scratch, prefix) = installed("wheels13");
    let body = "find_package(CUDAToolkit REQUIRED)\nadd_executable(p runtime.c)\ntarget_link_libraries(p CUDA::cudart)";
    scratch.cmake_project("C", body);
    for version in ["3.18", "3.22"] {
        let script = format!("rm -rf build; {} ninja -C build; build/p", configure(&prefix, version));
        in_editor(&scratch, &script).succeeds().prints(RUNTIME_13);
    }
}

#[test]
fn the_toolchain_file_keeps_the_compiler_that_nvcc_accepts() {
    let scratch = Scratch::new();
    let prefix = scratch.clone_of("wheels13", "env");
    let accepted = scratch.path("accepted");
    link_gcc_14(&accepted);
    scratch.install(&prefix).on_path(&accepted).succeeds();
    scratch.cmake_project("CXX", "message(STATUS \"by ${CMAKE_CXX_COMPILER} and ${CMAKE_CUDA_HOST_COMPILER}\")");
    let outcome = in_editor(&scratch, &configure(&prefix, "4.4")).succeeds();
    outcome.prints(format!("by {accepted}/g++ and {accepted}/g++"));
}

#[test]
fn without_nvcc_the_toolchain_file_refuses_another_releases() {
    let (scratch, prefix) = installed("conda124");
    scratch.cmake_project("CUDA", "");
    let fix = format!(" cuda-shim fix --prefix {prefix} --require nvcc\n");
    in_editor(&scratch, &configure(&prefix, "4.4")).exits(1).says("nvcc is 12.9.86").says(fix);

    scratch.cmake_project(
        "C",
        "include(CheckLanguage)
        find_package(CUDAToolkit REQUIRED)
        check_language(CUDA)
        message(STATUS \"release ${CUDAToolkit_VERSION}, compiler ${CMAKE_CUDA_COMPILER}\")",
    );
    let script = format!("rm -r build; export CUDACXX=$(command -v nvcc); {}", configure(&prefix, "4.4"));
    in_editor(&scratch, &script).succeeds().prints("release 12.4.127, compiler NOTFOUND");
}

#[test]
fn a_library_that_the_toolkit_lacks_is_not_taken_from_another() {
    let (scratch, prefix) = installed("wheels12");
    scratch.cmake_project("C", "find_package(CUDAToolkit REQUIRED)\nget_target_property(_ CUDA::curand TYPE)");
    let script = format!("export CMAKE_PREFIX_PATH={}; {}", other_toolkit(&scratch), configure(&prefix, "4.4"));
    in_editor(&scratch, &script).exits(1).says("CUDA::curand");
}

#[test]
fn a_projects_own_find_module_and_root_win() {
    let (scratch, prefix) = installed("wheels13");
    files::write(scratch.work().join("cmake/FindCUDNN.cmake"), "message(STATUS \"its own module\")");
    scratch.cmake_project(
        "NONE",
        "list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)
        find_package(CUDNN)
        message(STATUS \"nvcc: [$ENV{CUDACXX}]\")",
    );
    let configure = configure(&prefix, "4.4");
    in_editor(&scratch, &configure).succeeds().prints("its own module").prints("toolkit/bin/nvcc]");
    in_editor(&scratch, &format!("{} -DCUDAToolkit_ROOT=/elsewhere", configure.trim())).succeeds().prints("nvcc: []");
}

#[test]
fn the_exported_toolchain_file_leaves_other_projects_search_paths_alone() {
    let (scratch, prefix) = installed("wheels12");
    scratch.cmake_project("NONE", "message(STATUS \"[${CMAKE_MODULE_PATH}${CMAKE_PREFIX_PATH}] ${CUDAToolkit_ROOT}\")");
    scratch.activated(&prefix, "cmake -B build").succeeds().prints(format!("[] {}", prefix.root()));
}
