//! `cuda-shim refresh`, which hooks run when packages have changed. It prints nothing, or one line.

use std::process::ExitCode;

use crate::cli::args::{PrefixArg, Selection};
use crate::cli::failure::{Failure, Result};
use crate::cli::report;
use crate::resolve::context::CommandContext;
use crate::resolve::output_dir::{self, Freshness, Refresh};
use crate::resolve::resolution::Resolution;

pub fn refresh(prefix: &PrefixArg) -> ExitCode {
    let Err(failure) = try_refresh(prefix) else { return ExitCode::SUCCESS };
    let place = prefix.prefix.as_ref().map_or("this environment", |path| path.as_str());
    let fix = failure.fix.unwrap_or("cuda-shim install".into());
    let text = format!("cuda-shim: CUDA is not set up in {place}: {}; fix: {fix}", failure.message);
    report::line(&text.lines().map(str::trim).collect::<Vec<_>>().join(" "));
    ExitCode::FAILURE
}

fn try_refresh(prefix: &PrefixArg) -> Result<()> {
    let context = CommandContext::without_config(prefix)?;
    let prefix = context.needed_prefix("refresh")?;
    let effective = context.effective_request(&Selection::default())?;
    if !effective.repeats_install {
        return Err(Failure::machine("its install did not finish"));
    }
    match output_dir::in_prefix(&context, prefix, &Resolution::new(&context, &effective)?, Refresh::Allowed)? {
        Freshness::Current(_) => Ok(()),
        Freshness::Stale(failure) => Err(failure),
    }
}
