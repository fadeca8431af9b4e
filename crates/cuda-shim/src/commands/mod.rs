//! One file per command.

mod arch;
mod args;
mod ask_driver;
mod auto;
mod doctor;
mod env;
mod fix;
mod hook;
mod install;
mod list;
mod python_hook;

mod run;
mod uninstall;

use std::process::ExitCode;

use args::{Cli, Command, PrefixArg};
use clap::{CommandFactory, Parser};

use crate::resolve::context::CommandContext;
use crate::ui::failure::{Failure, Result};
use crate::ui::report::{self, Verbosity};

/// Runs the command that this process's arguments name.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    report::set_verbosity(match cli.command {
        Command::Auto(_) => Verbosity::Quiet,
        _ if cli.verbose => Verbosity::Verbose,
        _ => Verbosity::Normal,
    });
    dispatch(cli.command).unwrap_or_else(Failure::report)
}

/// Opens a typed command's context, and says which config file and prefix it has found.
fn open(prefix: &PrefixArg) -> Result<CommandContext> {
    report::with_notices(|notices| CommandContext::open(prefix.prefix.as_deref(), notices))
}

fn dispatch(command: Command) -> Result<ExitCode> {
    match command {
        Command::Install(args) => install::install(&args)?,
        Command::Uninstall(prefix) => uninstall::uninstall(&prefix)?,
        Command::List(args) => list::list(&args)?,
        Command::Env(args) => env::env(&args)?,
        Command::Run(args) => return run::run(&args),
        Command::Doctor(args) => return doctor::doctor(&args),
        Command::Fix(args) => fix::fix(&args)?,
        Command::Arch(args) => arch::arch(&args)?,
        Command::AskDriver(args) => ask_driver::ask_driver(&args)?,
        Command::CompatDriver { prefix } => ask_driver::compat_driver(&prefix)?,
        Command::Auto(args) => return Ok(auto::auto(&args)),
        Command::Hook(args) => hook::hook(&args)?,
        Command::PythonHook { prefix } => python_hook::python_hook(&prefix)?,

        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cuda-shim", &mut script);
            // clap_complete's bash script spells the hyphen in our name in two ways, and then matches no subcommand.
            report::data(&String::from_utf8_lossy(&script).replace("cuda__subcmd__shim", "cuda__shim"))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
