//! Examines the machine, the prefix and the shell. Each file under `checks` is one family of findings.

pub(crate) mod after_install;
mod builds;
mod checklist;
pub(crate) mod checks;
pub mod cmake_cache;
mod code;
mod context;
mod diagnosis;
mod finding;
pub mod log;
mod merged;
pub mod meson_info;
mod paths;
mod remedies;
mod short_paths;

use camino::Utf8PathBuf;
pub(crate) use code::{FindingCode, Stage};
pub(crate) use context::DoctorContext;
use cuda_shim_render::Choices;
pub(crate) use diagnosis::Diagnosis;
pub(crate) use finding::{Finding, Severity};
pub(crate) use merged::brief_text;
use paths::Input;

use crate::resolve::context::CommandContext;
use crate::ui::failure::Result;

/// What `doctor` is asked to look at.
pub(crate) struct Scope<'a> {
    pub flags: Choices,
    /// Logs, programs and build folders.
    pub paths: &'a [Utf8PathBuf],
    pub runtime_only: bool,
    /// Whether to build and run the probes.
    pub builds: bool,
}

/// Fails only for a wrong flag or path. Whatever is wrong with the machine is a finding.
pub(crate) fn diagnose(mut context: CommandContext, scope: &Scope, on_progress: fn(&str)) -> Result<Diagnosis> {
    let inputs = scope.paths.iter().map(|path| Input::open(path, &context.host)).collect::<Result<Vec<_>>>()?;
    // A program that is built already needs no compiler and no headers.
    let has_only_programs = !inputs.is_empty() && inputs.iter().all(Input::is_program);
    let runtime_only = scope.runtime_only || (has_only_programs && !scope.builds);
    if !scope.builds {
        context.restrict_to_trusted(&scope.flags)?;
    }
    let mut doctor = DoctorContext::examine(&context, context.effective_request(&scope.flags)?, None, runtime_only);
    if !runtime_only {
        doctor.build_folders = paths::build_folders(&inputs, &context.host);
    }
    let mut findings = checks::all(&doctor);
    findings.extend(context.trust.note().map(|note| Finding::new(FindingCode::NotAsked, Severity::Note, note)));
    findings.retain(|finding| doctor.is_in_scope(finding));
    let examined = paths::examine(&doctor, inputs, &mut findings)?;
    let probes = if scope.builds { builds::run_all(&doctor, &mut findings, on_progress) } else { Vec::new() };
    Ok(Diagnosis::new(&doctor, findings, probes, examined))
}
