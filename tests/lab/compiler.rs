//! The host compiler, against real releases' limits and in real builds.

use camino::Utf8PathBuf;
use cuda_shim::probe::compiler::Limits;

use crate::real::link_gcc_14;
use crate::support::doctor::{DoctorFixture, Report};
use crate::support::made_up::{TARGET, write_limits};
use crate::support::{Scratch, files, lab};

/// Real wheels that accept gcc up to `newest`, and a folder whose `gcc` is conda's real gcc 14.
fn wheels_accepting(newest: u32) -> (DoctorFixture, Utf8PathBuf) {
    let scratch = Scratch::new();
    let fixture = DoctorFixture { prefix: scratch.clone_of("wheels13", "env"), scratch };
    let header = fixture.wheel("cu13/include/crt/host_config.h");
    let limits = files::read(&header).replace("__GNUC__ > 15", &format!("__GNUC__ > {newest}"));
    files::write(&header, limits.replace("__clang_major__ >= 21", "__clang_major__ >= 4"));
    let folder = fixture.scratch.path("gcc-14");
    link_gcc_14(&folder);
    (fixture, folder)
}

#[test]
fn nvcc_and_cmake_use_an_accepted_compiler_without_being_told() {
    let (fixture, too_new) = wheels_accepting(13);
    let DoctorFixture { scratch, prefix } = &fixture;
    files::write(scratch.work().join("main.cu"), "int main() { return __GNUC__ > 13; }\n");
    let project = "cmake_minimum_required(VERSION 3.18)\nproject(p CUDA)\nadd_executable(main main.cu)\n";
    files::write(scratch.work().join("CMakeLists.txt"), project);
    let bare = scratch.command(fixture.wheel("cu13/bin/nvcc")).args(["-c", "main.cu"]).on_path(&too_new);
    bare.exits(1).says("unsupported GNU version");

    scratch.install(prefix).on_path(&too_new).succeeds().says("nvcc will use gcc");
    let builds = "nvcc main.cu && ./a.out && cmake -B build && cmake --build build && build/main";
    scratch.activated(prefix, builds).on_path(&too_new).succeeds();
    Report::of(fixture.doctor().on_path(&too_new)).finds("note", "host-compiler-replaced").names("default: gcc 14");
}

#[test]
fn with_no_accepted_compiler_the_package_is_named_and_nvccs_check_stays_on() {
    let (fixture, _) = wheels_accepting(5);
    fixture.scratch.install(&fixture.prefix).succeeds().says("cuda-shim fix");
    fixture.report().finds("error", "host-compiler-rejected").names("gcc up to 5").suggests("cuda-shim fix");
    fixture.scratch.activated(&fixture.prefix, "nvcc -c -x cu /dev/null").exits(1).says("unsupported GNU version");
}

#[test]
fn a_default_that_changed_after_the_install_is_noticed() {
    let (fixture, too_new) = wheels_accepting(13);
    let setup = format!("PATH={too_new}:$PATH");
    fixture.installed().assert_fix_clears(&setup, "error", "host-compiler-rejected").names("default: gcc 14");
}

#[test]
fn a_compiler_that_a_variable_names_is_checked() {
    let (fixture, too_new) = wheels_accepting(13);
    let fixture = fixture.installed();
    for setup in [
        format!("export CUDAHOSTCXX={too_new}/g++"),
        format!("export NVCC_CCBIN={too_new}"),
        format!("export NVCC_PREPEND_FLAGS='-O2 -ccbin {too_new}/g++'"),
        format!("export NVCC_APPEND_FLAGS=--compiler-bindir={too_new}/g++"),
    ] {
        fixture.assert_fix_clears(&setup, "error", "host-compiler-rejected").names("rejects gcc 14");
    }
    fixture.assert_fix_clears("export CUDAHOSTCXX=g++-99", "error", "host-compiler-missing");
}

#[test]
fn condas_own_compiler_is_replaced_by_a_conda_package() {
    let fixture = DoctorFixture::real("conda129");
    write_limits(&fixture.prefix.join(TARGET).join("include/crt/host_config.h"), 13, 16);
    let finding = fixture.report_after("").finds("error", "host-compiler-rejected");
    finding.names("NVCC_PREPEND_FLAGS").suggests("gxx_linux-64<14");
}

#[test]
fn a_glibc_that_clashes_with_the_real_headers_is_an_error() {
    let glibc = |fixture: &DoctorFixture, minor: u32| {
        files::write(
            fixture.scratch.sysroot().join("usr/include/features.h"),
            format!("#define\t__GLIBC_MINOR__\t{minor}\n"),
        );
    };
    let wheels = DoctorFixture::real("wheels13");
    glibc(&wheels, 41);
    wheels.report().lacks("glibc-too-new");
    glibc(&wheels, 42);
    wheels.report().finds("error", "glibc-too-new").names("rsqrt").suggests("cuda-shim fix");
    let header = wheels.wheel("cu13/include/crt/math_functions.h");
    files::write(&header, files::read(&header).replace("rsqrt(double x);", "rsqrt(double x) noexcept(true);"));
    wheels.report().lacks("glibc-too-new");

    // Once it is activated, conda's compiler is used, with the C library that it brings.
    let conda = DoctorFixture::real("conda129");
    glibc(&conda, 41);
    conda.report_after("").lacks("glibc-too-new");
    let setup = "export NVCC_PREPEND_FLAGS=-ccbin=/usr/bin/g++";
    conda.report_after(setup).finds("error", "glibc-too-new").names("cospi").suggests("sysroot_linux-64=2.28");
}

#[test]
fn the_limits_of_real_releases_are_read() {
    let header = |piece: &str| -> Utf8PathBuf {
        files::descendants(lab::piece(piece)).into_iter().find(|path| path.ends_with("crt/host_config.h")).unwrap()
    };
    for (piece, gcc, clang, msvc) in [
        ("wheels11", 11, 14, (1910, 1939)),
        ("conda124", 13, 17, (1910, 1949)),
        ("wheels12", 14, 19, (1910, 1949)),
        ("wheels13", 15, 20, (1920, 1949)),
    ] {
        let limits = Limits::read(&header(piece));
        assert_eq!((limits.gcc, limits.clang, limits.msvc), (Some(gcc), Some(clang), Some(msvc)), "{piece}");
    }
}

/// It waits out the 20-second limit, which is too long for the quick tier.
#[test]
fn a_compiler_that_never_answers_does_not_hang_install() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    files::executable(prefix.join("bin/gcc"), "#!/bin/sh\nexec sleep 600 >&- 2>&-\n");
    files::executable(prefix.join("bin/g++"), "#!/bin/sh\n");
    let outcome =
        scratch.command("timeout").args(["120", "cuda-shim", "install", "--prefix", prefix.as_str()]).succeeds();
    outcome.says("nvcc will use gcc");
}
