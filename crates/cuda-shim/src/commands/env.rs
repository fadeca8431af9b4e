//! `cuda-shim env`.

use cuda_shim_detect::{Host, Prefix};
use cuda_shim_render::activation;

use crate::cli::{EnvArgs, Selection};
use crate::failure::{Failure, Result};
use crate::homes::{self, Refresh};
use crate::report;
use crate::setup::Setup;
use crate::situation::Situation;

pub fn env(args: &EnvArgs) -> Result<()> {
    Ok(report::data(&if args.undo { undo(args)? } else { activate(args)? })?)
}

fn activate(args: &EnvArgs) -> Result<String> {
    let situation = Situation::open(&args.prefix)?;
    let wanted = situation.wanted(&Selection::default())?;
    let setup = Setup::new(&situation, &wanted)?;
    let rendered = homes::prepare(&situation, &wanted, &setup, Refresh::Allowed)?;
    report::problems(setup.problems.iter().filter(|_| !wanted.repeats_install));
    Ok(activation::script(args.format, situation.prefix_path(), &rendered.operations, &situation.host)?)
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
