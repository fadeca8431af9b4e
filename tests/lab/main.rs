//! The tests that need the lab's real CUDA installs, build tools or shells. `tests/run` runs them.

mod activation;
mod arch;
mod auto;
mod builds;
mod circular;
mod compiler;
mod cost;
mod doctor;
mod fix;
mod install;
mod layouts;
mod libraries;
mod packages;
mod properties;
mod python;
mod real;

mod routes;
mod searches;
#[allow(dead_code, unused_imports, reason = "the other test programs use the rest")]
#[path = "../support/mod.rs"]
mod support;
mod windows;
