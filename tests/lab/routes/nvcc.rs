//! What the root's profile and scripts add to nvcc.

use super::{CUDNN_13, installed};
use crate::real::installed_as;
use crate::support::made_up::AddOn;
use crate::support::{cmake, files, lab};

#[test]
fn a_program_loads_the_libraries_that_it_was_linked_with() {
    let (scratch, prefix) = installed_as("wheels13", "R&D env #(2)");
    let script = "nvcc cudnn.c -lcudnn -o cudnn; nvcc nccl.c -lnccl -o nccl; ./cudnn";
    scratch.activated(&prefix, script).succeeds().prints(CUDNN_13);

    scratch.shim_in(&prefix, "uninstall").succeeds();
    let outcome = scratch.bash("./cudnn; ./nccl").succeeds();
    outcome.prints(CUDNN_13).prints("nccl: headers 23207, library 23207");
    // LD_LIBRARY_PATH still comes before this kind of run path.
    scratch.bash("readelf -d cudnn").succeeds().prints("(RUNPATH)");
}

#[test]
fn the_launcher_gives_a_run_path_without_activation() {
    let (scratch, prefix) = installed_as("wheels13", "R&D env #(2)");
    scratch.command(prefix.join("bin/nvcc")).args(["nvrtc.c", "-lnvrtc"]).succeeds();
    scratch.bash("env -i ./a.out").succeeds().prints("NVRTC_SUCCESS");
}

#[test]
fn the_users_own_run_path_comes_first() {
    let (scratch, prefix) = installed("wheels13");
    let own = AddOn::cudnn("9.1.7").for_cuda(13).tarball(scratch.path("own")).join("lib");
    let script = format!("nvcc cudnn.c -lcudnn -Xlinker -rpath={own}; ldd a.out");
    scratch.activated(&prefix, &script).succeeds().prints(format!("{own}/libcudnn.so.9"));
}

#[test]
fn ccache_sees_an_upgrade_of_nvcc() {
    let (scratch, prefix) = installed("wheels13");
    let ccache = lab::piece("ccache").join("bin/ccache");
    let compile = |nvcc: &str| {
        let script = r#""$1" --zero-stats; "$1" "$2" -c empty.cpp; "$1" --print-stats"#;
        scratch.bash(script).arg(&ccache).arg(nvcc).succeeds()
    };
    files::write(scratch.work().join("empty.cpp"), "");
    let launcher = prefix.join("bin/nvcc");
    compile(launcher.as_str()).prints("cache_miss\t1\n");
    scratch.install(&prefix).succeeds();
    compile(launcher.as_str()).prints("direct_cache_hit\t1\n");

    // The next patch release: only the compiler differs, and it is as large as before.
    let real = prefix.site_packages().join("nvidia/cu13/bin/nvcc");
    scratch.command("sed").args(["-i", "s/V13.0.88/V13.0.89/", real.as_str()]).succeeds();
    scratch.install(&prefix).succeeds();
    compile(launcher.as_str()).prints("cache_miss\t1\n");
}

#[test]
fn a_build_folder_keeps_the_host_compiler_that_it_was_configured_with() {
    let (scratch, prefix) = installed("conda129");
    files::write(scratch.work().join("gcc.cu"), "#pragma message(\"compiled by gcc \" __VERSION__)\n");
    scratch.cmake_project("CUDA", "add_library(gcc OBJECT gcc.cu)");
    scratch.activated(&prefix, &cmake::configure("4.4", "")).succeeds();
    let run = |script: &str| scratch.shim_in(&prefix, "run").args(["--", "bash", "-ec", script]).succeeds();
    run("ninja -C build").tells("compiled by gcc 14.4");
    // Elsewhere the linker is the system's, so nvcc's compiler must be too.
    run("$CUDACXX -dryrun -c gcc.cu").says("#$ gcc ").omits("conda-linux-gnu");
}
