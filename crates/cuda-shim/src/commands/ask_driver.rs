//! The commands that ask the driver on behalf of another process.

use std::io;

use camino::Utf8Path;
use cuda_shim_detect::Host;
use cuda_shim_detect::machine::Loader;

use crate::probe::gpus::DriverLibraries;
use crate::probe::{compat, driver};

use super::args::AskDriverArgs;
use crate::ui::report;

pub fn ask_driver(args: &AskDriverArgs) -> io::Result<()> {
    let answer = driver::probe(args.nvml.as_deref(), args.cuda.as_deref(), args.initialize);
    report::data(&format!("\n{}\n", serde_json::to_string(&answer)?))
}

/// Prints two lines, each of which may be empty: the folder, and the system's driver library that the answer depends on.
/// It fails if the answer should not be kept.
pub fn compat_driver(prefix: &Utf8Path) -> io::Result<()> {
    let host = Host::current();
    let system = DriverLibraries::find(&host, &Loader::new(&host, host.platform())).cuda.unwrap_or_default();
    let verdict = compat::judge(prefix, &host);
    report::data(&format!("{}\n{system}\n", verdict.clone().unwrap_or_default().unwrap_or_default()))?;
    verdict.map(drop).map_err(io::Error::other)
}
