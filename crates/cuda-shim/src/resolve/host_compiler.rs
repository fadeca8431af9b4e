//! Chooses the compilers that nvcc and PyTorch's builds use, on either system.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::formats::text;
use cuda_shim_detect::locate::compiler_folder;
use cuda_shim_detect::machine::same_file;
use cuda_shim_detect::own_folders::fetched_into;
use cuda_shim_detect::{Platform, Prefix, Toolkit};
use cuda_shim_render::apply::manifest::Outcome;
use itertools::Itertools;

use super::context::CommandContext;
use crate::probe::compiler::{self, Identifier, Limits, Programs, Verdict};

/// Whether each judge of a host compiler has one that it accepts.
pub struct Verdicts {
    pub nvcc: Verdict,
    /// PyTorch checks `CXX` against a table of its own. Without PyTorch, all is accepted.
    pub torch: Verdict,
}

/// Chooses among the prefix's compilers and those on `path`, and records what a refresh needs to choose the same.
pub fn choose(context: &CommandContext, toolkit: &Toolkit, path: &[Utf8PathBuf], result: &mut Outcome) -> Verdicts {
    let own = context.prefix.as_ref().map(|prefix| prefix.path.join("bin"));
    let others: Vec<Utf8PathBuf> =
        path.iter().filter(|it| own.as_ref().is_none_or(|own| !same_file(own, it))).cloned().collect();
    let earlier = std::mem::take(&mut result.compilers);
    let may_run = |program: &Utf8Path| context.trust.allows(program);
    let mut identifier = Identifier::new(&earlier, &may_run);
    let mut verdicts = Verdicts { nvcc: Verdict::Accepted, torch: Verdict::Accepted };
    if let Some(limits) = nvcc_limits(toolkit) {
        let of_conda = context.prefix.as_ref().and_then(|prefix| compiler::of_conda(&prefix.path, toolkit.platform));
        // Asking it now saves `doctor` a process each time.
        if let Some((_, cxx)) = &of_conda {
            identifier.judge_named(cxx, limits);
        }
        verdicts.nvcc = verdict(context, toolkit, &others, None, limits, &mut identifier);
        if let Some(limits) = context.prefix.as_ref().and_then(|prefix| torch_limits(prefix, toolkit)) {
            verdicts.torch = verdict(context, toolkit, &others, of_conda, limits, &mut identifier);
        }
    }
    result.compilers = identifier.answers;

    // The rest of PATH is left out, so that an install from another shell changes nothing.
    let default_name = if context.host.platform().is_windows() { "cl.exe" } else { "gcc" };
    let default = others.iter().find(|folder| folder.join(default_name).is_file());
    let replacements = [&verdicts.nvcc, &verdicts.torch].map(|verdict| verdict.replacement()?.cxx.parent());
    let is_used = |folder: &&Utf8PathBuf| Some(*folder) == default || replacements.contains(&Some(folder));
    result.compiler_folders = others.iter().filter(is_used).unique().cloned().collect();
    verdicts
}

/// What the toolkit's nvcc accepts. `None` where there is no nvcc to judge, or none that runs here.
pub fn nvcc_limits(toolkit: &Toolkit) -> Option<Limits> {
    if toolkit.nvcc.is_none() || (toolkit.platform.is_windows() && !cfg!(windows)) {
        return None;
    }
    Some(Limits::read(&toolkit.header("crt/host_config.h")?))
}

/// What both nvcc and the prefix's PyTorch accept. PyTorch checks only on Linux.
pub fn torch_limits(prefix: &Prefix, toolkit: &Toolkit) -> Option<Limits> {
    if toolkit.torch.is_none() || toolkit.platform != Platform::current() || cfg!(windows) {
        return None;
    }
    let mut sources = prefix.site_packages.iter().map(|folder| folder.join("torch/utils/cpp_extension.py"));
    Some(nvcc_limits(toolkit)?.within_pytorchs(&sources.find_map(|path| text::read(&path).ok())?, &toolkit.version))
}

/// Whether one of the prefix's compilers, or of those in `path`, is within `limits`. `default` stands for nvcc's own.
pub fn verdict(
    context: &CommandContext,
    toolkit: &Toolkit,
    path: &[Utf8PathBuf],
    default: Option<Programs>,
    limits: Limits,
    identifier: &mut Identifier,
) -> Verdict {
    let prefix = context.prefix.as_ref().map(|prefix| prefix.path.as_path());
    let folders: Vec<Utf8PathBuf> =
        prefix.map(|prefix| prefix.join("bin")).into_iter().chain(path.iter().cloned()).collect();
    if context.host.platform().is_windows() {
        return compiler::choose_msvc(limits, &folders, &context.host);
    }
    // `fix` fetched a compiler because the others do not work, which their version alone may not show.
    let owners = prefix.into_iter().chain(toolkit.nvcc.as_ref().and_then(|nvcc| fetched_into(&nvcc.path)));
    let fetched: Vec<Utf8PathBuf> =
        owners.unique().filter_map(compiler_folder).map(|folder| folder.join("bin")).collect();
    let of_fetched = identifier.choose(None, &fetched, toolkit.platform, limits);
    if of_fetched.replacement().is_some() {
        return of_fetched;
    }
    let is_native = toolkit.platform == Platform::current();
    let default = if is_native { default.or_else(|| compiler::default_in(&folders)) } else { None };
    let verdict = identifier.choose(default, &folders, toolkit.platform, limits);
    // A compiler that was not asked may be the one that works.
    if context.trust.has_refused() && verdict.is_failure() { Verdict::Accepted } else { verdict }
}
