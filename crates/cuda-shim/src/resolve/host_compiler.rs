//! Chooses the compiler that nvcc uses, on either system, and words what to install where there is none.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::machine::same_file;
use cuda_shim_detect::probe::compiler::{self, CompilerCache, HostCompiler, Verdict};
use cuda_shim_detect::remedy::Advisor;
use cuda_shim_detect::{Host, Platform, Toolkit};
use cuda_shim_render::apply::manifest::Outcome;

/// What nvcc makes of the compilers in `search`, on this system. `limits` is its `host_config.h`.
pub fn verdict(
    host: &Host,
    limits: &Utf8Path,
    search: &[Utf8PathBuf],
    platform: Platform,
    cache: &mut CompilerCache,
) -> Verdict {
    if host.platform().is_windows() {
        compiler::choose_msvc(limits, search, host)
    } else {
        compiler::choose(limits, search, platform, cache)
    }
}

/// Chooses among the prefix's compilers and those on `path`, and records what a refresh needs to choose the same.
pub fn choose(
    host: &Host,
    toolkit: &Toolkit,
    prefix: Option<&Utf8Path>,
    path: &[Utf8PathBuf],
    result: &mut Outcome,
) -> Verdict {
    let own = prefix.map(|prefix| prefix.join("bin"));
    let others = path.iter().filter(|folder| own.as_ref().is_none_or(|own| !same_file(own, folder)));
    let search: Vec<Utf8PathBuf> = own.iter().chain(others.clone()).cloned().collect();
    let limits = toolkit.nvcc.as_ref().and_then(|_| toolkit.header("crt/host_config.h")).unwrap_or_default();
    let verdict = verdict(host, &limits, &search, toolkit.platform, &mut result.compilers);

    // The rest of PATH is left out, so that an install from another shell changes nothing.
    let program = if host.platform().is_windows() { "cl.exe" } else { "gcc" };
    let default = others.clone().find(|folder| folder.join(program).is_file());
    let chosen = replacement(&verdict).and_then(|with| with.cxx.parent());
    result.compiler_folders =
        others.filter(|folder| Some(*folder) == default || Some(folder.as_path()) == chosen).cloned().collect();
    result.compiler_folders.dedup();
    verdict
}

/// The compiler that nvcc is given in place of its default, if it needs one.
pub fn replacement(verdict: &Verdict) -> Option<&HostCompiler> {
    if let Verdict::Replace { with, .. } = verdict { Some(with) } else { None }
}

/// The command that installs a host compiler that nvcc accepts, if one is lacking.
pub fn fix(verdict: &Verdict, platform: Platform, advisor: &Advisor) -> Option<String> {
    if platform.is_windows() {
        let toolset =
            if matches!(verdict, Verdict::Missing) { "C++ build tools" } else { "MSVC toolset of that range" };
        return verdict.problem().map(|_| format!("add the x64 {toolset} in the Visual Studio Installer"));
    }
    Some(advisor.install_other(&verdict.packages(platform)?))
}
