//! Starts other programs, each with a time limit.

pub mod builds;
pub mod gpus;
