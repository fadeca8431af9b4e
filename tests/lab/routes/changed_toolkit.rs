//! A build folder that outlives its toolkit is built wholly again, or stops.

use camino::Utf8PathBuf;

use crate::support::{Prefix, Scratch, cmake, files, lab};

/// Prints the release that each of two objects was compiled for, and the library's.
const MAIN: &str = r#"#include <stdio.h>
#include <cuda_runtime_api.h>
int other(void);
int main(void) {
  int library = 0;
  cudaRuntimeGetVersion(&library);
  printf("objects %d and %d, library %d\n", CUDART_VERSION, other(), library);
}
"#;
const OTHER: &str = "#include <cuda.h>\nint other(void) { return CUDA_VERSION; }\n";

const OLD: &str = "objects 12040 and 12040, library 12040";
const NEW: &str = "objects 12090 and 12090, library 12090";

/// A project, an empty venv, and an old and a new toolkit. The files of both toolkits are older than any object.
fn project(find: &str, library: &str) -> (Scratch, Prefix, [Utf8PathBuf; 2]) {
    let scratch = Scratch::new();
    scratch
        .cmake_project("C", &format!("{find}\nadd_executable(p main.c other.c)\ntarget_link_libraries(p {library})"));
    files::write(scratch.work().join("main.c"), MAIN);
    files::write(scratch.work().join("other.c"), OTHER);
    let prefix = scratch.venv("env");
    (scratch, prefix, ["conda124", "conda129"].map(lab::piece))
}

#[test]
fn every_object_is_compiled_again_after_an_install_of_another_release() {
    for (version, generator) in [("4.4", "Ninja"), ("3.22", "Unix Makefiles")] {
        let (scratch, prefix, [old, new]) = project("find_package(CUDAToolkit REQUIRED)", "CUDA::cudart");
        let build = format!("'{}' --build build; build/p", lab::cmake(version));
        scratch.install(&prefix).args(["--cuda", old.as_str()]).succeeds();
        let configure = cmake::configure(version, &format!("-G '{generator}'"));
        scratch.activated(&prefix, &(configure + &build)).succeeds().prints(OLD);

        scratch.install(&prefix).args(["--cuda", old.as_str(), "--arch", "80"]).succeeds();
        scratch.activated(&prefix, &build).succeeds().omits("Building");

        scratch.install(&prefix).args(["--cuda", new.as_str()]).succeeds();
        scratch.activated(&prefix, &format!("touch main.c; {build}")).succeeds().prints(NEW);
    }
}

#[test]
fn a_changed_config_file_leaves_one_release_in_the_program() {
    let (scratch, prefix, [old, new]) = project("find_package(CUDAToolkit REQUIRED)", "CUDA::cudart");
    let run = |script: &str| scratch.shim_in(&prefix, "run").args(["--", "bash", "-ec", script]).succeeds();
    files::write(scratch.work().join("cuda-shim.toml"), format!("cuda = '{old}'"));
    scratch.install(&prefix).succeeds();
    run(&(cmake::build("4.4", "") + "build/p")).prints(OLD);

    // The build folder names the prefix's root, which `run` leaves as it is.
    files::write(scratch.work().join("cuda-shim.toml"), format!("cuda = '{new}'"));
    run("touch main.c; ninja -C build");
    scratch.bash("build/p").succeeds().prints(OLD);

    scratch.install(&prefix).succeeds();
    run("touch main.c; ninja -C build; build/p").prints(NEW);
}

#[test]
fn remembered_pkg_config_flags_stop_the_build() {
    let (scratch, prefix, [old, new]) = project("", "");
    let meson = "project('p', 'c')\nexecutable('p', 'main.c', 'other.c', dependencies: dependency('cudart'))";
    files::write(scratch.work().join("meson.build"), meson);
    scratch.install(&prefix).args(["--cuda", old.as_str()]).succeeds();
    scratch.activated(&prefix, "meson setup build; ninja -C build; build/p").succeeds().prints(OLD);

    scratch.install(&prefix).args(["--cuda", new.as_str()]).succeeds();
    scratch.activated(&prefix, "ninja -C build").exits(1).prints("configured for another release than CUDA 12.9");
}

/// The compiler includes that header by itself, which is how every object comes to depend on the toolkit.
#[test]
fn the_roots_stdc_predef_header_changes_no_macro() {
    let (scratch, prefix) = super::installed("wheels12");
    let macros = |option: &str| {
        let script = format!("cc -std=c89 -pedantic-errors -Wall -Wextra -Wundef -Werror {option} -E -dM - | sort");
        scratch.bash(&script).arg(prefix.root()).succeeds().stdout
    };
    assert!(macros("").contains("__STDC_ISO_10646__"), "glibc's header of that name was not read");
    assert_eq!(macros(r#"-I "$1/include""#), macros(""));
}
