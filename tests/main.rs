//! The binary, driven as a user drives it.

mod arch;
mod bad_input;
mod builds;
mod choosing;
mod compiler;
mod config;
mod doctor;
mod install;
mod layouts;
mod libraries;
mod properties;
mod released;
mod resolve;
mod safety;
mod searches;
mod support;
mod windows;
