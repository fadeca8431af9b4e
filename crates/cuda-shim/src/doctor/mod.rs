//! Examines the machine, the prefix and the shell. Each file under `checks` is one family of findings.

mod checks;
mod cmake_cache;
mod diagnosis;
mod finding;
mod fixes;
mod flags;
mod patient;
mod probes;

pub use diagnosis::Diagnosis;
use finding::{Code, Finding, Severity};
use patient::Patient;

use crate::cli::PrefixArg;
use crate::failure::Result;
use crate::situation::Situation;

/// Fails only for a wrong flag or config file. Whatever is wrong with the machine is a finding.
pub fn diagnose(prefix: &PrefixArg, build: bool) -> Result<Diagnosis> {
    let situation = match Situation::open(prefix) {
        Ok(situation) => situation,
        Err(failure) if failure.is_usage() => return Err(failure),
        Err(failure) => return Ok(Diagnosis::only(checks::files::unusable(failure))),
    };
    let patient = Patient::examine(&situation)?;
    let mut findings = checks::all(&patient);
    let probes = if build { probes::run_all(&patient, &mut findings) } else { Vec::new() };
    Ok(Diagnosis::new(&patient, findings, probes))
}
