//! Packages that only another build of them mends.

use super::{Wheel, doctor, torch_venv, unknown_package};
use crate::support::made_up::Toolkit;
use crate::support::{Prefix, Scratch, files};

const LOCAL_TAG: &str = "Wheel-Version: 1.0\nTag: cp312-cp312-linux_x86_64\n";

fn with_torch(scratch: &Scratch, version: &str, cuda: &str) -> Prefix {
    let prefix = scratch.venv(version);
    Toolkit::new(cuda).wheels(&prefix);
    Wheel::torch(version, Some(cuda), "sm_90").install(&prefix);
    prefix
}

fn torchaudio(version: &str, label: &str) -> Wheel {
    Wheel::new("torchaudio", version)
        .file_with("torchaudio/version.py", format!("__version__ = '{version}+{label}'\n"))
        .library("torchaudio/lib/_torchaudio.so", &["libtorch.so", &format!("libcudart.so.{}", &label[2..4])])
}

#[test]
fn an_extension_of_another_major_gets_its_matching_build_and_no_runtime() {
    let scratch = Scratch::new();
    for (torch, expected) in
        [("2.11.0", "torch==2.11.0 torchaudio==2.11.0"), ("2.10.0+cu130", "torchaudio==2.10.0+cu130 --index-url")]
    {
        let prefix = with_torch(&scratch, torch, "13.0");
        torchaudio("2.10.0", "cu128").install(&prefix);
        let finding = doctor(&scratch, &prefix).lacks("missing-library").finds("error", "library-conflict");
        finding.names("torchaudio 2.10.0 is built for CUDA 12.8").names("PyTorch for CUDA 13.0").suggests(expected);
        scratch
            .shim_in(&prefix, "fix")
            .args(["--runtime-only", "--dry-run"])
            .exits(1)
            .says(expected)
            .omits("runtime-cu12");
    }
}

#[test]
fn only_torchaudio_up_to_2_11_0_needs_pytorchs_very_release() {
    let scratch = Scratch::new();
    let prefix = with_torch(&scratch, "2.15.0", "13.2");
    torchaudio("2.11.0", "cu130").install(&prefix);
    doctor(&scratch, &prefix).finds("error", "library-conflict").suggests("torchaudio==2.11.1");

    let prefix = with_torch(&scratch, "2.14.1", "13.0");
    torchaudio("2.11.1", "cu132").install(&prefix);
    unknown_package(&["libc10.so", "libcudart.so.13"]).install(&prefix);
    doctor(&scratch, &prefix).lacks("library-conflict");
}

#[test]
fn any_extension_must_be_of_pytorchs_major() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "13.0");
    Toolkit::new("12.4").wheels(&prefix);
    let extension = || unknown_package(&["libc10_cuda.so", "libcudart.so.12"]);
    extension().install(&prefix);
    doctor(&scratch, &prefix).finds("error", "library-conflict").suggests("a build of some-solver for this PyTorch");
    extension().in_record("WHEEL", LOCAL_TAG).install(&prefix);
    doctor(&scratch, &prefix).finds("error", "library-conflict").suggests("--no-build-isolation some-solver==1.0");
}

#[test]
fn a_wheel_that_was_built_here_for_another_major_is_built_again_from_its_source() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "13.0");
    let solver = || unknown_package(&["libcudart.so.12"]).in_record("WHEEL", LOCAL_TAG);
    let finding = || doctor(&scratch, &prefix).lacks("missing-library").finds("error", "library-conflict");
    solver().install(&prefix);
    finding()
        .names("built from source for CUDA 12")
        .suggests("--force-reinstall --no-deps --no-cache-dir some-solver==1.0");

    let commit = r#"{"url": "file:///src", "subdirectory": "py", "vcs_info": {"vcs": "git", "commit_id": "abc"}}"#;
    solver().in_record("direct_url.json", commit).install(&prefix);
    finding().suggests("'git+file:///src@abc#subdirectory=py'");

    files::write(prefix.join("pyvenv.cfg"), "uv = 0.12\n");
    solver().in_record("direct_url.json", r#"{"url": "file:///src", "dir_info": {"editable": true}}"#).install(&prefix);
    finding().suggests("uv cache clean some-solver && uv pip install").suggests("--no-deps --editable 'file:///src'");

    solver().in_record("direct_url.json", r#"{"url": "file:///a.whl", "archive_info": {}}"#).install(&prefix);
    doctor(&scratch, &prefix).lacks("library-conflict").finds("error", "missing-library");
}
