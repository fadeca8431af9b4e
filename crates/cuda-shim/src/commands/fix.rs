//! `cuda-shim fix`.

use std::io::{self, IsTerminal, Write};

use cuda_shim_render::path_rules;

use super::args::FixArgs;
use super::install;
use crate::doctor::{Finding, brief_text};
use crate::fix::{FixPlan, Session};
use crate::remedy::Task;
use crate::resolve::context::CommandContext;
use crate::resolve::prefix;
use crate::resolve::request::EffectiveRequest;
use crate::ui::failure::{Failure, Result};
use crate::ui::report;

/// One plan can reveal the need for another: only an installed nvcc says which host compilers it accepts.
const MAX_PLANS: usize = 3;

pub fn fix(args: &FixArgs) -> Result<()> {
    let mut context = open(args)?;
    if args.install.dry_run {
        context.restrict_to_trusted(&args.install.choices())?;
        return dry_run(&FixPlan::new(&context, &request(&context, args)?, args.runtime_only), &context);
    }
    let prefix = context.needed_prefix("fix")?.clone();
    let approve = |plan: &FixPlan| {
        if !args.yes || report::is_verbose() {
            report::data(&plan.text(&prefix))?;
        }
        confirm(args.yes)
    };
    let plan = set_up(context, args, &|_| true, &approve)?;
    report::lines(&brief_text(&plan.remarks));
    fail_if_any(&plan.left_to_user)
}

fn request(context: &CommandContext, args: &FixArgs) -> Result<EffectiveRequest> {
    path_rules::check(&context.needed_prefix("fix")?.path)?;
    let flags = args.install.choices();
    let effective = if args.install.reset {
        context.request_choosing_again(&flags, true)?
    } else {
        context.request_adding(&flags)?
    };
    if effective.request.target.is_some_and(|target| target != context.host.platform()) {
        return Err(Failure::usage("`fix` fetches packages for this machine, and the request is for another --target")
            .with_fix("install the target's packages yourself, then run `cuda-shim install --target`"));
    }
    Ok(effective)
}

/// Carries out the tasks that are `allowed`, once `approve` has seen them, and writes the files. It gives the last plan.
pub fn set_up(
    mut context: CommandContext,
    args: &FixArgs,
    allowed: &dyn Fn(&Task) -> bool,
    approve: &dyn Fn(&FixPlan) -> Result<()>,
) -> Result<FixPlan> {
    let (effective, prefix) = (request(&context, args)?, context.needed_prefix("fix")?.clone());
    let plan_for = |context: &CommandContext| {
        let mut plan = FixPlan::new(context, &effective, args.runtime_only);
        plan.tasks.retain(allowed);
        plan
    };
    let mut session = Session::new(context.host.clone(), prefix.clone());
    let (mut plan, mut taken) = (plan_for(&context), Vec::new());
    loop {
        fail_if_any(&plan.obstacles)?;
        if plan.tasks.is_empty() {
            break;
        }
        if taken.len() == MAX_PLANS || taken.contains(&plan.tasks) {
            let message = format!("the packages did not help, and were taken out again: {}", plan.first_reason());
            return Err(Failure::machine(message).with_fix("`cuda-shim doctor` shows the evidence"));
        }
        // Another `fix` may do the work meanwhile. Nothing is locked, and no folder made, until the user has agreed.
        if !(args.yes && session.wait_for_others()?) {
            approve(&plan)?;
            if let Err(failure) = session.carry_out(&plan.tasks) {
                context.avoids_conda_forge = std::mem::take(&mut session.conda_forge_failed);
                if !context.avoids_conda_forge || !plan_for(&context).needs_only_wheels() {
                    return Err(failure);
                }
                report::line("conda-forge does not give these packages, so their wheels are tried.");
            }
            taken.push(plan.tasks);
        }
        context = context.with_prefix(&prefix.path)?;
        plan = plan_for(&context);
    }
    if taken.is_empty() && plan.left_to_user.is_empty() {
        report::line("No package is missing.");
    }
    session.remove(&plan.unused)?;
    write_files(&context, &effective, &plan, args)?;
    session.finish();
    Ok(plan)
}

/// With no environment, the prefix is one for the release in the data folder.
fn open(args: &FixArgs) -> Result<CommandContext> {
    let context = super::open(&args.install.prefix)?;
    if context.prefix.is_some() {
        return Ok(context);
    }
    prefix::refuse_python_project(&context.host, "fix")?;
    let path =
        prefix::for_release(&context.host, context.request_adding(&args.install.choices())?.request.cuda_versions())?;
    context.with_prefix(&path)
}

fn write_files(context: &CommandContext, effective: &EffectiveRequest, plan: &FixPlan, args: &FixArgs) -> Result<()> {
    match &plan.resolution {
        Some(Ok(resolution)) => install::with_toolkit(context, resolution, &args.install, args.runtime_only),
        Some(Err(failure)) => Err(failure.clone()),
        // Running programs needs no toolkit, so there may be none.
        None if install::only_runs_packages(context, effective) => {
            install::without_toolkit(context, effective, &args.install)
        }
        None => Ok(()),
    }
}

fn dry_run(plan: &FixPlan, context: &CommandContext) -> Result<()> {
    fail_if_any(&plan.obstacles)?;
    if !plan.tasks.is_empty() {
        report::data(&plan.text(context.needed_prefix("fix")?))?;
    } else if plan.left_to_user.is_empty() {
        report::line("No package is missing.");
    }
    for folder in &plan.unused {
        report::data(&format!("would remove {folder}\n"))?;
    }
    report::notices(context.trust.skipped_probes());
    report::line("\nThis was a dry run: nothing was changed.");
    fail_if_any(&plan.left_to_user)
}

/// Prints errors that only the user can end, and fails if there are any.
fn fail_if_any(findings: &[Finding]) -> Result<()> {
    let Some(first) = findings.first() else { return Ok(()) };
    findings.iter().for_each(|finding| report::line(&finding.to_string()));
    Err(Failure::machine(format!("`fix` only adds to its own folders, so it leaves this to you: {}", first.message)))
}

fn confirm(yes: bool) -> Result<()> {
    if yes {
        return Ok(());
    }
    if !io::stdin().is_terminal() {
        return Err(Failure::usage("there is no terminal to ask on").with_fix("pass --yes to carry the plan out"));
    }
    io::stderr().write_all(b"Go ahead? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
        Ok(())
    } else {
        Err(Failure::machine("the plan was declined"))
    }
}
