//! The binary, driven as a user drives it.

mod activation;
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
mod packages;
mod properties;
mod searches;
mod support;
mod windows;
