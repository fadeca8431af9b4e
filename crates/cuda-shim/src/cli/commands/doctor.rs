//! `cuda-shim doctor`.

use std::process::ExitCode;

use clap::Args;
use cuda_shim_detect::detection::DetectOptions;

use crate::cli::args::{PrefixArg, Selection};
use crate::cli::failure::Result;
use crate::cli::report;
use crate::diagnose::{Diagnosis, DoctorContext, Finding, FindingCode, Severity, Stage, checks};
use crate::probe::builds;
use crate::resolve::context::CommandContext;

#[derive(Args)]
pub struct DoctorArgs {
    #[command(flatten)]
    prefix: PrefixArg,
    /// Check only what running programs needs, and nothing that only builds do
    #[arg(long)]
    runtime_only: bool,
    /// Also build and run small programs with nvcc, CMake and pkg-config, and a kernel where there is a GPU
    #[arg(long)]
    build: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: Selection,
}

pub fn doctor(args: &DoctorArgs) -> Result<ExitCode> {
    let diagnosis = diagnose(args)?;
    if args.json { report::json(&diagnosis) } else { report::data(&diagnosis.text()) }?;
    Ok(if diagnosis.has_errors() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Fails only for a wrong flag or config file. Whatever is wrong with the machine is a finding.
fn diagnose(args: &DoctorArgs) -> Result<Diagnosis> {
    let mut context = match CommandContext::open(&args.prefix) {
        Ok(context) => context,
        Err(failure) if failure.is_usage() => return Err(failure),
        Err(failure) => return Ok(Diagnosis::only(checks::files::unusable(failure))),
    };
    if !args.build {
        context.only_look(&args.selection)?;
    }
    let doctor =
        DoctorContext::examine(&context, context.effective_request(&args.selection)?, DetectOptions::default());
    let mut findings = checks::all(&doctor);
    findings.extend(context.trust.note().map(|note| Finding::new(FindingCode::NotAsked, Severity::Note, note)));
    let stages: &[Stage] = if args.runtime_only { &[Stage::Run] } else { &[Stage::Build, Stage::Run] };
    if args.runtime_only {
        findings.retain(|finding| doctor.matters_at_run_time(finding));
    }
    let probes = if args.build { builds::run_all(&doctor, &mut findings) } else { Vec::new() };
    Ok(Diagnosis::new(&doctor, stages, findings, probes))
}
