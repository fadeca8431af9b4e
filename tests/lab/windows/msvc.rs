//! The choice of `cl.exe`, against CUDA 13.0's real `host_config.h`, which accepts 19.20 to 19.49.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim::probe::compiler::{Limits, Verdict, choose_msvc};
use cuda_shim_detect::Host;

use super::installs::wheel_file;
use crate::support::{Scratch, files};

const VS_FIXEDFILEINFO_SIGNATURE: [u8; 4] = 0xfeef_04bd_u32.to_le_bytes();

/// Writes a toolset's `cl.exe` for `cpu`, and returns its folder. It is a real DLL, patched to version 19.`minor`.7.
fn compiler(toolset: &Utf8Path, minor: u8, cpu: &str) -> Utf8PathBuf {
    let mut bytes = fs_err::read(wheel_file(13, "nvidia/cu13/bin/x86_64/cudart64_13.dll")).unwrap();
    let at = bytes.windows(4).rposition(|word| word == VS_FIXEDFILEINFO_SIGNATURE).unwrap() + 8;
    bytes[at..at + 8].copy_from_slice(&[minor, 0, 19, 0, 0, 0, 7, 0]);
    let folder = toolset.join("bin/Hostx64").join(cpu);
    files::write(folder.join("cl.exe"), bytes);
    folder
}

fn verdict(path: &[&Utf8Path], variables: &[(&str, &Utf8Path)]) -> Verdict {
    let host = Host::new(variables.iter().map(|(name, value)| (name.to_string(), value.to_string())), "");
    let path: Vec<_> = path.iter().map(|folder| folder.to_path_buf()).collect();
    choose_msvc(Limits::read(&wheel_file(13, "nvidia/cu13/include/crt/host_config.h")), &path, &host)
}

#[track_caller]
fn replacement(verdict: Verdict) -> String {
    let Verdict::Replace { with, .. } = verdict else { panic!("nothing replaces the default: {verdict:?}") };
    with.to_string()
}

#[test]
fn the_compiler_on_path_is_checked_against_both_bounds() {
    let scratch = Scratch::new();
    assert_eq!(verdict(&[], &[]), Verdict::Missing);
    for (minor, is_accepted) in [(19, false), (20, true), (49, true), (50, false)] {
        let folder = compiler(&scratch.path(minor.to_string()), minor, "x64");
        let complaint = format!("nvcc accepts cl from 19.20 to 19.49, and rejects cl 19.{minor}.7 ({folder}/cl.exe)");
        assert_eq!(verdict(&[&folder], &[]).problem("nvcc"), (!is_accepted).then_some(complaint));
    }
}

#[test]
fn the_newest_accepted_toolset_replaces_one_that_is_too_new_or_absent() {
    let scratch = Scratch::new();
    let (programs, older) = (scratch.path("Program Files"), scratch.path("Program Files (x86)"));
    let toolset = |top: &Utf8Path, edition: &str, minor: u8| {
        compiler(&top.join(format!("Microsoft Visual Studio/{edition}/VC/Tools/MSVC/14.{minor}.1")), minor, "x64")
    };
    let too_new = toolset(&programs, "18/Community", 50);
    toolset(&programs, "2022/Community", 38);
    let best = toolset(&older, "2022/BuildTools", 44);
    let variables = [("ProgramFiles", programs.as_path()), ("ProgramFiles(x86)", &older)];
    for path in [&[too_new.as_path()][..], &[]] {
        assert_eq!(replacement(verdict(path, &variables)), format!("cl 19.44.7 ({best}/cl.exe)"));
    }
}

#[test]
fn a_prompt_for_32_bit_code_gets_its_toolsets_x64_compiler() {
    let scratch = Scratch::new();
    let toolset = scratch.path("toolset");
    let (x86, x64) = (compiler(&toolset, 40, "x86"), compiler(&toolset, 40, "x64"));
    assert_eq!(replacement(verdict(&[&x86], &[("VCToolsInstallDir", &toolset)])), format!("cl 19.40.7 ({x64}/cl.exe)"));
}
