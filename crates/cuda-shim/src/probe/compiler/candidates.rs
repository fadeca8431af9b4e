//! Where the compilers that could stand in for nvcc's default are installed.

use std::cmp::Reverse;

use camino::{Utf8Path, Utf8PathBuf};

use cuda_shim_render::host_compiler::Family;

use super::Limits;
use cuda_shim_detect::Platform;

/// The C and C++ programs of each candidate, best first: any gcc before any clang, then by folder, then the newest.
pub(super) fn find(search: &[Utf8PathBuf], platform: Platform, limits: &Limits) -> Vec<(Utf8PathBuf, Utf8PathBuf)> {
    let conda = format!("{}-conda-linux-gnu-", platform.cpu);
    let debian = format!("{}-", platform.multiarch());
    let kinds: &[(Family, &[&str])] = if platform == Platform::current() {
        &[(Family::Gcc, &[&conda, "", "cuda-"]), (Family::Clang, &[""])]
    } else {
        &[(Family::Gcc, &[&conda, &debian])]
    };

    let toolsets = search.iter().flat_map(|folder| toolsets(folder));
    let folders: Vec<_> = search.iter().cloned().chain(toolsets).map(|folder| (names_in(&folder), folder)).collect();
    let mut found = Vec::new();
    for &(family, starts) in kinds {
        let (c, cxx) = plain_names(family);
        for (names, folder) in &folders {
            for start in starts {
                let stem = format!("{start}{cxx}");
                let mut endings: Vec<_> = names.iter().filter_map(|name| ending(name.strip_prefix(&stem)?)).collect();
                // A compiler whose name shows that it is too new need not be run.
                endings.retain(|(major, _)| major.zip(limits.newest(family)).is_none_or(|(it, newest)| it <= newest));
                endings.sort_by_key(|&(major, _)| Reverse(major.unwrap_or(u32::MAX)));
                let pair = |(_, end)| (folder.join(format!("{start}{c}{end}")), folder.join(format!("{stem}{end}")));
                found.extend(endings.into_iter().map(pair).filter(|(c, _)| c.is_file()));
            }
        }
    }
    found
}

/// What follows `g++` in a compiler's name, with the major version that it states: nothing, or `-12`.
fn ending(text: &str) -> Option<(Option<u32>, &str)> {
    if text.is_empty() { Some((None, text)) } else { Some((Some(text.strip_prefix('-')?.parse().ok()?), text)) }
}

/// Red Hat's extra compilers, newest first. They lie under `/opt/rh`, off `PATH`, on the system that `folder` is
/// the `/usr/bin` of.
fn toolsets(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let Some(root) = folder.ancestors().nth(2).filter(|_| folder.ends_with("usr/bin")) else { return Vec::new() };
    let collections = root.join("opt/rh");
    let number = |name: &str| name.strip_prefix("gcc-toolset-").or(name.strip_prefix("devtoolset-"))?.parse().ok();
    let mut sets: Vec<(u32, String)> =
        names_in(&collections).into_iter().filter_map(|name| Some((number(&name)?, name))).collect();
    sets.sort();
    sets.into_iter().rev().map(|(_, name)| collections.join(name).join("root/usr/bin")).collect()
}

fn names_in(folder: &Utf8Path) -> Vec<String> {
    folder.read_dir_utf8().into_iter().flatten().flatten().map(|entry| entry.file_name().to_owned()).collect()
}

/// The programs that stand for `gcc` and `g++`.
fn plain_names(family: Family) -> (&'static str, &'static str) {
    match family {
        Family::Gcc => ("gcc", "g++"),
        // Once nvcc has found its `gcc` to be clang, it links with that too, and plain clang leaves C++'s library out.
        Family::Clang => ("clang++", "clang++"),
        Family::Msvc => ("cl", "cl"),
    }
}
