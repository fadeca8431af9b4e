//! Microsoft's compiler, the only one that nvcc takes on Windows. It is read, never run.

use std::cmp::Reverse;

use camino::{Utf8Path, Utf8PathBuf};

use cuda_shim_render::host_compiler::{Family, HostCompiler};

use super::{Limits, Verdict};
use cuda_shim_detect::Host;
use cuda_shim_detect::formats::pe::Pe;

/// The compiler that runs on x64 and builds for it, from a toolset's folder.
const IN_TOOLSET: &str = "bin/Hostx64/x64/cl.exe";

/// Picks the `cl.exe` that is within `limits`. nvcc's default is the first in `search`.
pub fn choose_msvc(limits: Limits, search: &[Utf8PathBuf], host: &Host) -> Verdict {
    let on_path: Vec<_> = search.iter().map(|folder| folder.join("cl.exe")).filter(|path| path.is_file()).collect();
    let default = match on_path.first().filter(|path| builds_for_x64(path)).map(|path| identify(path)) {
        // A wrapper, such as a compiler cache's, states no version.
        Some(None) => return Verdict::Accepted,
        Some(Some(default)) if limits.accepts(&default) => return Verdict::Accepted,
        rejected => rejected.flatten(),
    };
    let named = host.variable("VCToolsInstallDir").map(|folder| host.absolute(folder).join(IN_TOOLSET));
    let chosen = on_path.into_iter().filter(|path| builds_for_x64(path)).chain(named);
    let others: Vec<_> = chosen.filter_map(|path| identify(&path)).chain(installed(host)).collect();
    match others.iter().find(|other| limits.accepts(other)) {
        Some(with) => Verdict::Replace { rejected: default, with: with.clone() },
        None => default
            .or(others.into_iter().next())
            .map_or(Verdict::Missing, |rejected| Verdict::Rejected { rejected, limits }),
    }
}

/// The compilers in `Microsoft Visual Studio\<release>\<edition>\VC\Tools\MSVC\<toolset>`, newest first.
fn installed(host: &Host) -> Vec<HostCompiler> {
    let inside = |folder: Utf8PathBuf| folder.read_dir_utf8().into_iter().flatten().flatten().map(|it| it.into_path());
    // The Build Tools, and every edition before 2022, are among the 32-bit programs.
    let tops = ["ProgramFiles", "ProgramFiles(x86)"].into_iter().filter_map(|name| host.variable(name));
    let editions = tops.flat_map(|top| inside(host.absolute(top).join("Microsoft Visual Studio"))).flat_map(inside);
    let toolsets = editions.flat_map(|edition| inside(edition.join("VC/Tools/MSVC")));
    let mut compilers: Vec<_> = toolsets.filter_map(|toolset| identify(&toolset.join(IN_TOOLSET))).collect();
    compilers.sort_by_key(|compiler| Reverse(compiler.version.clone()));
    compilers
}

/// Only the folder's name shows the target: `Hostx64\x86` holds a 64-bit program that builds 32-bit code.
fn builds_for_x64(program: &Utf8Path) -> bool {
    let folder = program.parent().and_then(Utf8Path::file_name).unwrap_or_default();
    !["x86", "arm", "arm64"].iter().any(|other| folder.eq_ignore_ascii_case(other))
}

/// The file's version is the compiler's: 19.39 has `_MSC_VER` 1939.
fn identify(program: &Utf8Path) -> Option<HostCompiler> {
    let version = Pe::open(program).ok()?.file_version()?;
    let program: Utf8PathBuf = program.components().collect();
    Some(HostCompiler { c: program.clone(), cxx: program, family: Family::Msvc, version })
}
