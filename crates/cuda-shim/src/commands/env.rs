//! `cuda-shim env`.

use cuda_shim_detect::{Host, Prefix};
use cuda_shim_render::activation::EnvScript;
use cuda_shim_render::paths::PROGRAM;

use cuda_shim_render::Choices;
use cuda_shim_render::activation::ActivationFile;

use super::args::EnvArgs;
use crate::doctor::{Severity, after_install, brief_text};
use crate::resolve::context::CommandContext;
use crate::resolve::files::this_program;
use crate::resolve::mixing;
use crate::resolve::output_dir::{self, Refresh};
use crate::resolve::request::{EffectiveRequest, typed_path};
use crate::ui::failure::{Failure, Result};
use crate::ui::report;

pub fn env(args: &EnvArgs) -> Result<()> {
    let script = if args.undo { undo(args)? } else { activate(args)? };
    Ok(report::bytes(&script)?)
}

fn activate(args: &EnvArgs) -> Result<Vec<u8>> {
    let context = super::open(&args.prefix)?;
    let effective = context.effective_request(&Choices::default())?;
    let file = activation(&context, &effective, Refresh::Allowed)?;
    let operations = mixing::guarded(&file.operations, file.release_without_nvcc(), &context.host);

    let mut script = EnvScript::new(args.format, &context.host);
    // The binary's copy beside the generated files comes first, since the running binary may be temporary.
    script.programs.push(file.home.join(PROGRAM));
    script.programs.extend(this_program());
    script.release_without_nvcc = file.release_without_nvcc().cloned();
    Ok(script.activate(context.prefix_path(), &operations)?)
}

/// Reads neither a manifest nor a config file, so that a shell can be restored even when those are broken or gone.
fn undo(args: &EnvArgs) -> Result<Vec<u8>> {
    if !args.format.has_undo() {
        return Err(Failure::usage(format!("the {} format has no --undo", args.format))
            .with_fix("name a shell's format, or for a modulefile run `module unload`"));
    }
    let host = Host::current();
    let mut script = EnvScript::new(args.format, &host);
    script.programs.extend(this_program());
    let named = args.prefix.prefix.as_ref().map(|path| typed_path(path, &host)).transpose()?;
    if let (None, Some(latest)) = (&named, script.undo_latest()?) {
        return Ok(latest);
    }
    let path = named.or_else(|| Prefix::active(&host));
    let prefix = path.map(|path| Prefix::open(&path).map_or(path, |prefix| prefix.path));
    script.programs.extend(prefix.as_ref().map(|prefix| prefix.join(PROGRAM)));
    Ok(script.undo(&prefix.unwrap_or_default())?)
}

/// What `env` and `run` put into effect. It warns of what will break a build.
pub fn activation(context: &CommandContext, effective: &EffectiveRequest, refresh: Refresh) -> Result<ActivationFile> {
    let activation = report::with_notices(|notices| output_dir::activation(context, effective, refresh, notices))?;
    if let Some(resolution) = &activation.newly_chosen {
        let mut findings = after_install::of_resolution(resolution, &context.installer(effective));
        findings.retain(|finding| finding.severity != Severity::Note);
        report::lines(&brief_text(&findings));
    }
    report::notices(mixing::other_headers_in_flags(&activation.file.release, &context.host));
    Ok(activation.file)
}
