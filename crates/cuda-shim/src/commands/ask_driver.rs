//! `cuda-shim ask-driver`, the child process that loads the driver.

use std::io;

use crate::probe::driver;

use super::args::AskDriverArgs;
use crate::ui::report;

pub fn ask_driver(args: &AskDriverArgs) -> io::Result<()> {
    let answer = driver::probe(args.nvml.as_deref(), args.cuda.as_deref(), args.initialize);
    report::data(&format!("\n{}\n", serde_json::to_string(&answer)?))
}
