//! `cuda-shim doctor`.

use std::process::ExitCode;

use crate::cli::DoctorArgs;
use crate::failure::Result;
use crate::{doctor, report};

pub fn doctor(args: &DoctorArgs) -> Result<ExitCode> {
    let diagnosis = doctor::diagnose(&args.prefix, args.build)?;
    if args.json { report::json(&diagnosis) } else { report::data(&diagnosis.text()) }?;
    Ok(if diagnosis.has_errors() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
