//! `cuda-shim hook`, which prints the assignments that a shell evaluates to enter or leave an activation.

use camino::Utf8Path;
use cuda_shim_detect::Host;
use cuda_shim_detect::machine::real_path;
use cuda_shim_render::activation::{self, Activator, Format};

use super::env::print_script;
use super::refresh::report_not_set_up;
use crate::cli::args::{HookAction, HookArgs};
use crate::cli::failure::Result;
use crate::resolve::{mixing, refresh};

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
    Ok(print_script(&script)?)
}

fn enter(shell: Format, activator: Activator, prefix: &Utf8Path, host: &Host) -> Result<Vec<u8>> {
    // The hooks check this too. Those of version 0.1.0 did not.
    if host.variable("CUDA_SHIM_DISABLE") == Some("1") {
        return Ok(Vec::new());
    }
    let prefix = real_path(&host.absolute(prefix))?;
    let file = refresh::activation(&prefix, host)?;
    mixing::warn_of_flags(&file.release, host);
    let operations = mixing::guarded(&file.operations, file.release_without_nvcc(), host);
    Ok(activation::enter(shell, activator, &prefix, &operations, host)?)
}
