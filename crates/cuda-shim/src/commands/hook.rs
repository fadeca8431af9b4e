//! `cuda-shim hook`, which prints the assignments that a shell evaluates to enter or leave an activation.

use camino::Utf8Path;
use cuda_shim_detect::Host;
use cuda_shim_detect::machine::real_path;
use cuda_shim_render::activation::{self, Activator, Format};
use cuda_shim_render::apply::manifest::Manifest;

use super::args::{HookAction, HookArgs};
use crate::resolve::{mixing, refresh};
use crate::ui::failure::{Failure, Result};
use crate::ui::report;

pub fn hook(args: &HookArgs) -> Result<()> {
    let host = Host::current();
    let script = match &args.action {
        // The environment itself must still activate, so a failure is one line and no assignment.
        HookAction::Enter { activator, prefix } => {
            enter(args.shell, *activator, prefix, &host).unwrap_or_else(|failure| {
                report_not_set_up(prefix.as_str(), failure);
                Vec::new()
            })
        }
        HookAction::Push { key, operations, without_nvcc } => {
            activation::push(args.shell, key, &mixing::guarded(operations, without_nvcc.as_ref(), &host), &host)?
        }
        HookAction::Leave { key } => activation::leave(args.shell, key, &host)?,
    };
    Ok(report::bytes(&script)?)
}

fn enter(shell: Format, activator: Activator, prefix: &Utf8Path, host: &Host) -> Result<Vec<u8>> {
    let prefix = real_path(&host.absolute(prefix))?;
    let file = match report::with_notices(|notices| refresh::activation(&prefix, host, notices)) {
        Err(_) if has_never_had_toolkit(&prefix) => return Ok(Vec::new()),
        file => file?,
    };
    report::notices(mixing::other_headers_in_flags(&file.release, host));
    let operations = mixing::guarded(&file.operations, file.release_without_nvcc(), host);
    Ok(activation::enter(shell, activator, &prefix, &operations, host)?)
}

/// Such a prefix was installed only for the Python hook, so its user misses nothing.
fn has_never_had_toolkit(prefix: &Utf8Path) -> bool {
    Manifest::recorded(prefix).is_ok_and(|record| record.is_some_and(|record| record.result.version.is_none()))
}

/// The one line that an activation prints when it fails.
fn report_not_set_up(place: &str, failure: Failure) {
    let fix = failure.fix.unwrap_or("cuda-shim install".into());
    let text = format!("cuda-shim: CUDA is not set up in {place}: {}; fix: {fix}", failure.message);
    report::line(&text.lines().map(str::trim).collect::<Vec<_>>().join(" "));
}
