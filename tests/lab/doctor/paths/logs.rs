//! The logs of real compilers, linkers and build systems.

use super::{DoctorFixture, Report};
use crate::support::doctor::Finding;
use crate::support::{files, lab};

/// Runs a build that must fail in a shell that has activated nothing, and examines its output.
#[track_caller]
fn diagnosis(fixture: &DoctorFixture, build: &str, code: &str) -> Finding {
    let outcome = fixture.scratch.bash(&format!("exec 2>&1\n{build}")).outcome();
    assert_ne!(outcome.code, Some(0), "{outcome}");
    let log = files::write(fixture.scratch.work().join("log"), &outcome.stdout);
    Report::of(fixture.doctor().arg(log)).finds("error", code)
}

/// The first text in backquotes.
fn flags(fix: &str) -> &str {
    fix.split('`').nth(1).unwrap()
}

#[test]
fn a_compiler_and_each_linker_pass_with_the_printed_flags() {
    let fixture = DoctorFixture::real("wheels13");
    let scratch = &fixture.scratch;
    scratch.copy_consumers();
    let fix = diagnosis(&fixture, "gcc -fdiagnostics-color=always -c runtime.c", "component-not-seen").fix;
    scratch.bash(&format!("{fix}\ngcc -c runtime.c {}", flags(&fix))).succeeds();
    let fix = diagnosis(&fixture, "g++ -c cccl.cpp", "component-not-seen").names("CCCL").fix;
    scratch.bash(&format!("{fix}\ng++ -E cccl.cpp {} >/dev/null", flags(&fix))).succeeds();
    for linker in ["bfd", "gold", "lld"] {
        let link = format!("PATH={}/bin:$PATH gcc -fuse-ld={linker} runtime.o", lab::piece("linkers"));
        let fix = diagnosis(&fixture, &format!("{link} -lcudart"), "component-not-seen").fix;
        scratch.bash(&format!("{fix}\n{link} -lcudart {}", flags(&fix))).succeeds();
        let fix = diagnosis(&fixture, &link, "library-not-linked").names("lacks -lcudart").fix;
        scratch.activated(&fixture.prefix, &format!("{link} {}", flags(&fix))).succeeds();
    }
    let clang = format!("{}/bin/clang-22 -c cublas.c", lab::piece("clangd"));
    diagnosis(&fixture, &clang, "component-not-seen").names("cuBLAS");

    // CUDA 12's headers call this, and CUDA 13 has dropped it.
    files::write(
        scratch.work().join("old.c"),
        "int cudaGetDeviceProperties_v2(); int main() { cudaGetDeviceProperties_v2(); }",
    );
    diagnosis(&fixture, "gcc old.c", "not-in-release").names("another release's headers");
}

#[test]
fn cmake_meson_and_pkg_config_pass_after_the_printed_activation() {
    let fixture = DoctorFixture::real("wheels13");
    let scratch = &fixture.scratch;
    let passes = |build: &str, title: &str| {
        let fix = diagnosis(&fixture, build, "component-not-seen").names(title).fix;
        scratch.bash(&format!("{fix}\n{build}")).succeeds();
    };
    let configure = |version: &str| format!("rm -rf b; {} -S . -B b", lab::cmake(version));
    scratch.cmake_project("C", "find_package(CUDAToolkit REQUIRED)");
    passes(&configure("3.18"), "cudart");
    passes(&configure("4.4"), "cudart");
    scratch.cmake_project("C", "find_package(CUDNN REQUIRED)");
    passes(&configure("4.4"), "cuDNN");
    scratch.cmake_project("CUDA", "");
    for version in ["3.18", "4.4"] {
        diagnosis(&fixture, &configure(version), "component-not-seen").names("nvcc is installed");
    }
    for pkg_config in lab::pkg_configs() {
        passes(&format!("{pkg_config} --libs cudart-13.0"), "cudart");
    }
    files::write(scratch.work().join("meson.build"), "project('p', 'c')\ndependency('cuda')\n");
    passes("rm -rf b; meson setup b", "cudart");
    passes("nvcc --version", "nvcc");
}

