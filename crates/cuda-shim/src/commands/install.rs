//! `cuda-shim install`.

use cuda_shim_detect::Prefix;
use cuda_shim_render::apply::manifest::Record;
use cuda_shim_render::apply::{Action, Changes, Installation, Lock};
use cuda_shim_render::generate::PythonInputs;
use cuda_shim_render::paths::{MANIFEST, ROOT};
use cuda_shim_render::plan::Plan;
use cuda_shim_render::text::quoted;
use cuda_shim_render::{Choices, activation, path_rules};

use super::args::InstallArgs;
use crate::doctor::{Stage, after_install, brief_text};
use crate::probe::compat;
use crate::remedy::activation_command;
use crate::resolve::context::CommandContext;
use crate::resolve::files::hooks_only;
use crate::resolve::python_hook::{preloads, write_bytecode};
use crate::resolve::request::EffectiveRequest;
use crate::resolve::resolution::Resolution;
use crate::ui::failure::{Failure, Result};
use crate::ui::{Notice, components_table, report, summary};

pub fn install(args: &InstallArgs) -> Result<()> {
    let (mut context, flags) = (super::open(&args.prefix)?, args.choices());
    path_rules::check(&context.needed_prefix("install")?.path)?;
    if args.dry_run {
        context.restrict_to_trusted(&flags)?;
    }
    let effective = if args.reset || flags == Choices::default() {
        context.request_choosing_again(&flags, args.reset)?
    } else {
        context.request_adding(&flags)?
    };
    fail_without_required_compat(&context, &effective)?;
    match Resolution::new(&context, &effective) {
        Ok(resolution) => with_toolkit(&context, &resolution, args, false),
        Err(failure) if only_runs_packages(&context, &effective) => {
            report::message("warning", &format!("builds will not work: {}", failure.message), failure.fix.as_deref());
            without_toolkit(&context, &effective, args)
        }
        Err(failure) => Err(failure),
    }
}

/// Writes the files for a toolkit, and reports it.
pub fn with_toolkit(
    context: &CommandContext,
    resolution: &Resolution,
    args: &InstallArgs,
    runtime_only: bool,
) -> Result<()> {
    let prefix = context.needed_prefix("install")?;
    let rendered = resolution.for_prefix(context, prefix)?;
    let changes = write(prefix, &rendered.plan, &resolution.record, args)?;

    report::data(&if report::is_verbose() { components_table } else { summary }(&resolution.toolkit))?;
    let mut findings = after_install::findings(context, prefix, resolution, &rendered.operations);
    findings.retain(|finding| !runtime_only || finding.code.stage() == Stage::Run);
    report::lines(&brief_text(&findings));
    report::notices(
        context.trust.skipped_probes().into_iter().chain(resolution.arch_notes.iter().cloned().map(Notice::Note)),
    );
    report_changes(prefix, &changes, args)?;
    if !args.dry_run && !runtime_only {
        report::line(&next_steps(context, prefix, resolution, &changes));
    }
    Ok(())
}

/// Installs only the hooks, for a prefix whose packages have CUDA libraries to load and no toolkit to build with.
pub fn without_toolkit(context: &CommandContext, effective: &EffectiveRequest, args: &InstallArgs) -> Result<()> {
    let prefix = context.needed_prefix("install")?;
    let (request, options) = (effective.request.clone(), effective.options.clone());
    let mut record = Record { request, options, sources: Some(effective.sources.clone()), ..Record::default() };
    record.request.remembered.clear();
    // A refresh chooses the host compiler from these, once a toolkit has arrived.
    record.result.compiler_folders = context.host.folders("PATH");
    let plan = hooks_only(context, prefix, &record)?;
    report_changes(prefix, &write(prefix, &plan, &record, args)?, args)
}

/// Whether no toolkit was asked for, and the Python hook has libraries to load without one.
pub fn only_runs_packages(context: &CommandContext, effective: &EffectiveRequest) -> bool {
    let asks_for_toolkit = effective.names_components() || effective.options.arch.is_some();
    !asks_for_toolkit && !effective.options.no_python_hook && !preloads(context.needs_without_toolkit()).is_empty()
}

fn write(prefix: &Prefix, plan: &Plan, record: &Record, args: &InstallArgs) -> Result<Changes> {
    let lock = if args.dry_run { None } else { Some(Lock::wait(&prefix.path)?) };
    let installation = Installation::read(&prefix.path)?;
    let changes = installation.changes(plan, record, args.force)?;
    if let Some(lock) = lock {
        installation.install(plan, &changes, &lock)?;
        write_bytecode(prefix, &changes);
    }
    Ok(changes)
}

fn report_changes(prefix: &Prefix, changes: &Changes, args: &InstallArgs) -> Result<()> {
    changes.kept.iter().for_each(|kept| report::kept(&prefix.path, kept, true));
    if args.dry_run {
        report::data(&dry_run_text(prefix, changes))?;
        report::line("\nThis was a dry run: nothing was written.");
    } else {
        let outcome = if changes.is_empty() { "Nothing to change in" } else { "Installed into" };
        report::line(&format!("{outcome} {}.", prefix.path));
    }
    Ok(())
}

fn dry_run_text(prefix: &Prefix, changes: &Changes) -> String {
    let verb = |action: Action| match action {
        Action::Create | Action::MakeFolder => "create",
        Action::Replace | Action::RemoveBlock | Action::Stamp => "update",
        Action::Remove | Action::RemoveFolder => "remove",
        Action::Save => "move aside",
        Action::Restore => "put back",
    };
    let mut text = String::new();
    for (path, action) in &changes.steps {
        text += &format!("would {} {}\n", verb(*action), prefix.path.join(path));
    }
    if !changes.is_empty() {
        text += &format!("would update {}\n", prefix.path.join(MANIFEST));
    }
    text
}

fn next_steps(context: &CommandContext, prefix: &Prefix, resolution: &Resolution, changes: &Changes) -> String {
    let path = quoted(prefix.path.as_str());
    let activate = activation_command(&context.host, prefix);
    let mut steps = if changes.files_are_current() && activation::is_active(&prefix.path, &context.host) {
        "It is active in this shell, so build as usual.".to_owned()
    } else {
        format!("To build, activate it: {activate}")
    };
    if resolution.toolkit.nvcc.is_none() {
        let root = quoted(prefix.path.join(ROOT).as_str());
        steps += &format!("\nWithout activation, pass CMake -DCMAKE_PREFIX_PATH={path} -DCUDAToolkit_ROOT={root}");
    }
    if !resolution.record.options.no_python_hook && PythonInputs::of(prefix).is_some() {
        steps += "\nIts Python needs no activation.";
    }
    steps
}

pub fn fail_without_required_compat(context: &CommandContext, effective: &EffectiveRequest) -> Result<()> {
    if effective.requires_compat() && compat::folder_in(context.prefix_path()).is_none() {
        let failure = Failure::machine("the compatibility driver is required, and the prefix has none");
        return Err(failure.with_fix(context.installer(effective).fix_command().to_string()));
    }
    Ok(())
}
