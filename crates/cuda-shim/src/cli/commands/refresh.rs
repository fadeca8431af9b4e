//! `cuda-shim refresh`, for hooks that set the variables themselves. It prints nothing, or one line.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use cuda_shim_detect::Host;
use cuda_shim_detect::machine::real_path;

use crate::cli::args::PrefixArg;
use crate::cli::failure::{Failure, Result};
use crate::cli::report;
use crate::resolve::context::CommandContext;
use crate::resolve::refresh;

pub fn refresh(prefix: &PrefixArg) -> ExitCode {
    let host = Host::current();
    match path(prefix, &host).and_then(|path| refresh::activation(&path, &host)) {
        Ok(_) => ExitCode::SUCCESS,
        Err(failure) => {
            report_not_set_up(prefix.prefix.as_ref().map_or("this environment", |path| path.as_str()), failure);
            ExitCode::FAILURE
        }
    }
}

fn path(prefix: &PrefixArg, host: &Host) -> Result<Utf8PathBuf> {
    match &prefix.prefix {
        Some(path) => Ok(real_path(&host.absolute(path))?),
        None => Ok(CommandContext::without_config(prefix)?.needed_prefix("refresh")?.path.clone()),
    }
}

/// The one line that an activation prints when it fails.
pub fn report_not_set_up(place: &str, failure: Failure) {
    let fix = failure.fix.unwrap_or("cuda-shim install".into());
    let text = format!("cuda-shim: CUDA is not set up in {place}: {}; fix: {fix}", failure.message);
    report::line(&text.lines().map(str::trim).collect::<Vec<_>>().join(" "));
}
