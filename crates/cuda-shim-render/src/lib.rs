//! Presents a detected toolkit to build tools: `Toolkit` -> [`Rendered`] -> prefix.
//!
//! This crate serves the `cuda-shim` program, and its items follow that program's needs. The stable interfaces are the
//! program's own and `cuda-shim-detect`.
#![doc(hidden)]

pub mod activation;
pub mod apply;
pub mod engine;
mod environment;
mod error;
mod escape;
pub mod manifest;
mod options;
mod output;
pub mod path_rules;
pub mod paths;
pub mod plan;

pub use environment::{NOWHERE, ROOT_VARIABLES};
pub use error::{Error, Result};
pub use options::{Architectures, LibraryPath, Options};
pub use output::{Activated, Inputs, Rendered, render};
