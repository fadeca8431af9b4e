//! Exit statuses, and whether a message tells the user what to do.

use crate::support::made_up::{AddOn, Part, Toolkit};
use crate::support::{Scratch, Snapshot, files};

#[test]
fn install_shows_what_it_found_and_what_to_type() {
    let scratch = Scratch::new();
    let conda = scratch.made_up_conda("conda");
    let brief = scratch.install(&conda).succeeds();
    assert_eq!(brief.stdout, format!("CUDA 12.4.99 in {conda} (conda), cuDNN 9.1.7, NCCL 2.21.5\n"));
    assert_eq!(brief.stderr.lines().count(), 2, "{brief}");
    let outcome = scratch.install(&conda).arg("--verbose").succeeds();
    for text in ["  nvcc ", "12.4.99", "9.1.7", "2.21.5", "(conda)", &format!("activate {}", conda.as_str())] {
        outcome.tells(text);
    }
    let venv = scratch.made_up_venv("venv");
    scratch.install(&venv).succeeds().tells("wheel").tells(venv.join("bin/activate"));
    Toolkit::new("12.4").system(&scratch.sysroot());
    scratch.install(&scratch.plain_prefix("plain")).succeeds().tells("cuda-shim env");
}

#[test]
fn install_names_the_variables_that_activation_will_override() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    let run = scratch.install(&prefix).env("CUDA_PATH", "/elsewhere").env("CUDNN_ROOT", "/elsewhere");
    run.succeeds().says("CUDA_PATH").says("CUDNN_ROOT").omits("NCCL_ROOT");
}

#[test]
fn the_prefix_is_the_active_venv_and_then_the_active_conda_environment() {
    let scratch = Scratch::new();
    let (conda, venv) = (scratch.made_up_conda("conda"), scratch.made_up_venv("venv"));
    let in_conda = || scratch.shim(["install"]).env("CONDA_PREFIX", conda.as_str());
    in_conda().env("VIRTUAL_ENV", venv.as_str()).succeeds();
    assert!(venv.manifest().exists() && !conda.manifest().exists());
    in_conda().env("VIRTUAL_ENV", "").succeeds();
    assert!(conda.manifest().exists());
}

#[test]
fn a_relative_prefix_gives_the_same_files() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("home/env");
    scratch.install(&prefix).succeeds();
    let installed = Snapshot::of(&prefix);
    for spelling in ["../env", "./../env/", "../env/."] {
        scratch.shim(["install", "--prefix", spelling]).succeeds();
        installed.assert_untouched();
    }
}

#[test]
fn with_no_prefix_only_the_commands_that_write_stop() {
    let scratch = Scratch::new();
    Toolkit::new("12.4").system(&scratch.sysroot());
    for command in ["install", "uninstall"] {
        scratch.shim([command]).exits(2).says("--prefix");
    }
    scratch.shim(["list"]).succeeds().prints("12.4");
    scratch.shim(["env"]).succeeds().prints("CUDA_HOME");
}

#[test]
fn a_wrong_flag_exits_2_and_names_it() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    let everything = Snapshot::of(scratch.path(""));
    for command in ["install", "uninstall", "list", "env"] {
        scratch.shim([command, "--prefix", ""]).env("CONDA_PREFIX", prefix.as_str()).exits(2).says("--prefix");
    }
    for [flag, value] in
        [["--cuda", ""], ["--cuda", ">=twelve"], ["--cudnn", ">=9,"], ["--library-path", "often"], ["--require", ""]]
    {
        assert_eq!(scratch.install(&prefix).args([flag, value]).exits(2).says(flag).stdout, "");
    }
    scratch.install(&prefix).args(["--require", "cudnn,cubals"]).exits(2).says("cubals").says("cublas");
    everything.assert_untouched();
}

