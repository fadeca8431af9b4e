//! gcc and clang with no option for CUDA. Each program must start with an empty environment.

use camino::Utf8PathBuf;

use super::{CONDA_129, WHEELS_12, WHEELS_13};
use crate::real::installed_as;
use crate::support::doctor::Report;
use crate::support::made_up::AddOn;
use crate::support::{Prefix, Run, Scratch, cmake, files, lab};

const CUDNN: &str = "cudnn: headers 92900, library 92900";

fn clang(name: &str) -> Utf8PathBuf {
    lab::piece("clangd").join(format!("bin/{name}-22"))
}

/// Gives a script every compiler as its arguments, and every linker on `PATH`. Each compiler finds its linker another way.
fn with_compilers(run: Run) -> Run {
    let condas = lab::piece("conda129").join("bin/x86_64-conda-linux-gnu-gcc");
    run.arg("gcc").arg(condas).arg(clang("clang")).on_path(lab::piece("linkers").join("bin"))
}

#[test]
fn every_compiler_and_linker_finds_cuda_and_gives_a_run_path() {
    let (scratch, prefix) = installed_as("wheels13", "R&D env #(2)");
    let script = r#"
        test -z "${LD_LIBRARY_PATH-}"
        echo runtime.c -lcudart >options
        for cc do for linker in bfd gold lld; do
          "$cc" -fuse-ld=$linker @options; env -i ./a.out
          "$cc" -fuse-ld=$linker nvrtc.c -lnvrtc; env -i ./a.out
          "$cc" -fuse-ld=$linker cudnn.c -lcudnn -lstdc++; env -i ./a.out
        done; done"#;
    let round = format!("{}\n{}\n{CUDNN}\n", WHEELS_13.runtime, WHEELS_13.nvrtc());
    assert_eq!(with_compilers(scratch.activated(&prefix, script)).succeeds().stdout, round.repeat(9));
}

#[test]
fn a_link_without_cuda_gives_the_same_bytes() {
    let (scratch, prefix) = WHEELS_13.installed();
    files::write(scratch.work().join("plain.c"), "#include <stdio.h>\nint main(void) { return puts(\"\"); }\n");
    files::write(scratch.work().join("options"), "plain.c -lm");
    let script = r#"
        for cc do for options in -g3 -fuse-ld=gold -fuse-ld=lld '-shared -fPIC' '-r -nostdlib'; do
          "$cc" $options plain.c; cksum a.out
        done; "$cc" @options; cksum a.out; done
        gcc -flto -frandom-seed=1 plain.c; cksum a.out
        gcc -print-prog-name=ld"#;
    let without = with_compilers(scratch.bash(script)).succeeds().stdout;
    assert_eq!(with_compilers(scratch.activated(&prefix, script)).succeeds().stdout, without);
}

