//! One file of an install is damaged. That must neither hang the tool nor hide the other components.

use camino::Utf8Path;

use crate::support::made_up::{TARGET, Toolkit, torch};
use crate::support::{BINARY, Outcome, Prefix, Scratch, Snapshot, files};

/// Shell commands that put something useless at `$1`, after the good file has moved to `$1.good`.
const DAMAGE: [&str; 7] = [
    r#"ln -s "$1" "$1""#,
    r#"ln -s gone "$1""#,
    r#"mkfifo "$1""#,
    r#"mkdir "$1""#,
    r#"ln -s /dev/zero "$1""#,
    r#"truncate --size 64G "$1""#,
    r#"head --bytes 20 "$1.good" >"$1""#,
];

/// For each kind of damage to `file`: installs, calls `check`, uninstalls and puts the file back.
fn with_damaged(scratch: &Scratch, prefix: &Prefix, file: &Utf8Path, check: impl Fn(&Outcome)) {
    for damage in DAMAGE {
        println!("{file}: {damage}");
        let script = format!(r#"mv "$1" "$1.good"; {damage}; mv "$1.good" good"#);
        scratch.bash(&script).arg(file).succeeds();
        let before = Snapshot::of(prefix);
        // The limits turn a hang or a whole read into a failure.
        let limited = scratch.bash(r#"ulimit -v 1000000; exec timeout 60 "$@""#);
        let outcome = limited.args([BINARY, "install", "--prefix", prefix.as_str()]).outcome();
        assert!(matches!(outcome.code, Some(0 | 1)), "{outcome}");
        check(&outcome);
        if outcome.code == Some(0) {
            scratch.shim_in(prefix, "uninstall").succeeds();
        }
        before.assert_restored();
        scratch.bash(r#"rm -r "$1"; mv good "$1""#).arg(file).succeeds();
    }
}

/// The components that have a .pc file in the prefix.
fn pc_files(prefix: &Prefix) -> Vec<&'static str> {
    let installed = |name: &&str| prefix.join(format!("lib/pkgconfig/{name}.pc")).exists();
    ["cudart", "nvrtc", "cublas", "curand", "cudnn", "nccl"].into_iter().filter(installed).collect()
}

#[test]
fn a_damaged_component_is_named_and_the_others_are_installed() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    let cases = [
        ("include/cudnn_version.h".to_owned(), "cudnn_version.h", ["cudart", "nvrtc", "cublas", "curand", "nccl"]),
        ("lib/libnccl.so.2.21.5".to_owned(), "libnccl.so", ["cudart", "nvrtc", "cublas", "curand", "cudnn"]),
        (format!("{TARGET}/lib/libcurand.so.10.3.99"), "libcurand.so", ["cudart", "nvrtc", "cublas", "cudnn", "nccl"]),
    ];
    for (file, name, others) in cases {
        with_damaged(&scratch, &prefix, &prefix.join(file), |outcome| {
            assert_eq!(pc_files(&prefix), others, "{}", outcome.says(name));
        });
    }
}

#[test]
fn a_damaged_cuda_h_is_named() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    with_damaged(&scratch, &prefix, &prefix.join(TARGET).join("include/cuda.h"), |outcome| {
        outcome.says("cuda.h");
    });
}

#[test]
fn a_damaged_nvcc_is_named_and_the_libraries_are_installed() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    with_damaged(&scratch, &prefix, &prefix.site_packages().join("nvidia/cu13/bin/nvcc"), |outcome| {
        assert_eq!(
            pc_files(&prefix),
            ["cudart", "nvrtc", "cublas", "curand", "cudnn"],
            "{}",
            outcome.says("cu13/bin/nvcc")
        );
        assert!(!prefix.join("bin/nvcc").exists(), "{outcome}");
    });
}

#[test]
fn damage_to_any_other_file_that_is_read_hides_nothing() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    torch(&prefix, Some("12.4"));
    let others = [
        prefix.join("conda-meta/cudnn-9.1.7-h0_0.json"),
        prefix.join("bin/nvcc.profile"),
        prefix.join(TARGET).join("lib/stubs/libcuda.so"),
        prefix.site_packages().join("torch/version.py"),
        files::write(scratch.sysroot().join("etc/ld.so.cache"), "glibc-ld.so.cache1.1 and then nothing of use"),
        Toolkit::new("13.0").system(&scratch.sysroot()).join("include/cuda.h"),
    ];
    for file in others {
        with_damaged(&scratch, &prefix, &file, |outcome| assert_eq!(pc_files(&prefix).len(), 6, "{outcome}"));
    }
}

#[test]
fn loops_among_folders_end() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    let nvidia = prefix.site_packages().join("nvidia");
    for (link, target) in [("loop", "loop"), ("up", ".."), ("cu13/include/crt/up", ".."), ("cudnn/include/crt", ".")] {
        files::link(nvidia.join(link), target);
    }
    files::link(scratch.sysroot().join("usr/local/cuda"), "cuda");
    scratch.install(&prefix).env("CUDA_HOME", nvidia.join("loop")).succeeds();
    assert_eq!(pc_files(&prefix), ["cudart", "nvrtc", "cublas", "curand", "cudnn"]);
}

#[test]
fn names_and_variables_that_are_not_utf_8_are_passed_over() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    let script = r#"touch "$1"/{lib,include,bin,conda-meta}/$'libcudnn\xff.so'
        OTHER=$'\xff' CUDA_HOME=$'\xff' cuda-shim install --prefix "$1""#;
    scratch.bash(script).arg(prefix.as_str()).succeeds();
    assert_eq!(pc_files(&prefix).len(), 6);
}
