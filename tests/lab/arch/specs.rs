//! `all` and `all-major` mean what nvcc means by them.

use cuda_shim::probe::nvcc::supported_architectures;
use cuda_shim_render::arch::ArchSpec;

use super::{arch, printed};
use crate::support::{Prefix, Scratch, lab};

/// The numbers that follow `start` in a text's words, sorted.
fn numbers(text: &str, start: &str) -> Vec<u32> {
    let number = |word: &str| word.strip_prefix(start)?.trim_end_matches("-real").parse().ok();
    let mut numbers: Vec<_> = text.split([';', ',', ' ', '\n']).filter_map(number).collect();
    numbers.sort();
    numbers.dedup();
    numbers
}

#[test]
fn all_is_what_a_real_nvcc_lists_whether_or_not_it_is_there() {
    let scratch = Scratch::new();
    let cu13 = Prefix::at(lab::piece("wheels13")).site_packages().join("nvidia/cu13");
    for (release, top) in [("11.8", lab::piece("nvcc118")), ("12.9", lab::piece("conda129")), ("13.0", cu13)] {
        let nvcc = top.join("bin/nvcc");
        let listed = numbers(&printed(scratch.command(&nvcc).arg("--list-gpu-code")), "sm_");
        assert!(listed.len() > 10, "{listed:?}");
        // A release that no table has shows that the answer came from nvcc.
        for (release, nvcc) in [("99.0", Some(nvcc.as_path())), (release, None)] {
            let all =
                ArchSpec::All.resolve_for(&supported_architectures(&release.parse().unwrap(), nvcc), &[]).unwrap();
            assert_eq!(numbers(&all.cmake(), ""), listed, "{release}");
        }
    }
}

#[test]
fn all_major_builds_what_nvcc_builds_for_that_name() {
    let scratch = Scratch::new();
    for piece in ["conda129", "wheels13"] {
        let prefix = Prefix::at(lab::piece(piece));
        let dry_run = ["--", "nvcc", "--dryrun", "-arch=all-major", "-c", "-x", "cu", "/dev/null"];
        let steps = scratch.shim_in(&prefix, "run").args(dry_run).succeeds().stderr;
        assert_eq!(numbers(&printed(arch(&scratch, &prefix, "all-major", "cmake")), ""), numbers(&steps, "sm="));
    }
}