#[test]
fn cmake_learns_the_same_of_each_compilers_linker() {
    let (scratch, prefix) = WHEELS_13.installed();
    let project = "cmake_minimum_required(VERSION 3.29)\nproject(plain C)\n";
    files::write(scratch.work().join("plain/CMakeLists.txt"), project);
    let script = r#"
        for cc do
          CC=$cc cmake --fresh -S plain -B build -G Ninja >&2
          grep _LINKER_ build/CMakeFiles/*/CMakeCCompiler.cmake
        done"#;
    let without = with_compilers(scratch.bash(script)).succeeds().stdout;
    assert_eq!(without.matches("LINKER_ID \"GNU\"").count(), 3, "{without}");
    assert_eq!(with_compilers(scratch.activated(&prefix, script)).succeeds().stdout, without);
}

#[test]
fn cross_compilers_keep_their_own_linkers() {
    let (scratch, prefix) = WHEELS_13.installed();
    files::write(scratch.work().join("plain.c"), "int one(void) { return 1; }\n");
    let script = r#"
        aarch64-linux-gnu-gcc -shared plain.c; cksum a.out
        "$1" --target=aarch64-linux-gnu -shared -nostdlib plain.c; cksum a.out"#;
    let sums = |run: Run| run.arg(clang("clang")).on_path(lab::piece("arm").join("bin")).succeeds().stdout;
    let with_linker = |run: Run| sums(run.on_path(scratch.path("bin")));
    files::executable(
        scratch.path("bin/aarch64-linux-gnu-ld"),
        format!("#!/bin/sh\nexec '{}/bin/ld.lld' \"$@\"\n", lab::piece("linkers")),
    );
    assert_eq!(with_linker(scratch.activated(&prefix, script)), with_linker(scratch.bash(script)));
}

#[test]
fn a_program_loads_the_cudnn_that_it_was_compiled_with_even_after_uninstall() {
    for (real, printed) in [(WHEELS_13, CUDNN), (CONDA_129, "cudnn: headers 91002, library 91002")] {
        let (scratch, prefix) = real.installed();
        let script = r#"
            ${CC:-gcc} -I"$CUDA_HOME/include" cudnn.c -L"$CUDA_HOME/lib64" -lcudnn -o by-name
            ${CC:-gcc} cudnn.c "$CUDA_HOME/lib64/libcudnn.so" -o by-path"#;
        scratch.activated(&prefix, script).succeeds();
        scratch.shim_in(&prefix, "uninstall").succeeds();
        assert_eq!(
            scratch.bash("env -i ./by-name; env -i ./by-path").succeeds().stdout,
            format!("{printed}\n").repeat(2)
        );
    }
}

#[test]
fn a_projects_own_folders_come_first() {
    let (scratch, prefix) = WHEELS_13.installed();
    let own = AddOn::cudnn("9.1.7").for_cuda(13).tarball(scratch.path("own"));
    let script = format!(
        r#"echo 'int main(void) {{ return 0; }}' >plain.c
        for cc do
          "$cc" -isystem {own}/include -M cudnn.c | grep -q {own}/include/cudnn.h
          "$cc" plain.c -L{own}/lib -lcudnn -Wl,--trace | grep -q {own}/lib/libcudnn
          readelf -d a.out
        done"#
    );
    with_compilers(scratch.activated(&prefix, &script)).succeeds().omits(&*prefix);
}

/// darknet's Makefile names `/usr/local/cuda` whether it exists or not, and `configure` scripts try a link with no folder.
#[test]
fn a_makefile_for_another_place_and_a_configure_check_build() {
    let (scratch, prefix) = WHEELS_13.installed();
    let script = r#"
        gcc -I/absent/include -Dmain=other -c cublas.c
        nvcc -I/absent/include -c saxpy.cu
        gcc cublas.o saxpy.o -L/absent/lib64 -lcuda -lcudart -lcublas -lstdc++; env -i ./a.out
        echo 'char cuInit(); int main() { return cuInit(); }' | gcc -x c - -lcuda
        g++ cccl.cpp; env -i ./a.out"#;
    scratch.activated(&prefix, script).succeeds().prints(WHEELS_13.saxpy());
}

/// As Transformer Engine does. The wheel of cuDNN has a folder of its own.
#[test]
fn cudnn_is_found_beside_a_wheels_include_folder() {
    let (scratch, prefix) = WHEELS_13.installed();
    let include = prefix.site_packages().join("nvidia/cu13/include");
    scratch.activated(&prefix, &format!("g++ -x c++ -I{include} -c cudnn.c")).succeeds();
}

#[test]
fn cgo_needs_no_folder() {
    let (scratch, prefix) = WHEELS_12.installed();
    let go = lab::piece("go");
    let source = "package main\n// #cgo LDFLAGS: -lcudart\n// #include <cuda_runtime_api.h>\nimport \"C\"\n\
        func main() { var v C.int; C.cudaRuntimeGetVersion(&v); println(\"library\", v) }\n";
    files::write(scratch.work().join("main.go"), source);
    let script = format!("cp -r {go}/cache cache; GOCACHE=$PWD/cache CC=gcc CGO_ENABLED=1 {go}/bin/go build main.go");
    scratch.activated(&prefix, &(script + "; env -i ./main")).succeeds().says("library 12090");
}

#[test]
fn clang_compiles_a_kernel_activated_and_under_run() {
    let (scratch, prefix) = CONDA_129.installed();
    scratch.command("sed").args(["-i", "s/__CUDACC_VER_[A-Z]*__/0/g", "saxpy.cu"]).succeeds();
    // This clang is of another environment, and would take this one's sysroot, which has no C++ headers.
    let options = "--sysroot=/ --offload-arch=sm_80 -v";
    let script = format!("{} {options} saxpy.cu -lcudart; env -i ./a.out", clang("clang++"));
    let under_run = scratch.shim_in(&prefix, "run").args(["--", "bash", "-ec", &script]);
    for run in [scratch.activated(&prefix, &script), under_run] {
        run.succeeds().prints("headers 12.9").says(", version 12.9").omits("is newer than");
    }
}

#[test]
fn a_program_links_to_a_library_that_needs_the_absent_driver() {
    let (scratch, prefix) = WHEELS_13.installed();
    files::write(scratch.work().join("user.c"), "int entry(void); int main(void) { return entry(); }");
    scratch.cmake_project(
        "C",
        "find_package(CUDAToolkit REQUIRED)
        add_library(inner SHARED driver.c)
        target_compile_definitions(inner PRIVATE main=entry)
        target_link_libraries(inner PRIVATE CUDA::cuda_driver)
        add_executable(user user.c)
        target_link_libraries(user inner)",
    );
    let toolchain = format!("-DCMAKE_TOOLCHAIN_FILE={prefix}/lib/cuda-shim/cmake/toolchain.cmake");
    for version in ["3.18", "3.28"] {
        scratch.activated(&prefix, &cmake::build(version, "")).succeeds();
        scratch.bash("readelf -d build/user").succeeds().omits("cuda-shim/");
        scratch.bash(&cmake::build(version, &toolchain)).succeeds();
    }
    with_compilers(scratch.activated(&prefix, r#"for cc do "$cc" user.c -Lbuild -linner; done"#)).succeeds();
}

#[test]
fn what_is_shipped_gains_no_path_of_this_machine() {
    let (scratch, prefix) = WHEELS_13.installed();
    scratch.cmake_project(
        "C CUDA",
        "find_package(CUDAToolkit REQUIRED ${mode})
        add_executable(app nvrtc.c)
        target_link_libraries(app PRIVATE CUDA::nvrtc CUDA::cudart)
        set_target_properties(app PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
        add_library(extension MODULE saxpy.cu)
        target_link_libraries(extension PRIVATE CUDA::cudart)
        set_target_properties(extension PROPERTIES INSTALL_RPATH $ORIGIN/../nvidia/cu13/lib CUDA_RUNTIME_LIBRARY Shared)
        install(TARGETS app extension DESTINATION bin)",
    );
    for options in ["", "-Dmode=CONFIG", "-DCMAKE_BUILD_WITH_INSTALL_RPATH=ON"] {
        scratch
            .activated(&prefix, &(cmake::build("4.4", options) + "cmake --install build --prefix shipped"))
            .succeeds();
        let shipped = scratch.bash("readelf -d shipped/bin/*").succeeds();
        shipped.prints("[$ORIGIN/../lib]").prints("[$ORIGIN/../nvidia/cu13/lib]").omits(&*prefix);
    }
    let script = r#"
        nvcc saxpy.cu -o static
        gcc -shared -fPIC runtime.c -lcudart -Wl,-rpath,'$ORIGIN/../nvidia/cu13/lib' -o by-hand
        _CUDA_SHIM_RUN_PATH='$ORIGIN/a:$ORIGIN/b' gcc -shared -fPIC runtime.c -lcudart -o isolated
        readelf -d static by-hand isolated"#;
    scratch.activated(&prefix, script).succeeds().prints("[$ORIGIN/a:$ORIGIN/b]").omits(&*prefix);
}

/// NVRTC opens its builtins by name, which a RUNPATH does not serve.
#[test]
fn nvrtc_works_in_a_program_of_cmakes_own_module() {
    let (scratch, prefix) = WHEELS_13.installed();
    let body = "find_package(CUDAToolkit REQUIRED)\nadd_executable(p nvrtc.c)\ntarget_link_libraries(p CUDA::nvrtc)";
    scratch.cmake_project("C", body);
    scratch.activated(&prefix, &(cmake::build("4.4", "") + "env -i build/p")).succeeds().prints(WHEELS_13.nvrtc());
}

#[test]
fn doctor_gives_a_prebuilt_program_the_command_that_starts_it() {
    let (scratch, prefix) = WHEELS_12.installed();
    let root = prefix.root();
    scratch.bash(&format!("gcc -I{root}/include runtime.c -L{root}/lib64 -lcudart -o prebuilt")).succeeds();
    scratch.activated(&prefix, "./prebuilt").exits(127);
    let report = Report::of(scratch.activated(&prefix, "cuda-shim doctor --json ./prebuilt"));
    let fix = report.finds("error", "library-not-found").suggests("cuda-shim run").fix;
    scratch.activated(&prefix, &fix).succeeds().prints(WHEELS_12.runtime);
}

#[test]
fn nvcc_refuses_the_headers_of_another_release() {
    let (scratch, prefix) = CONDA_129.installed();
    let other = Prefix::at(lab::piece("wheels13")).site_packages().join("nvidia/cu13/include");
    for nvcc in ["nvcc", "$CUDACXX"] {
        let refused = scratch.activated(&prefix, &format!("{nvcc} -I{other} -c saxpy.cu")).exits(1);
        refused.says("This nvcc is CUDA 12.9's, and an -I option names the headers of another release");
    }
    scratch.activated(&prefix, r#"nvcc -I"$CUDA_HOME/include" saxpy.cu; ./a.out"#).succeeds().prints(CONDA_129.saxpy());
}

#[test]
fn a_module_may_offer_cudnn_through_any_of_its_usual_variables() {
    let scratch = Scratch::new();
    scratch.copy_consumers();
    let prefix = scratch.clone_of("wheels13", "env");
    let [module, apart] = ["module", "apart"].map(|name| scratch.path(name));
    let site = prefix.site_packages();
    let script = format!(
        "mv {site}/nvidia/cudnn {module}; rm -r {site}/nvidia_cudnn*; ln -s libcudnn.so.9 {module}/lib/libcudnn.so
        mkdir {apart}; cp -rl {module}/include {apart}/headers; cp -rlP {module}/lib {apart}/files"
    );
    scratch.bash(&script).succeeds();
    for variables in [
        format!("CMAKE_PREFIX_PATH=/absent:{module}"),
        format!("LD_LIBRARY_PATH={module}/lib"),
        format!("CUDNN_INCLUDE_DIR={module}/include CUDNN_LIBRARY={module}/lib/libcudnn.so"),
        format!("CUDNN_INCLUDE_DIR={apart}/headers CUDNN_LIBRARY={apart}/files"),
    ] {
        scratch.bash(&format!("{variables} cuda-shim install --prefix {prefix} --require cudnn")).succeeds();
        // The change makes activation refresh, which sees none of those variables.
        files::write(prefix.site_packages().join("changed"), "");
        scratch.activated(&prefix, "gcc cudnn.c -lcudnn; env -i ./a.out").succeeds().prints(CUDNN);
        scratch.shim_in(&prefix, "uninstall").succeeds();
    }
}
