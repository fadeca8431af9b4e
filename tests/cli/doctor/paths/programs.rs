//! Programs and libraries, against the real loader.

use std::collections::BTreeMap;

use camino::Utf8Path;

use super::{DoctorFixture, Report};
use crate::support::made_up::{Toolkit, binaries};
use crate::support::{Scratch, files};

/// Builds `app`, which leaves a file behind if it is run, and links it to the libraries at these paths.
fn link(scratch: &Scratch, libraries: &str, options: &str) {
    files::write(
        scratch.work().join("app.c"),
        "int creat(const char *, int); int main(void) { creat(\"ran\", 0600); }",
    );
    scratch
        .bash(&format!("cc app.c -o app -Wl,--no-as-needed,--allow-shlib-undefined {libraries} {options}"))
        .succeeds();
}

fn library(folder: impl AsRef<Utf8Path>, soname: &str, needed: &[&str]) {
    files::write(folder.as_ref().join(soname), binaries::library(soname, needed));
}

fn venv() -> DoctorFixture {
    let scratch = Scratch::new();
    DoctorFixture { prefix: scratch.made_up_venv("env"), scratch }.installed()
}

/// Each CUDA library in the loader's listing, by SONAME, with its path if the loader found it.
fn cuda_libraries_in(listing: &str) -> BTreeMap<&str, Option<&str>> {
    let mut libraries = BTreeMap::new();
    for line in listing.lines().filter(|line| line.contains("libcu")) {
        let words: Vec<_> = line.split_whitespace().collect();
        // A preloaded library's line starts with its path.
        let soname = words[0].rsplit('/').next().unwrap();
        libraries.insert(soname, words.into_iter().find(|word| word.starts_with('/')));
    }
    libraries
}

#[test]
fn each_library_resolves_as_it_does_in_the_real_loader() {
    let scratch = Scratch::new();
    let work = scratch.work();
    for folder in ["own", "shell", "preloaded"] {
        library(work.join(folder), "libcublas.so.12", &["libcublasLt.so.12"]);
        library(work.join(folder), "libcudart.so.12", &[]);
    }
    library(work.join("own"), "libcublasLt.so.12", &[]);
    files::link(work.join("elsewhere/app"), "../app");
    let libraries = "own/libcublas.so.12 own/libcudart.so.12 -Wl,-rpath-link,own";
    for tags in ["", "-Wl,--disable-new-dtags,-rpath,'$ORIGIN/own'", "-Wl,--enable-new-dtags,-rpath,'${ORIGIN}/own'"] {
        link(&scratch, libraries, tags);
        for shell in ["", "LD_LIBRARY_PATH=$PWD/shell", "LD_PRELOAD=$PWD/preloaded/libcudart.so.12"] {
            let listing = scratch.bash(&format!("{shell} LD_TRACE_LOADED_OBJECTS=1 elsewhere/app")).succeeds().stdout;
            let real = cuda_libraries_in(&listing);
            let report = Report::of(scratch.bash(&format!("{shell} cuda-shim doctor --json elsewhere/app")));
            let ours = report.json["paths"][0]["libraries"].as_array().unwrap().iter();
            let ours: BTreeMap<_, _> = ours.map(|it| (it["soname"].as_str().unwrap(), it["path"].as_str())).collect();
            assert!(real.len() >= 2);
            assert_eq!(ours, real, "{tags} {shell}");
        }
    }
    assert!(!work.join("ran").exists());
}

#[test]
fn a_program_without_a_run_path_starts_by_the_printed_command() {
    let fixture = venv();
    link(&fixture.scratch, fixture.wheel("cudnn/lib/libcudnn.so.9").as_str(), "");
    let of_program = Report::of(fixture.doctor().arg("app")).finds("error", "library-not-found").names("libcudnn.so.9");
    assert!(!fixture.scratch.work().join("ran").exists());
    fixture.scratch.bash(&of_program.fix).succeeds();
    assert!(fixture.scratch.work().join("ran").exists());

    fixture.scratch.bash("./app 2>log").exits(127);
    let of_log = Report::of(fixture.doctor().arg("log")).finds("error", "library-not-found");
    fixture.scratch.bash(&of_log.fix.replace("YOUR_PROGRAM", "./app")).succeeds();
}

