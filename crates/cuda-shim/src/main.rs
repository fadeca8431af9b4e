//! The `cuda-shim` program.

mod child;
mod cli;
mod commands;
mod config;
mod doctor;
mod failure;
mod gpus;
mod homes;
mod host_compiler;
mod report;
mod setup;
mod situation;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    commands::dispatch(cli::Cli::parse().command).unwrap_or_else(|failure| failure.report())
}
