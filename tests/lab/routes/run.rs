//! Builds under `cuda-shim run`, with no install.

use camino::Utf8PathBuf;

use crate::support::{Prefix, Run, Scratch, cmake, files};

fn run(scratch: &Scratch, prefix: &Prefix, script: &str) -> Run {
    scratch.shim_in(prefix, "run").args(["--", "bash", "-ec", script])
}

const PRINT_ROOT: &str = r#"printf %s "$CUDA_HOME""#;

fn root(scratch: &Scratch, prefix: &Prefix) -> Utf8PathBuf {
    run(scratch, prefix, PRINT_ROOT).succeeds().stdout.into()
}

#[test]
fn a_program_outlives_the_cache_folder() {
    let scratch = Scratch::new();
    let prefix = scratch.clone_of("wheels12", "env");
    let body = "find_package(CUDAToolkit REQUIRED)\nadd_executable(p runtime.c)\ntarget_link_libraries(p CUDA::cudart)";
    scratch.cmake_project("C", body);
    run(&scratch, &prefix, &cmake::build("4.4", "")).succeeds();
    scratch.bash("rm -rf ~/.cache; build/p").succeeds().prints("runtime: headers 12090, library 12090");
}

#[test]
fn the_cache_folder_serves_where_there_can_be_no_data_folder() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    files::write(scratch.home().join(".local"), "");
    assert!(root(&scratch, &prefix).starts_with(scratch.home().join(".cache/cuda-shim")));
    run(&scratch, &prefix, "true").env("XDG_CACHE_HOME", scratch.home().join(".local")).exits(1).says("XDG_DATA_HOME");
}

#[test]
fn it_says_when_it_replaces_the_users_compiler() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    let with = |compiler: &str, script: &str| run(&scratch, &prefix, script).env("CUDACXX", compiler).succeeds();
    let replaced = with("clang++", "printenv CUDACXX");
    replaced.prints("toolkit/bin/nvcc").says("CUDACXX was clang++");
    let keep = replaced.stderr.split('`').nth(1).unwrap();
    assert_eq!(with("clang++", &format!("{keep} printenv CUDACXX")).stdout, "clang++\n");

    with(prefix.join("bin/nvcc").as_str(), "true").omits("CUDACXX");
    with(replaced.stdout.trim(), "true").omits("CUDACXX");
}
