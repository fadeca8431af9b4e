//! Build folders that CMake and Meson made, in projects where CUDA is not a language.

use super::{DoctorFixture, Report};
use crate::support::{files, lab};

#[test]
fn cmake_and_meson_remember_the_toolkit_that_the_root_used_to_be() {
    let fixture = DoctorFixture::real("wheels13");
    let scratch = &fixture.scratch;
    let choose = |flags: &[&str]| scratch.install(&fixture.prefix).args(flags).succeeds();
    let work = scratch.work();
    for (name, body) in [
        ("module", "find_package(CUDAToolkit REQUIRED)"),
        ("pc", "find_package(PkgConfig)\npkg_check_modules(RUNTIME REQUIRED IMPORTED_TARGET cudart)"),
    ] {
        let project = format!("cmake_minimum_required(VERSION 3.18)\nproject(p C)\n{body}\n");
        files::write(work.join(name).join("CMakeLists.txt"), project);
    }
    files::write(work.join("meson.build"), "project('p', 'c')\ndependency('cuda')\n");
    let configure = "cmake -S module -B out/build/module; cmake -S pc -B cmake-build-pc";

    choose(&["--cuda", lab::piece("conda129").as_str()]);
    let before = fixture.report_after(&format!("{configure}; meson setup builddir"));
    before.lacks("stale-cmake-cache").lacks("stale-meson-build");
    assert_eq!(before.json["paths"].as_array().unwrap().len(), 3);

    choose(&["--cuda", "13"]);
    let mut fixes = String::new();
    for (folder, code, evidence) in [
        ("out/build/module", "stale-cmake-cache", "records CUDAToolkit 12.9"),
        ("cmake-build-pc", "stale-cmake-cache", "records cudart 12.9"),
        ("builddir", "stale-meson-build", "records cuda 12.9"),
    ] {
        fixes += &(Report::of(fixture.doctor().arg(folder)).finds("error", code).names(evidence).fix + "\n");
    }
    scratch.bash(&fixes).succeeds();
    fixture.report_after(configure).lacks("stale-cmake-cache").lacks("stale-meson-build");
}
