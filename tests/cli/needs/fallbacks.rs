//! What is loaded for packages that choose their own libraries. `tests/lab/packages/loading.rs` has real Pythons.

use cuda_shim_detect::Host;
use cuda_shim_detect::packages::InstalledPackages;

use super::Wheel;
use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Prefix, Scratch};

/// The file name of each fallback. None of these packages may get a library whatever the shell has.
fn fallbacks(scratch: &Scratch, prefix: &Prefix) -> Vec<String> {
    let host = Host::new([("CUDA_SHIM_SYSROOT".to_owned(), scratch.sysroot().into_string())], scratch.work());
    let needs = InstalledPackages::of(Some(&cuda_shim_detect::Prefix::open(prefix).unwrap())).needs(&host, None);
    assert!(needs.iter().all(|needs| needs.preloads.is_empty()), "{needs:?}");
    needs.iter().flat_map(|needs| &needs.fallbacks).map(|it| it.path.file_name().unwrap().to_owned()).collect()
}

/// PyTorch's run path leads to NVIDIA's wheels only if they share its `site-packages`.
fn torch_apart_from_its_wheels(scratch: &Scratch) -> Prefix {
    let prefix = scratch.venv("env");
    Toolkit::new("12.4").wheels(&prefix);
    AddOn::cudnn("9.1.7").for_cuda(12).wheel(&prefix);
    let torch = Wheel::new("torch", "2.6.0");
    torch.library("torch/lib/libtorch_cuda.so", &["libcudart.so.12", "libcudnn.so.9"]).install(&prefix);
    prefix
}

#[test]
fn the_systems_copy_stays_unless_it_is_older_than_the_wheels() {
    for (system, takes_wheels_runtime) in [("12.1", true), ("12.4", false), ("12.9", false)] {
        let scratch = Scratch::new();
        let prefix = torch_apart_from_its_wheels(&scratch);
        Toolkit::new(system).debian(&scratch.sysroot());
        let loaded = fallbacks(&scratch, &prefix);
        assert_eq!(loaded.contains(&"libcudart.so.12".to_owned()), takes_wheels_runtime, "{system}: {loaded:?}");
        assert!(loaded.contains(&"libcudnn.so.9".to_owned()), "{system}: {loaded:?}");
    }
}

#[test]
fn the_systems_cudnn_counts_only_beside_a_runtime_of_the_packages_major() {
    for (system, takes_wheels_cudnn) in [("13.0", true), ("12.9", false)] {
        let scratch = Scratch::new();
        let prefix = torch_apart_from_its_wheels(&scratch);
        Toolkit::new(system).debian(&scratch.sysroot());
        AddOn::cudnn("9.20.0").system(&scratch.sysroot());
        assert_eq!(fallbacks(&scratch, &prefix).contains(&"libcudnn.so.9".to_owned()), takes_wheels_cudnn, "{system}");
    }
}

#[test]
fn tensorflow_gets_only_what_its_run_path_misses() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.4").wheels(&prefix);
    // The real one is as long as this.
    let folders: String = (0..1000).map(|index| format!("$ORIGIN/../../_solib_local/_U{index}:")).collect();
    let run_path = ["--enable-new-dtags", &format!("-rpath={folders}$ORIGIN/../nvidia/cuda_runtime/lib")];
    Wheel::new("tensorflow", "2.16.1")
        .file_with("tensorflow/python/platform/build_info.py", "('is_cuda_build', True)")
        .library_linked_with("tensorflow/libtensorflow_framework.so.2", &[], &run_path)
        .install(&prefix);
    assert_eq!(fallbacks(&scratch, &prefix), ["libcublasLt.so.12", "libcublas.so.12"]);
}

#[test]
fn pytorch_gets_nothing_that_another_of_its_libraries_finds() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    Wheel::torch("2.16.0", Some("13.0"), "sm_90")
        .library("torch/lib/libplug_in.so", &["libcudart.so.13"])
        .install(&prefix);
    assert_eq!(fallbacks(&scratch, &prefix), [""; 0]);
}
