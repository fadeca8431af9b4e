//! `cuda-shim auto`, which cuda-shim-auto starts inside another program. It says one line at most for each download.
//!
//! Its output is lines of `<keyword> <value>`: `await` for each module whose import needs a set-up that has not been
//! done, `config` for the config file, and `run-path` for the folders in which a built wheel finds NVIDIA's.

use std::process::ExitCode;
use std::rc::Rc;

use cuda_shim_detect::locate::wheel_library_folder;
use cuda_shim_detect::machine::Loader;
use cuda_shim_detect::machine::distributions;
use cuda_shim_detect::packages::CudaPackage;
use cuda_shim_detect::{Prefix, Toolkit};
use cuda_shim_render::arch::ArchSpec;
use itertools::Itertools;

use super::args::{AutoArgs, FixArgs, PrefixArg};
use crate::fix::FixPlan;
use crate::probe::gpus::DriverLibraries;
use crate::remedy::{Task, TaskKind};
use crate::resolve::context::CommandContext;
use crate::ui::failure::Result;
use crate::ui::report;

/// How many folders deep in its package an extension module may be.
const MAX_DEPTH: usize = 4;

pub fn auto(args: &AutoArgs) -> ExitCode {
    set_up(args).map(|()| ExitCode::SUCCESS).unwrap_or_else(|failure| {
        report::signed(&format!(
            "CUDA is not set up in {}: {}; `cuda-shim fix` tries again",
            args.prefix, failure.message
        ));
        ExitCode::FAILURE
    })
}

fn set_up(args: &AutoArgs) -> Result<()> {
    let context = super::open(&PrefixArg { prefix: Some(args.prefix.clone()) })?;
    let prefix = context.needed_prefix("fix")?.clone();
    if let Some(config) = &context.config {
        answer("config", config.path.as_str())?;
    }
    if !states_release(&context, &prefix) {
        return Ok(());
    }
    // No import is known of a package that has only Python code, so its name stands in.
    let names = |package: &Rc<CudaPackage>| [package.imports(), &[package.name.replace('-', "_")]].concat();
    let modules: Vec<String> = context.packages.using_cuda().iter().flat_map(names).unique().collect();
    if args.import.as_ref().is_some_and(|name| !modules.contains(name)) {
        return modules.iter().try_for_each(|name| answer("await", name));
    }

    let mut fix = FixArgs { yes: true, ..FixArgs::default() };
    if args.temporary && lacks_architecture(&context, &prefix) {
        fix.install.presentation.arch = Some(ArchSpec::AllMajor);
    }
    let is_allowed = |task: &Task| match task.kind {
        TaskKind::Repair { .. } => false,
        TaskKind::InstallDriver => !args.temporary,
        TaskKind::InstallCompiler | TaskKind::InstallWheels { .. } => true,
    };
    let announce = |plan: &FixPlan| {
        report::signed(&format!("fetching {} into {}", plan.tasks.iter().join(", and "), prefix.path));
        Ok(())
    };
    let plan = super::fix::set_up(context, &fix, &is_allowed, &announce)?;
    match plan.resolution {
        Some(Ok(resolution)) if args.temporary => answer("run-path", &run_path(&resolution.toolkit)),
        _ => Ok(()),
    }
}

fn answer(keyword: &str, value: &str) -> Result<()> {
    Ok(report::bytes(format!("{keyword} {value}\n").as_bytes())?)
}

/// Nothing is downloaded on a guess.
fn states_release(context: &CommandContext, prefix: &Prefix) -> bool {
    let has_toolkit_wheel =
        || distributions::installed(prefix).iter().any(|wheel| wheel.name.starts_with("nvidia-cuda-"));
    let configured = context.config.as_ref().is_some_and(|config| config.choices.cuda.is_some());
    configured || prefix.torch_cuda().is_some() || context.packages.newest_major().is_some() || has_toolkit_wheel()
}

/// PyTorch's build fails where it has neither a GPU to ask nor a list.
fn lacks_architecture(context: &CommandContext, prefix: &Prefix) -> bool {
    let host = &context.host;
    let is_stated = host.variable("TORCH_CUDA_ARCH_LIST").is_some()
        || context.config.as_ref().is_some_and(|it| it.choices.arch.is_some());
    let has_gpu = || {
        DriverLibraries::find(host, &Loader::new(host, host.platform()))
            .ask(host, false)
            .is_ok_and(|driver| !driver.gpus.is_empty())
    };
    prefix.torch_cuda().is_some() && !is_stated && !has_gpu()
}

/// The temporary environment will be gone, so a module has to find the wheels that are installed beside it.
fn run_path(toolkit: &Toolkit) -> String {
    let folders = toolkit
        .components
        .iter()
        .filter_map(|component| wheel_library_folder(&component.spec, toolkit.version.major()))
        .unique();
    folders
        .flat_map(|folder| (0..=MAX_DEPTH).map(move |depth| format!("$ORIGIN/{}{folder}", "../".repeat(depth))))
        .join(":")
}
