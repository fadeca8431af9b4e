//! Installs of one release serve as one.

use crate::support::doctor::Report;
use crate::support::made_up::{self, MULTIARCH, Part, Toolkit, binaries};
use crate::support::root::assert_comes_from;
use crate::support::{Prefix, Scratch, files};

/// The wheels that PyTorch for CUDA 12.8 brings.
fn torch_wheels(scratch: &Scratch) -> Prefix {
    let prefix = scratch.venv("env");
    Toolkit::new("12.8").without(Part::Crt).without(Part::Cccl).wheels(&prefix);
    made_up::torch(&prefix, Some("12.8"));
    prefix
}

fn compiler_alone(release: &str) -> Toolkit {
    Toolkit::new(release).without(Part::Cublas).without(Part::Curand).without(Part::Nvrtc)
}

#[test]
fn a_compiler_from_anywhere_keeps_the_wheels_libraries() {
    for way in ["flag", "PATH", "compiler folder"] {
        let scratch = Scratch::new();
        let prefix = torch_wheels(&scratch);
        let compiler =
            if way == "compiler folder" { scratch.compiler_folder("12.8") } else { scratch.conda_prefix("nvcc") };
        compiler_alone("12.8").conda(&compiler);
        let install = scratch.install(&prefix).args(["--require", "nvcc,cublas"]);
        let install = match way {
            "flag" => install.args(["--cuda", compiler.as_str()]),
            "PATH" => install.on_path(compiler.join("bin")),
            _ => install,
        };
        install.succeeds().omits("warning");
        for file in ["bin/nvcc", "include/crt/host_config.h"] {
            assert_comes_from(&prefix, file, &compiler);
        }
        for file in ["include/cublas_v2.h", "lib64/libcublasLt.so", "lib64/libnvrtc-builtins.so"] {
            assert_comes_from(&prefix, file, prefix.site_packages());
        }
        let listed = scratch.shim_in(&prefix, "list").arg("--json").succeeds().json();
        assert_eq!(listed["toolkit"]["components"]["cublas"]["layout"], "wheels");
        assert_eq!(listed["installs"].as_array().unwrap().iter().filter(|it| it["joined"] == true).count(), 1, "{way}");
    }
}

#[test]
fn the_wheels_runtime_stays_on_the_loader_path_beside_the_compiler_folders() {
    let scratch = Scratch::new();
    let prefix = torch_wheels(&scratch);
    compiler_alone("12.8").conda(&scratch.compiler_folder("12.8"));
    scratch.install(&prefix).succeeds();
    for name in ["libcudart.so", "libcudart.so.12"] {
        assert_comes_from(&prefix, &format!("../runtime/toolkit/{name}"), prefix.site_packages());
    }
}

#[test]
fn pytorchs_minor_is_preferred() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    made_up::torch(&prefix, Some("12.4"));
    let [wanted, _] = ["12.4", "12.9"].map(|release| Toolkit::new(release).system(&scratch.sysroot()));
    scratch.shim_in(&prefix, "list").succeeds().prints("PyTorch is built for CUDA 12.4");
    scratch.install(&prefix).succeeds();
    assert_comes_from(&prefix, "include/cuda.h", wanted);
}

#[test]
fn yielding_to_another_minor_names_what_is_lost() {
    let scratch = Scratch::new();
    let prefix = torch_wheels(&scratch);
    Toolkit::new("12.4").without(Part::Curand).system(&scratch.sysroot());
    scratch.install(&prefix).succeeds().says("cannot use the prefix's cuRAND").says("cuda-shim fix");

    compiler_alone("12.8").conda(&scratch.compiler_folder("12.8"));
    scratch.install(&prefix).succeeds().prints("12.8.99").omits("cannot use");
}

#[test]
fn a_compiler_in_the_prefix_keeps_the_systems_libraries() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    let system = Toolkit::new("13.0").without(Part::Nvcc).system(&scratch.sysroot());
    compiler_alone("13.0").wheels(&prefix);
    scratch.install(&prefix).succeeds();
    assert_comes_from(&prefix, "include/cuda.h", prefix.site_packages());
    assert_comes_from(&prefix, "lib64/libcublas.so", system);
}

#[test]
fn a_linker_script_is_no_damaged_library() {
    let scratch = Scratch::new();
    let toolkit = Toolkit::new("12.4").nvidia(scratch.path("toolkit"));
    files::write(toolkit.join("lib64/libgcc_s.so"), "/* GNU ld script */\nGROUP ( libgcc_s.so.1 -lgcc )\n");
    files::write(toolkit.join("lib64/libgcc_s.so.1"), binaries::library("libgcc_s.so.1", &[]));
    let doctor = || Report::of(scratch.shim(["doctor", "--json", "--cuda", toolkit.as_str()]));
    doctor().lacks("unreadable");
    files::write(toolkit.join("lib64/libgcc_s.so"), "neither a script nor a library");
    doctor().finds("error", "unreadable");
}

#[test]
fn nvidias_packages_of_nvshmem_and_cutensor_are_found_for_the_toolkits_major() {
    let scratch = Scratch::new();
    let usr = scratch.sysroot().join("usr");
    Toolkit::new("12.4").system(&scratch.sysroot());
    files::write(
        usr.join("include/cutensor.h"),
        "#define CUTENSOR_MAJOR 2\n#define CUTENSOR_MINOR 3\n#define CUTENSOR_PATCH 0\n",
    );
    for major in [12, 13] {
        files::write(usr.join(format!("include/nvshmem_{major}/nvshmem.h")), "");
        for (folder, soname) in [("nvshmem", "libnvshmem_host.so.3"), ("libcutensor", "libcutensor.so.2")] {
            files::write(
                usr.join(format!("lib/{MULTIARCH}/{folder}/{major}/{soname}")),
                binaries::library(soname, &[]),
            );
        }
    }
    let listed = scratch.shim(["list", "--json", "--require", "nvshmem,cutensor"]).succeeds().json();
    for name in ["nvshmem_host", "cutensor"] {
        assert!(listed["toolkit"]["libraries"][name].as_str().unwrap().contains("/12/"), "{listed:#}");
    }
}
