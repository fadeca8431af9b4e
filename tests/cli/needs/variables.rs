//! What activation and the root do for JAX, TensorFlow and Numba.

use super::Wheel;
use crate::support::made_up::{Toolkit, binaries};
use crate::support::{Prefix, Scratch, files};

const BUILD_INFO: &str = "tensorflow/python/platform/build_info.py";

/// The CUDA 12.9 wheels, with the ptxas and libdevice of their compiler wheel.
fn venv_with_compiler_wheel(scratch: &Scratch) -> Prefix {
    let prefix = scratch.venv("env");
    Toolkit::new("12.9").wheels(&prefix);
    let wheel = prefix.site_packages().join("nvidia/cuda_nvcc");
    files::executable(wheel.join("bin/ptxas"), "#!/bin/sh\n");
    files::write(wheel.join("nvvm/libdevice/libdevice.10.bc"), "BC");
    files::write(wheel.join("nvvm/lib64/libnvvm.so"), binaries::library("libnvvm.so.4", &[]));
    prefix
}

fn tensorflow(prefix: &Prefix, is_cuda_build: &str) {
    Wheel::new("tensorflow", "2.17.0").file(BUILD_INFO).install(prefix);
    files::write(prefix.site_packages().join(BUILD_INFO), format!("OrderedDict([('is_cuda_build', {is_cuda_build})])"));
}

fn activated_value(scratch: &Scratch, prefix: &Prefix, name: &str) -> String {
    scratch.install(prefix).succeeds();
    scratch.activated(prefix, &format!("printf %s \"${{{name}-unset}}\"")).succeeds().stdout
}

#[test]
fn cuda_root_is_left_out_only_where_it_would_give_jax_another_ptxas() {
    let scratch = Scratch::new();
    let prefix = venv_with_compiler_wheel(&scratch);
    Wheel::new("jax-cuda12-plugin", "0.6.0").install(&prefix);
    assert_eq!(activated_value(&scratch, &prefix, "CUDA_ROOT"), prefix.root().as_str());

    Toolkit::new("12.4").system(&scratch.sysroot());
    assert_eq!(activated_value(&scratch, &prefix, "CUDA_ROOT"), "unset");
    assert_eq!(activated_value(&scratch, &prefix, "CUDA_HOME"), prefix.root().as_str());

    let without_wheels = scratch.venv("local");
    Wheel::new("jax-cuda12-plugin", "0.6.0").install(&without_wheels);
    assert_eq!(activated_value(&scratch, &without_wheels, "CUDA_ROOT"), without_wheels.root().as_str());
}

#[test]
fn xla_flags_gets_the_root_in_front_of_the_users_own_and_loses_it_again() {
    let scratch = Scratch::new();
    Toolkit::new("12.4").system(&scratch.sysroot());
    for (name, quote) in [("env", ""), ("an env", "\"")] {
        let prefix = scratch.venv(name);
        tensorflow(&prefix, "True");
        scratch.install(&prefix).succeeds();
        let script = r#"echo "$XLA_FLAGS"; XLA_FLAGS+=" --b"; deactivate; echo "$XLA_FLAGS""#;
        let shown = scratch.activated(&prefix, script).env("XLA_FLAGS", "--a=x:y").succeeds().stdout;
        let root = prefix.root();
        assert_eq!(shown, format!("--xla_gpu_cuda_data_dir={quote}{root}{quote} --a=x:y\n--a=x:y --b\n"));
    }
}

#[test]
fn xla_flags_stays_unset_for_a_cpu_build_a_newer_jax_or_a_compiler_wheel() {
    let scratch = Scratch::new();
    Toolkit::new("12.4").system(&scratch.sysroot());
    let prefix = scratch.venv("without-wheels");
    tensorflow(&prefix, "False");
    Wheel::new("jaxlib", "0.6.0").install(&prefix);
    Wheel::new("jax-cuda12-plugin", "0.6.0").install(&prefix);
    assert_eq!(activated_value(&scratch, &prefix, "XLA_FLAGS"), "unset");

    let prefix = venv_with_compiler_wheel(&scratch);
    tensorflow(&prefix, "True");
    assert_eq!(activated_value(&scratch, &prefix, "XLA_FLAGS"), "unset");
}

#[test]
fn the_root_has_nvvm_under_its_soname() {
    let scratch = Scratch::new();
    let prefix = venv_with_compiler_wheel(&scratch);
    let wheels = prefix.site_packages().join("nvidia/cuda_nvcc/nvvm/lib64");
    // With the name there, the root links to the whole folder, which has to give way to a real one.
    files::link(wheels.join("libnvvm.so.4"), "libnvvm.so");
    scratch.install(&prefix).succeeds();
    files::remove(wheels.join("libnvvm.so.4"));
    scratch.install(&prefix).succeeds();
    for name in ["libnvvm.so", "libnvvm.so.4"] {
        assert_eq!(files::real(prefix.root().join("nvvm/lib64").join(name)), wheels.join("libnvvm.so"));
    }
    assert_eq!(files::children(&wheels).len(), 1);
}
