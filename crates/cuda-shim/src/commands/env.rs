//! `cuda-shim env`.

use cuda_shim_detect::Host;
use cuda_shim_render::activation;

use crate::cli::{EnvArgs, Selection};
use crate::failure::Result;
use crate::homes::{self, Refresh};
use crate::report;
use crate::setup::Setup;
use crate::situation::Situation;

pub fn env(args: &EnvArgs) -> Result<()> {
    if args.undo {
        let host = Host::current();
        let home = args.prefix.prefix.as_ref().map(|path| host.absolute(path)).unwrap_or_default();
        return Ok(report::data(&activation::undo_script(args.format, &home, &host)?)?);
    }
    let situation = Situation::open(&args.prefix)?;
    let wanted = situation.wanted(&Selection::default())?;
    let setup = Setup::new(&situation, &wanted)?;
    let home = homes::prepare(&situation, &wanted, &setup, Refresh::Allowed)?;
    report::problems(setup.problems.iter().filter(|_| !wanted.repeats_install));
    Ok(report::data(&activation::script(args.format, &home.path, &home.rendered.operations, &situation.host)?)?)
}
