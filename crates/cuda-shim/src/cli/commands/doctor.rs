//! `cuda-shim doctor`.

use std::process::ExitCode;

use crate::cli::args::DoctorArgs;
use crate::cli::failure::Result;
use crate::cli::report;
use crate::diagnose::diagnose;

pub fn doctor(args: &DoctorArgs) -> Result<ExitCode> {
    let diagnosis = diagnose(&args.prefix, args.build)?;
    if args.json { report::json(&diagnosis) } else { report::data(&diagnosis.text()) }?;
    Ok(if diagnosis.has_errors() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
