//! Generated files, activation and CMake's build folders.

use super::{DoctorFixture, Report};
use crate::support::made_up::AddOn;
use crate::support::{Scratch, files, lab};

#[test]
fn a_prefix_without_an_install_gets_a_note() {
    let scratch = Scratch::new();
    let fixture = DoctorFixture { prefix: scratch.clone_of("wheels13", "an env"), scratch };
    fixture.assert_fix_clears_unactivated("note", "not-installed");
}

#[test]
fn stale_files_are_rewritten_with_the_recorded_choices() {
    let fixture = DoctorFixture::real("conda124");
    let choices = ["--cuda", ">=12,<13", "--arch", "8.0;9.0+PTX", "--library-path", "never", "--no-toolchain-file"];
    fixture.scratch.install(&fixture.prefix).args(choices).succeeds();
    AddOn::nccl("2.21.5").for_cuda(12).conda(&fixture.prefix);
    fixture.assert_fix_clears_unactivated("warning", "stale-files").names("nccl");
    let script = r#"echo "[$CUDAARCHS] [${CMAKE_TOOLCHAIN_FILE-}]""#;
    fixture.scratch.activated(&fixture.prefix, script).succeeds().prints("[80-real;90] []");
}

#[test]
fn an_edited_file_is_named() {
    let fixture = DoctorFixture::real("wheels13");
    let file = fixture.prefix.join("lib/pkgconfig/cudart.pc");
    let edited = files::write(&file, files::read(&file) + "# mine\n");
    fixture.assert_fix_clears_unactivated("warning", "edited-files").names(edited);
}

#[test]
fn a_shell_that_is_not_activated_is_told_how() {
    let fixture = DoctorFixture::real("wheels13");
    fixture.scratch.install(&fixture.prefix).arg("--no-python-hook").succeeds();
    let fix = fixture.report().finds("warning", "not-activated").fix;
    Report::of(fixture.scratch.bash(&format!("{fix}\ncuda-shim doctor --json"))).lacks("not-activated");

    // The environment was activated first, and cuda-shim installed afterwards.
    fixture.assert_fix_clears(
        "cuda-shim uninstall; deactivate; . $PREFIX/bin/activate; cuda-shim install",
        "warning",
        "not-activated",
    );
    fixture.assert_fix_clears("unset CUDNN_ROOT", "warning", "not-activated").names("CUDNN_ROOT is not set");
}

#[test]
fn a_real_cmake_cache_of_another_toolkit_is_an_error() {
    let fixture = DoctorFixture::real("wheels13");
    let project = "cmake_minimum_required(VERSION 3.18)\nproject(p C)\nfind_package(CUDAToolkit REQUIRED)\n";
    files::write(fixture.scratch.work().join("CMakeLists.txt"), project);
    fixture.scratch.shim_in(&lab::piece("conda129"), "run").args(["--", "cmake", "-B", "build"]).succeeds();
    fixture.assert_fix_clears("", "error", "stale-cmake-cache").names("is CUDA 12.9").names("CUDA_CUDART");
    fixture.report_after("cmake -B build").lacks("stale-cmake-cache");
}
