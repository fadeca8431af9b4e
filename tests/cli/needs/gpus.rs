//! Packages against the GPU and the driver. `tests/lab/packages/managers.rs` runs the commands that are printed here.

use super::{Wheel, doctor};
use crate::support::doctor::Report;
use crate::support::made_up::{MockDriver, Toolkit};
use crate::support::{Prefix, Scratch, files};

/// What the wheels on PyPI have, by `cuobjdump`.
const TORCH_2_6: &str = "sm_50 sm_60 sm_70 sm_75 sm_80 sm_86 sm_90";
const TORCH_2_11: &str = "sm_75 sm_80 sm_86 sm_90 sm_100 sm_120";

fn with_torch(prefix: Prefix, version: &str, cuda: &str, images: &str) -> Prefix {
    Toolkit::new(cuda).wheels(&prefix);
    files::folder(prefix.site_packages().join("pip"));
    Wheel::torch(version, Some(cuda), images).installed_by("pip").install(&prefix);
    prefix
}

fn on_machine(scratch: &Scratch, prefix: &Prefix, driver: u32, gpus: &[u32]) -> Report {
    MockDriver::new(driver, gpus).system(scratch);
    Report::of(scratch.shim_in(prefix, "doctor").args(["--json", "--runtime-only"]))
}

#[test]
fn a_gpu_that_is_too_new_gets_the_nearest_pytorch_with_its_companions() {
    let scratch = Scratch::new();
    let prefix = with_torch(scratch.venv("env"), "2.6.0", "12.4", TORCH_2_6);
    Wheel::new("torchvision", "0.21.0").kernels("torchvision/_C.so", &[TORCH_2_6], &["libc10.so"]).install(&prefix);
    let report = on_machine(&scratch, &prefix, 12080, &[120]);
    assert_eq!(report.codes("error"), ["unsupported-gpu"]);
    let finding = report.finds("error", "unsupported-gpu").names("torch 2.6.0 has no code for").names("12.0");
    let finding = finding.names("machine code for sm_50, sm_60, sm_70, sm_75, sm_80, sm_86, sm_90, and no PTX");
    assert_eq!(finding.fix, format!("{prefix}/bin/python -m pip install torch==2.8.0 torchvision==0.23.0"));

    // `install` keeps each package's scan, and `doctor` then reads no library again.
    scratch.install(&prefix).succeeds();
    files::write(prefix.site_packages().join("torch/lib/libtorch_cuda.so"), "");
    on_machine(&scratch, &prefix, 12080, &[120]).finds("error", "unsupported-gpu");
}

#[test]
fn a_later_gpu_of_a_generation_runs_that_generations_code() {
    let scratch = Scratch::new();
    let prefix = with_torch(scratch.venv("env"), "2.6.0", "12.4", TORCH_2_6);
    assert_eq!(on_machine(&scratch, &prefix, 12080, &[89]).json["findings"], serde_json::json!([]));
}

#[test]
fn a_gpu_that_is_too_old_keeps_the_version_where_a_build_of_it_fits() {
    let scratch = Scratch::new();
    for (version, expected) in [("2.11.0", "torch==2.11.0+cu126"), ("2.16.0", "torch==2.14.1+cu126")] {
        let prefix = with_torch(scratch.venv(version), version, "13.0", TORCH_2_11);
        let finding = on_machine(&scratch, &prefix, 13000, &[61]).finds("error", "unsupported-gpu");
        assert!(finding.fix.contains(expected) && finding.fix.ends_with("/whl/cu126'"), "{}", finding.fix);
    }
}

#[test]
fn a_gpu_that_no_build_has_code_for_is_told_so() {
    let scratch = Scratch::new();
    let prefix = with_torch(scratch.venv("env"), "2.6.0", "12.4", TORCH_2_6);
    on_machine(&scratch, &prefix, 14000, &[150])
        .finds("error", "unsupported-gpu")
        .suggests("a build of torch for sm_150");
}

