//! Needs that no `NEEDED` entry shows.

use super::{Wheel, doctor, torch_venv};
use crate::support::doctor::Report;
use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Scratch, files};

#[test]
fn onnxruntime_needs_the_libraries_that_it_opens_by_name() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "13.0");
    Wheel::new("onnxruntime-gpu", "1.32.0")
        .library("onnxruntime/capi/libonnxruntime_providers_cuda.so", &["libcublas.so.13", "libcudart.so.13"])
        .file("onnxruntime/__init__.py")
        .install(&prefix);
    doctor(&scratch, &prefix).finds("error", "missing-library").names("needs libcufft.so.12, libcudnn.so.9 of CUDA 13");

    AddOn::cudnn("9.1.7").for_cuda(13).wheel(&prefix);
    Wheel::new("nvidia-cufft", "12.0.0").library("nvidia/cu13/lib/libcufft.so.12", &[]).install(&prefix);
    doctor(&scratch, &prefix).lacks("missing-library");
}

#[test]
fn mlx_needs_headers_in_the_wheel_that_it_knows_or_under_cuda_home() {
    let scratch = Scratch::new();
    let with_mlx = |name: &str, version: &str| {
        let prefix = scratch.venv(name);
        let mlx = Wheel::new("mlx-cuda-13", version).library("mlx/lib/libmlx.so", &["libnvrtc.so.13"]);
        mlx.install(&prefix);
        prefix
    };
    let bare = with_mlx("bare", "0.32.0");
    Wheel::new("nvidia-cuda-nvrtc", "13.0.88").library("nvidia/cu13/lib/libnvrtc.so.13", &[]).install(&bare);
    let finding = doctor(&scratch, &bare).finds("error", "missing-library").names("finds no headers of CUDA 13");
    let plan = scratch.bash(&finding.fix.replace("--runtime-only", "--runtime-only --dry-run")).succeeds();
    plan.prints("nvidia-cuda-runtime").omits("nvcc");

    let earlier = with_mlx("earlier", "0.32.0");
    Toolkit::new("13.0").wheels(&earlier);
    let fix = doctor(&scratch, &earlier).finds("error", "missing-library").fix;
    scratch.shim_in(&earlier, "fix").args(["--runtime-only", "--dry-run"]).succeeds();
    scratch.bash(&fix).succeeds();
    doctor(&scratch, &earlier).lacks("missing-library");

    let later = with_mlx("later", "0.32.1");
    Toolkit::new("13.0").wheels(&later);
    doctor(&scratch, &later).lacks("missing-library");
}

#[test]
fn cudnn_frontend_is_upgraded_where_two_runtimes_can_be_opened() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("13.0").wheels(&prefix);
    Wheel::torch("2.11.0", Some("13.0"), "sm_90").install(&prefix);
    Wheel::new("nvidia-cudnn-frontend", "1.18.0").install(&prefix);
    let beside = |release: &str| {
        let other = Toolkit::new(release).nvidia(scratch.path(release)).join("lib64");
        Report::of(scratch.shim_in(&prefix, "doctor").arg("--json").env("LD_LIBRARY_PATH", other))
    };
    doctor(&scratch, &prefix).lacks("library-conflict");
    beside("11.8").lacks("library-conflict");
    let finding = beside("12.4").finds("error", "library-conflict").names("libcudart.so.12").names("libcudart.so.13");
    finding.suggests("pip install 'nvidia-cudnn-frontend>=1.25'");

    files::remove(prefix.site_packages().join("nvidia_cudnn_frontend-1.18.0.dist-info"));
    Wheel::new("nvidia-cudnn-frontend", "1.25.0").install(&prefix);
    beside("12.4").lacks("library-conflict");
}
