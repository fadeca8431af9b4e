//! The tests that need the lab's real CUDA installs, build tools or shells. `tests/run` runs them.

mod activation;
mod packages;
#[path = "../support/mod.rs"]
mod support;
