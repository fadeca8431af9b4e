//! `cuda-shim uninstall`.

use cuda_shim_render::activation;
use cuda_shim_render::apply::{Changes, Installation, Lock};

use crate::cli::PrefixArg;
use crate::failure::Result;
use crate::report;
use crate::situation::Situation;

pub fn uninstall(prefix: &PrefixArg) -> Result<()> {
    // The config file matters only if it may be what names the prefix.
    let situation = if prefix.prefix.is_some() { Situation::without_config(prefix)? } else { Situation::open(prefix)? };
    let path = &situation.needed_prefix("uninstall")?.path;
    let changes = if path.exists() {
        let lock = Lock::wait(path)?;
        Installation::read(path)?.uninstall(&situation.host, &lock)?
    } else {
        Changes::default()
    };

    changes.kept.iter().for_each(|kept| report::kept(path, kept, false));
    if changes.steps.is_empty() {
        report::line(&format!("Nothing of cuda-shim's is in {path}."));
    } else {
        report::line(&format!("Uninstalled from {path}."));
    }
    if activation::is_active(path, &situation.host) {
        report::line("This shell keeps its variables until you deactivate, or evaluate `cuda-shim env --undo`.");
    }
    Ok(())
}