#[test]
fn a_second_gpu_is_a_warning_whose_fix_suits_both() {
    let scratch = Scratch::new();
    let prefix = with_torch(scratch.venv("env"), "2.6.0", "12.4", TORCH_2_6);
    on_machine(&scratch, &prefix, 12080, &[86, 120]).finds("warning", "unsupported-gpu").suggests("torch==2.8.0");
    on_machine(&scratch, &prefix, 12080, &[61, 120]).finds("warning", "unsupported-gpu").suggests("from source");
}

#[test]
fn a_cpu_build_is_an_error_only_beside_a_gpu_and_gets_a_build_that_the_driver_runs() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Wheel::torch("2.11.0+cpu", None, "").install(&prefix);
    doctor(&scratch, &prefix).lacks("cpu-build");
    for (driver, build) in
        [(13000, "torch==2.11.0+cu130"), (12080, "torch==2.11.0+cu128"), (11080, "torch==2.7.1+cu118")]
    {
        on_machine(&scratch, &prefix, driver, &[86]).finds("error", "cpu-build").suggests(build);
    }

    files::write(prefix.site_packages().join("torch/version.py"), "cuda = None\nhip = '6.4'\n");
    on_machine(&scratch, &prefix, 13000, &[86]).lacks("cpu-build");
}

#[test]
fn condas_pytorch_is_replaced_by_conda_or_pixi_and_a_wheel_in_its_environment_by_pip() {
    let scratch = Scratch::new();
    let fix = |prefix: &Prefix, installer: &str| {
        Wheel::torch("2.6.0", Some("12.4"), TORCH_2_6).installed_by(installer).install(prefix);
        on_machine(&scratch, prefix, 12080, &[120]).finds("error", "unsupported-gpu")
    };
    let conda = scratch.conda_prefix("env");
    let pixi = scratch.conda_prefix("project/.pixi/envs/default");
    files::write(pixi.join("conda-meta/pixi"), "{}");
    for prefix in [&conda, &pixi] {
        files::folder(prefix.join("lib/python3.12/site-packages/pip"));
    }
    fix(&conda, "conda").suggests(&format!("conda install -p {conda} -c conda-forge 'pytorch >=2.8 cuda129*'"));
    fix(&conda, "pip").suggests("-m pip install torch==2.8.0");
    fix(&pixi, "conda").suggests("system-requirements add").suggests("cuda 12 && pixi add").suggests("cuda129*");
    fix(&pixi, "uv-pixi").suggests("--pypi torch==2.8.0");
}

#[test]
fn any_package_is_judged_by_the_library_that_suits_the_gpu_best() {
    let scratch = Scratch::new();
    let prefix = with_torch(scratch.venv("env"), "2.11.0", "13.0", TORCH_2_11);
    let solver = || {
        Wheel::new("solver", "1.0").kernels("solver/ampere.so", &["sm_80"], &[]).kernels(
            "solver.libs/libcublas-0123abcd.so.13",
            &["sm_90"],
            &[],
        )
    };
    solver().install(&prefix);
    on_machine(&scratch, &prefix, 13000, &[90]).finds("error", "unsupported-gpu").names("solver 1.0 has no code");

    solver().kernels("solver/portable.so", &["compute_80:9.2"], &[]).install(&prefix);
    on_machine(&scratch, &prefix, 13000, &[90]).finds("error", "driver-too-old-for-ptx").names("CUDA 13.2");
    assert_eq!(on_machine(&scratch, &prefix, 13020, &[90]).codes("error"), [""; 0]);

    MockDriver::new(13020, &[90]).write(&scratch, &prefix.join("lib/cuda-shim/compat/cuda-compat"));
    assert_eq!(on_machine(&scratch, &prefix, 13000, &[90]).codes("error"), [""; 0]);
}

#[test]
fn a_package_of_a_major_beyond_the_driver_is_named() {
    let scratch = Scratch::new();
    let prefix = with_torch(scratch.venv("env"), "2.6.0", "12.4", TORCH_2_6);
    super::unknown_package(&["libcudart.so.13"]).install(&prefix);
    on_machine(&scratch, &prefix, 12080, &[86])
        .finds("error", "driver-too-old")
        .names("some-solver 1.0 is built for CUDA 13");
    on_machine(&scratch, &prefix, 13000, &[86]).lacks("driver-too-old");
}