#[test]
fn a_program_of_another_major_is_given_that_majors_library() {
    let fixture = venv();
    library(fixture.scratch.work().join("gone"), "libcudart.so.12", &[]);
    link(&fixture.scratch, "gone/libcudart.so.12", "");
    let finding = Report::of(fixture.doctor().arg("app")).finds("error", "library-of-other-release");
    finding.names("libcudart.so.12 of CUDA 12").suggests("--cuda 12 --require cudart");

    Toolkit::new("12.4").wheels(&fixture.prefix);
    let finding = Report::of(fixture.doctor().arg("app")).finds("error", "library-not-found");
    fixture.scratch.bash(&format!("{}\n./app", finding.fix)).succeeds();
}

#[test]
fn two_majors_in_one_program_are_an_error() {
    let fixture = venv();
    library(fixture.scratch.work(), "libcudart.so.12", &[]);
    library(fixture.scratch.work(), "libplugin.so", &["libcublas.so.13"]);
    link(&fixture.scratch, "libcudart.so.12 libplugin.so", "-Wl,-rpath,$PWD");
    let finding = Report::of(fixture.doctor().arg("app")).finds("error", "mixed-release");
    finding.names("app needs libcudart.so.12").names("libplugin.so needs libcublas.so.13");
}

#[test]
fn a_stub_is_recognised_without_being_loaded() {
    let fixture = venv();
    let source = "int creat(const char *, int); __attribute__((constructor)) void a(void) { creat(\"ran\", 0600); }
        int cuInit(unsigned flags) { return 34; }";
    files::write(fixture.scratch.work().join("stub.c"), source);
    fixture.scratch.bash("mkdir lib; cc -shared -fPIC stub.c -o lib/libcuda.so.1 -Wl,-soname,libcuda.so.1").succeeds();
    link(&fixture.scratch, "lib/libcuda.so.1", "-Wl,-rpath,$PWD/lib");
    let finding = Report::of(fixture.doctor().arg("app")).finds("error", "stub-loaded");
    finding.names("a stub").suggests("link it again without");
    assert!(!fixture.scratch.work().join("ran").exists());

    link(&fixture.scratch, "lib/libcuda.so.1", "");
    Report::of(fixture.doctor().arg("app")).finds("error", "library-not-found").suggests("install the NVIDIA driver");
}

#[test]
fn an_older_copy_that_lacks_a_symbol_is_an_error_as_it_is_for_the_loader() {
    let fixture = venv();
    let build = r#"mkdir new
        echo 'void cudnnNew(void) {}' | cc -x c -shared -fPIC - -o new/libcudnn.so.9 -Wl,-soname,libcudnn.so.9
        echo 'void cudnnNew(void); int main(void) { cudnnNew(); }' >app.c
        cc app.c new/libcudnn.so.9 -o app -Wl,--enable-new-dtags,-rpath,$PWD/new"#;
    fixture.scratch.bash(build).succeeds();
    Report::of(fixture.doctor().arg("app")).finds("warning", "library-of-other-release").names("new/libcudnn.so.9");

    let old = fixture.scratch.work().join("old");
    // `doctor` tells builds apart by size, so the extra byte makes this one differ from the wheel's.
    files::write(old.join("libcudnn.so.9"), [binaries::library("libcudnn.so.9", &[]), vec![0]].concat());
    fixture.scratch.bash("./app 2>log").env("LD_LIBRARY_PATH", &old).exits(127);
    let report_on = |path: &str| Report::of(fixture.doctor().arg(path).env("LD_LIBRARY_PATH", &old));
    report_on("app").finds("error", "library-of-other-release").names("app needs cudnnNew");
    let finding = report_on("log").finds("error", "library-of-other-release").names("undefined symbol: cudnnNew");
    assert_eq!(finding.fix, "unset LD_LIBRARY_PATH");
    fixture.scratch.bash(&format!("{}\n./app", finding.fix)).env("LD_LIBRARY_PATH", &old).succeeds();
}

#[test]
fn the_text_says_what_a_program_loads_or_that_it_loads_nothing() {
    let fixture = venv();
    let cudart = fixture.wheel("cu13/lib/libcudart.so.13");
    link(&fixture.scratch, cudart.as_str(), &format!("-Wl,--enable-new-dtags,-rpath,{}", cudart.parent().unwrap()));
    let doctor = || fixture.scratch.shim_in(&fixture.prefix, "doctor").arg("app");
    doctor().succeeds().prints(format!("app loads:\n  libcudart.so.13  {cudart} (RUNPATH)\n"));
    link(&fixture.scratch, "", "");
    doctor().succeeds().prints("needs no shared library of CUDA");
}
