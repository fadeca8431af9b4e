//! Examines the machine, the prefix and the shell. Each file under `checks` is one family of findings.

pub(crate) mod checks;
pub mod cmake_cache;
mod context;
mod diagnosis;
mod finding;
mod fixes;
pub mod flags;

pub(crate) use context::DoctorContext;
pub(crate) use diagnosis::Diagnosis;
pub(crate) use finding::{Finding, FindingCode, Severity};

use crate::cli::args::PrefixArg;
use crate::cli::failure::Result;
use crate::probe::builds;
use crate::resolve::context::CommandContext;

/// Fails only for a wrong flag or config file. Whatever is wrong with the machine is a finding.
pub(crate) fn diagnose(prefix: &PrefixArg, build: bool) -> Result<Diagnosis> {
    let command = match CommandContext::open(prefix) {
        Ok(command) => command,
        Err(failure) if failure.is_usage() => return Err(failure),
        Err(failure) => return Ok(Diagnosis::only(checks::files::unusable(failure))),
    };
    let doctor = DoctorContext::examine(&command)?;
    let mut findings = checks::all(&doctor);
    let probes = if build { builds::run_all(&doctor, &mut findings) } else { Vec::new() };
    Ok(Diagnosis::new(&doctor, findings, probes))
}
