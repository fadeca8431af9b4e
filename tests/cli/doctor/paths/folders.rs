//! Which build folders are looked at. `tests/lab/doctor/paths` has those that CMake and Meson really made.

use super::{DoctorFixture, Report};
use crate::support::files;

#[test]
fn the_folders_of_editors_and_presets_are_found_unless_another_is_named() {
    let fixture = DoctorFixture::made_up("12.4");
    let gone = fixture.scratch.path("gone/lib/cuda-shim/cmake/toolchain.cmake");
    let folders = ["build-cuda", "build/release", "cmake-build-debug", "out/build/x64"];
    for folder in folders.into_iter().chain(["elsewhere"]) {
        let cache = fixture.scratch.work().join(folder).join("CMakeCache.txt");
        files::write(cache, format!("CMAKE_TOOLCHAIN_FILE:FILEPATH={gone}\n"));
    }
    files::write(fixture.scratch.work().join("clean/CMakeCache.txt"), "CMAKE_BUILD_TYPE:STRING=\n");
    assert_eq!(fixture.report().codes("error"), ["stale-cmake-cache"; 4]);
    assert_eq!(fixture.report().json["paths"].as_array().unwrap().len(), 4);
    Report::of(fixture.doctor().arg("clean")).lacks("stale-cmake-cache");
    Report::of(fixture.doctor().arg("elsewhere")).finds("error", "stale-cmake-cache").names("no longer exists");
}

#[test]
fn a_compiler_that_a_folder_names_is_never_run() {
    let fixture = DoctorFixture::made_up("12.4");
    let work = fixture.scratch.work();
    let script = format!("#!/bin/sh\ntouch {work}/ran\necho 'Cuda compilation tools, release 11.8, V11.8.89'\n");
    let nvcc = files::executable(work.join("tools/nvcc"), script);
    files::write(work.join("build/CMakeCache.txt"), format!("CMAKE_CUDA_COMPILER:FILEPATH={nvcc}\n"));
    let compilers = serde_json::json!({"host": {"cuda": {"exelist": [nvcc], "version": "12.4.99"}}});
    files::write(work.join("builddir/meson-info/intro-compilers.json"), compilers.to_string());
    let report = fixture.report();
    report.finds("error", "stale-cmake-cache").names("is CUDA 11.8");
    report.finds("error", "stale-meson-build").names("is CUDA 11.8");
    assert!(!work.join("ran").exists());
}
