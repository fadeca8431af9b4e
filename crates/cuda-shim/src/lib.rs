//! The code of the `cuda-shim` program. It is a library only for `main` and the fuzzers, and changes freely.

pub mod commands;
pub mod config;
pub mod doctor;
mod fix;
pub mod probe;
mod remedy;
pub mod resolve;
mod ui;
