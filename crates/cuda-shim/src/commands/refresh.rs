//! `cuda-shim refresh`, which hooks run when packages have changed. It prints nothing, or one line.

use std::process::ExitCode;

use crate::cli::{PrefixArg, Selection};
use crate::failure::{Failure, Result};
use crate::homes::{self, Refresh, Standing};
use crate::report;
use crate::setup::Setup;
use crate::situation::Situation;

pub fn refresh(prefix: &PrefixArg) -> ExitCode {
    let Err(failure) = try_refresh(prefix) else { return ExitCode::SUCCESS };
    let place = prefix.prefix.as_ref().map_or("this environment", |path| path.as_str());
    let fix = failure.fix.unwrap_or("cuda-shim install".into());
    let text = format!("cuda-shim: CUDA is not set up in {place}: {}; fix: {fix}", failure.message);
    report::line(&text.lines().map(str::trim).collect::<Vec<_>>().join(" "));
    ExitCode::FAILURE
}

fn try_refresh(prefix: &PrefixArg) -> Result<()> {
    let situation = Situation::without_config(prefix)?;
    let prefix = situation.needed_prefix("refresh")?;
    let wanted = situation.wanted(&Selection::default())?;
    if !wanted.repeats_install {
        return Err(Failure::machine("its install did not finish"));
    }
    match homes::in_prefix(&situation, prefix, &Setup::new(&situation, &wanted)?, Refresh::Allowed)? {
        Standing::Current(_) => Ok(()),
        Standing::Stale(failure) => Err(failure),
    }
}
