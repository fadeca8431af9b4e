//! `cuda-shim doctor`.

use std::process::ExitCode;

use super::args::DoctorArgs;
use crate::doctor::{Diagnosis, Scope, checks, diagnose};
use crate::ui::failure::Result;
use crate::ui::report;

pub fn doctor(args: &DoctorArgs) -> Result<ExitCode> {
    let scope = Scope {
        flags: args.selection.choices(),
        paths: &args.paths,
        runtime_only: args.runtime_only,
        builds: args.build,
    };
    let diagnosis = match super::open(&args.prefix) {
        Ok(context) => diagnose(context, &scope, report::line)?,
        Err(failure) if failure.is_usage() => return Err(failure),
        Err(failure) => Diagnosis::only(checks::files::unusable(failure)),
    };
    if args.json {
        report::json(&diagnosis)?;
    } else {
        report::data(&diagnosis.text(report::is_verbose()))?;
    }
    Ok(if diagnosis.has_errors() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
