//! Each format, given to the tool that it is for.

use std::collections::BTreeSet;

use super::{arch, printed};
use crate::support::{Prefix, Scratch, files, lab};

const SPEC: &str = "sm_80, compute_86, 9.0a+PTX, 120f-real";
const IMAGES: [&str; 5] = ["elf,sm=120f", "elf,sm=80", "elf,sm=90a", "ptx,sm=86", "ptx,sm=90a"];
const KERNEL: &str = "__global__ void kernel() {}\n";

/// The images that `nvcc --verbose` packed into the object.
fn images(log: &str) -> Vec<&str> {
    let images = log.split("--image3=kind=").skip(1).map(|rest| rest.split(",file=").next().unwrap());
    Vec::from_iter(images.collect::<BTreeSet<_>>())
}

#[test]
fn nvcc_builds_the_images_that_gencode_names() {
    let scratch = Scratch::new();
    let prefix = Prefix::at(lab::piece("wheels13"));
    files::write(scratch.work().join("kernel.cu"), KERNEL);
    let flags = printed(arch(&scratch, &prefix, SPEC, "gencode"));
    let build = scratch.shim_in(&prefix, "run").args(["--", "nvcc", "--verbose", "-c", "kernel.cu"]);
    assert_eq!(images(&build.args(flags.split(' ')).succeeds().stderr), IMAGES);
}

#[test]
fn cmake_builds_the_images_that_install_recorded() {
    let scratch = Scratch::new();
    let prefix = scratch.clone_of("wheels13", "env");
    scratch.install(&prefix).args(["--arch", SPEC]).succeeds();
    files::write(scratch.work().join("kernel.cu"), KERNEL);
    let project = "cmake_minimum_required(VERSION 3.20)\nproject(p CUDA)\n\
                   add_library(kernel OBJECT kernel.cu)\ntarget_compile_options(kernel PRIVATE --verbose)\n";
    files::write(scratch.work().join("CMakeLists.txt"), project);
    assert_eq!(images(&printed(scratch.activated(&prefix, "cmake -B build && cmake --build build"))), IMAGES);
}

#[test]
fn pytorch_reads_the_torch_format() {
    let scratch = Scratch::new();
    let script = files::write(scratch.path("torch_flags.py"), include_str!("torch_flags.py"));
    let parser = lab::piece("torch-parser").join("cpp_extension.py");
    let codes = |piece: &str, spec: &str| {
        let list = printed(arch(&scratch, &Prefix::at(lab::piece(piece)), spec, "torch"));
        let flags = printed(scratch.command("python3").args([&script, &parser]).env("TORCH_CUDA_ARCH_LIST", list));
        flags.split(' ').map(|flag| flag.split_once(",code=").unwrap().1).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(codes("wheels13", SPEC), "sm_120a sm_121a sm_80 compute_86 sm_86 compute_90a sm_90a");
    assert_eq!(codes("wheels11", "all-major"), "sm_35 sm_50 sm_60 sm_70 sm_80 compute_90 sm_90");
    for (piece, count) in [("wheels11", 17), ("wheels12", 19), ("wheels13", 12)] {
        assert_eq!(codes(piece, "all").split(' ').count(), count, "{piece}");
    }
}

#[test]
fn pytorchs_names_mean_what_its_own_table_says() {
    let scratch = Scratch::new();
    let source = files::read(lab::piece("torch-parser").join("cpp_extension.py"));
    let table = source.split_once("named_arches = ").unwrap().1.split_once("])").unwrap().0;
    let words: Vec<_> = table.split('\'').skip(1).step_by(2).collect();
    assert!(words.len() >= 28, "{table}");
    for pair in words.chunks(2) {
        let piece = if pair[0].starts_with("Blackwell") { "wheels13" } else { "wheels11" };
        assert_eq!(printed(arch(&scratch, &Prefix::at(lab::piece(piece)), pair[0], "torch")), pair[1]);
    }
}
