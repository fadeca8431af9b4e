//! The code of the `cuda-shim` program. It is a library only for `main` and the fuzzers, and has no stable API.
#![doc(hidden)]

pub mod cli;
pub mod diagnose;
mod probe;
mod remedy;
mod resolve;
