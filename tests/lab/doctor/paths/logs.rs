//! The logs of real compilers, linkers and build systems.

use cuda_shim::doctor::log::scan;
use cuda_shim_detect::catalog::Lookup;

use super::{DoctorFixture, Report};
use crate::support::doctor::Finding;
use crate::support::{Scratch, files, lab};

/// Runs a build that must fail in a shell that has activated nothing, and examines its output.
#[track_caller]
fn diagnosis(fixture: &DoctorFixture, build: &str, code: &str) -> Finding {
    let outcome = fixture.scratch.bash(&format!("exec 2>&1\n{build}")).outcome();
    assert_ne!(outcome.code, Some(0), "{outcome}");
    let log = files::write(fixture.scratch.work().join("log"), &outcome.stdout);
    Report::of(fixture.doctor().arg(log)).finds("error", code)
}

#[test]
fn a_compiler_and_each_linker_pass_after_the_printed_fix() {
    let fixture = DoctorFixture::real("wheels13");
    let scratch = &fixture.scratch;
    scratch.copy_consumers();
    let passes = |build: &str, title: &str| {
        let fix = diagnosis(&fixture, build, "component-not-seen").names(title).fix;
        scratch.bash(&format!("{fix}\n{build}")).succeeds();
    };
    passes("gcc -fdiagnostics-color=always -c runtime.c", "cudart");
    passes("g++ -E cccl.cpp >/dev/null", "CCCL");
    for linker in ["bfd", "gold", "lld"] {
        let link = format!("PATH={}/bin:$PATH gcc -fuse-ld={linker} runtime.o", lab::piece("linkers"));
        passes(&format!("{link} -lcudart"), "cudart");
        let fix = diagnosis(&fixture, &link, "library-not-linked").names("lacks -lcudart").fix;
        let flags = fix.split('`').nth(1).unwrap();
        scratch.activated(&fixture.prefix, &format!("{link} {flags}")).succeeds();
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
    diagnosis(&fixture, &format!("{} -c k.cu", fixture.wheel("cu13/bin/nvcc")), "glibc-too-new").names("rsqrt");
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

#[test]
fn cxx11_under_gcc_14_compiles_after_the_printed_fix() {
    let fixture = DoctorFixture::real("conda129");
    files::write(fixture.scratch.work().join("k.cu"), "#include <utility>\n");
    let bin = fixture.prefix.join("bin");
    let build = format!("{bin}/nvcc -ccbin {bin}/x86_64-conda-linux-gnu-g++ -std=c++11 -c k.cu");
    let fix = diagnosis(&fixture, &build, "cxx-standard").fix;
    fixture.scratch.bash(&format!("{fix}\n{build}")).succeeds();
}

#[test]
fn a_copy_of_nvcc_is_named_as_one() {
    let fixture = DoctorFixture::real("wheels13");
    files::write(fixture.scratch.work().join("k.cu"), "\n");
    let build =
        format!("cp {} . && ./nvcc -I{} -c k.cu", fixture.wheel("cu13/bin/nvcc"), fixture.wheel("cu13/include"));
    diagnosis(&fixture, &build, "missing-part").names("away from its toolkit");
}

#[test]
fn no_real_header_or_function_is_taken_for_the_projects_own() {
    let scratch = Scratch::new();
    let [whole, wheels, addons] = ["conda128-whole", "wheels13", "add-ons12"].map(lab::piece);
    let list = format!(
        r"find {whole}/targets {wheels} {addons} -regex '.*/include/\(cuda_\|cu[b-z]\|nccl\)[^/]*\.h' -printf '%f\n'
          nm -D --defined-only -j {whole}/targets/*/lib/{{libcudart.so,stubs/libcuda.so}} \
              $(find {wheels} -name 'libcudart.so*') | grep -o '^cu[A-Za-z0-9_]*'"
    );
    let names = scratch.bash(&list).succeeds().stdout;
    assert!(names.lines().count() > 1000, "{names}");
    let lookup = Lookup::new(&[]);
    let is_ignored = |name: &&str| {
        let (log, owner) = if name.ends_with(".h") {
            (format!("fatal error: {name}: No such file or directory"), lookup.header(name))
        } else {
            (format!("undefined reference to `{name}'"), lookup.symbol(name))
        };
        owner.is_some() && scan(log.as_bytes(), &lookup).unwrap().sightings.is_empty()
    };
    assert_eq!(Vec::from_iter(names.lines().filter(is_ignored)), [""; 0]);
}
