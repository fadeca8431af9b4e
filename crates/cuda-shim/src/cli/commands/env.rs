//! `cuda-shim env`.

use cuda_shim_detect::{Host, Prefix};
use cuda_shim_render::activation;

use crate::cli::args::{EnvArgs, Selection};
use crate::cli::failure::{Failure, Result};
use crate::cli::report;
use crate::resolve::context::CommandContext;
use crate::resolve::output_dir::{self, Refresh};
use crate::resolve::resolution::Resolution;

pub fn env(args: &EnvArgs) -> Result<()> {
    Ok(report::data(&if args.undo { undo(args)? } else { activate(args)? })?)
}

fn activate(args: &EnvArgs) -> Result<String> {
    let context = CommandContext::open(&args.prefix)?;
    let effective = context.effective_request(&Selection::default())?;
    let resolution = Resolution::new(&context, &effective)?;
    let rendered = output_dir::prepare(&context, &effective, &resolution, Refresh::Allowed)?;
    report::problems(resolution.problems.iter().filter(|_| !effective.repeats_install));
    Ok(activation::script(args.format, context.prefix_path(), &rendered.operations, &context.host)?)
}

/// Reads neither a manifest nor a config file, so that nothing broken or gone can keep a shell from leaving.
fn undo(args: &EnvArgs) -> Result<String> {
    if !args.format.has_undo() {
        return Err(Failure::usage(format!("the {} format has no --undo", args.format))
            .with_fix("name a shell's format, or for a modulefile run `module unload`"));
    }
    let host = Host::current();
    let named = args.prefix.prefix.as_ref().map(|path| host.absolute(path));
    if let (None, Some(script)) = (&named, activation::undo_latest_script(args.format, &host)?) {
        return Ok(script);
    }
    let path = named.or_else(|| Prefix::active(&host));
    let prefix = path.map(|path| Prefix::open(&path).map_or(path, |prefix| prefix.path));
    Ok(activation::undo_script(args.format, &prefix.unwrap_or_default(), &host)?)
}