#[test]
fn a_missing_cmake_target_names_its_package() {
    let fixture = DoctorFixture::real("wheels13");
    let project =
        "find_package(CUDAToolkit REQUIRED)\nadd_executable(a runtime.c)\ntarget_link_libraries(a CUDA::cufft)";
    fixture.scratch.cmake_project("C", project);
    for version in ["3.18", "4.4"] {
        let configure = format!("rm -rf b; cuda-shim run --prefix {} -- {} -B b", fixture.prefix, lab::cmake(version));
        diagnosis(&fixture, &configure, "component-not-installed").names("cuFFT").suggests("cufft");
    }
}

#[test]
fn nvccs_own_failures_name_their_cause() {
    let fixture = DoctorFixture::real("wheels13");
    files::write(fixture.scratch.work().join("k.cu"), "__global__ void k() {}\n");
    let nvcc = fixture.prefix.root().join("bin/nvcc");
    let finding = diagnosis(&fixture, &format!("{nvcc} -arch=sm_60 -c k.cu"), "unsupported-architecture");
    finding.names("CUDA 13.0 cannot build for").suggests("take sm_60 out");

    let build = "nvcc -arch=sm_120 -E k.cu >/dev/null";
    let older = format!("PATH={}/bin:$PATH", lab::piece("nvcc118"));
    let fix = diagnosis(&fixture, &format!("{older} {build}"), "unsupported-architecture").names("another nvcc").fix;
    fixture.scratch.bash(&format!("{older}\n{fix}\n{build}")).succeeds();

    let too_new = format!("{nvcc} -E k.cu -Xcompiler -U__GNUC__,-D__GNUC__=99 >/dev/null");
    diagnosis(&fixture, &too_new, "host-compiler-rejected").names("unsupported GNU version");
    diagnosis(&fixture, &format!("{nvcc} -c k.cu -ccbin /absent/g++"), "host-compiler-missing").suggests("-ccbin");

    // glibc 2.42 declares this.
    files::write(fixture.scratch.work().join("k.cu"), "extern \"C\" double rsqrt(double) noexcept(true);\n");
    diagnosis(&fixture, &format!("{nvcc} -c k.cu"), "glibc-too-new").names("rsqrt");
}

#[test]
fn the_real_runtime_and_stubs_are_recognised() {
    let fixture = DoctorFixture::real("wheels13");
    let source = "#include <cuda_runtime.h>\n#include <stdio.h>\nint main() { puts(cudaGetErrorString(cudaFree(0))); return 1; }";
    files::write(fixture.scratch.work().join("a.c"), source);
    let build = r#"gcc a.c -I"$CUDA_HOME/include" -L"$CUDA_HOME/lib64" -lcudart -Wl,-rpath,"$CUDA_HOME/lib64""#;
    fixture.scratch.activated(&fixture.prefix, build).succeeds();
    Report::of(fixture.doctor().arg("a.out")).lacks("library-of-other-release").lacks("library-not-found");

    fixture.scratch.copy_consumers();
    let link = r#"gcc driver.c -I"$CUDA_HOME/include" -lcuda -Wl,-rpath,$PWD -o driver"#;
    fixture.scratch.activated(&fixture.prefix, link).succeeds();
    let nvidias = lab::piece("conda129").join("targets/x86_64-linux/lib/stubs/libcuda.so");
    for stub in [fixture.prefix.root().join("lib64/stubs/libcuda.so"), nvidias] {
        files::write(fixture.scratch.work().join("libcuda.so.1"), std::fs::read(stub).unwrap());
        Report::of(fixture.doctor().arg("driver")).finds("error", "stub-loaded");
    }
    diagnosis(&fixture, "LD_LIBRARY_PATH=$PWD ./a.out", "stub-loaded");
}