#[test]
fn with_no_cuda_it_says_where_it_looked_and_how_to_get_one() {
    let scratch = Scratch::new();
    let prefixes = [(scratch.conda_prefix("conda"), "from conda-forge"), (scratch.venv("venv"), "from PyPI")];
    let everything = Snapshot::of(scratch.path(""));
    for (prefix, command) in prefixes {
        scratch.install(&prefix).exits(1).omits("CUDA_HOME");
        let outcome = scratch.install(&prefix).arg("--verbose").exits(1);
        outcome.says(prefix.as_str()).says("CUDA_HOME").says("PATH").says("/usr/local").says(command).says("nvcc");
        assert_eq!(outcome.stdout, "");
    }
    scratch.install(&scratch.path("absent")).exits(1).says("no CUDA");
    everything.assert_untouched();
}

#[test]
fn an_unmet_requirement_gives_the_command_for_this_kind_of_environment() {
    let scratch = Scratch::new();
    let lean = |release| Toolkit::new(release).without(Part::Cublas);
    let [conda, wheels_12, wheels_13] = [scratch.conda_prefix("conda"), scratch.venv("12"), scratch.venv("13")];
    lean("12.4").conda(&conda);
    lean("12.4").wheels(&wheels_12);
    lean("13.0").wheels(&wheels_13);
    let plain = scratch.plain_prefix("plain");
    let everything = Snapshot::of(scratch.path(""));
    let requiring = |prefix, part| scratch.install(prefix).args(["--require", part]).exits(1);
    requiring(&conda, "nvrtc,cublas").says("libcublas-dev").says("for CUDA 12.4 from conda-forge");
    requiring(&conda, "cudnn").says("cudnn for CUDA 12.4 from conda-forge");
    requiring(&wheels_12, "cublas").says("from PyPI").says("nvidia-cublas-cu12");
    requiring(&wheels_13, "cublas").says("from PyPI").says("nvidia-cublas").omits("nvidia-cublas-cu13");
    requiring(&wheels_13, "cudnn").says("from PyPI").says("nvidia-cudnn-cu13");
    everything.assert_untouched();

    lean("12.4").system(&scratch.sysroot());
    requiring(&plain, "cublas").says("cuda-shim fix").says("libcublas-dev");
}

#[test]
fn a_prefix_that_is_a_file_is_named() {
    let scratch = Scratch::new();
    Toolkit::new("12.4").system(&scratch.sysroot());
    let file = files::write(scratch.path("file"), "mine");
    scratch.install(&file).exits(1).says(&file);
    assert_eq!(files::read(file), "mine");
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    for arguments in [["list"].as_slice(), &["list", "--json"], &["env"], &["install"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = scratch.shim(arguments.iter().copied()).args(["--prefix", prefix.as_str()]).into_command();
        let output = command.stdout(writer).output().unwrap();
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn the_fix_for_an_unmet_version_installs_that_version() {
    let scratch = Scratch::new();
    let (conda, venv) = (scratch.made_up_conda("conda"), scratch.made_up_venv("venv"));
    scratch.install(&venv).args(["--cudnn", "8"]).exits(1).says("nvidia-cudnn-cu13==8.*");
    scratch.install(&conda).args(["--nccl", ">=2.25,<3"]).exits(1).says("nccl>=2.25,<3 for CUDA 12.4");
    scratch.install(&conda).args(["--cuda", "<12"]).exits(1).says("has its own nvcc 12.4");
    scratch.install(&scratch.conda_prefix("empty")).args(["--cuda", "<13"]).exits(1).says("for CUDA 12.9");
}

#[test]
fn several_missing_components_get_one_fix() {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    Toolkit::new("12.4").conda(&prefix);
    scratch.install(&prefix).args(["--require", "cudnn,nccl"]).exits(1).says("cudnn nccl for CUDA 12.4");

    AddOn::nccl("2.21.5").for_cuda(12).conda(&prefix);
    let outcome = scratch.install(&prefix).args(["--require", "cufft,cudnn,nccl"]).exits(1);
    outcome.says("lacks cufft, cudnn,").says("libcufft-dev cuda-cudart-dev cudnn for CUDA 12.4");
}
