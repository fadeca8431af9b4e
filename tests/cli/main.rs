//! The quick tier: the binary on made-up installs, driven as a user drives it.
//!
//! These tests need no network and no lab, and see none of the machine's CUDA. See `docs/contributing.md`.

mod arch;
mod bad_input;
mod choosing;
mod compiler;
mod config;
mod doctor;
mod fix;
mod hooks;
mod imports;
mod install;
mod needs;
mod properties;
mod python;

mod resolve;
mod safety;
mod snapshots;
#[allow(dead_code, unused_imports, reason = "the other test programs use the rest")]
#[path = "../support/mod.rs"]
mod support;
