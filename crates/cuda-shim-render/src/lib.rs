//! Presents a detected toolkit to build tools: `Toolkit` -> [`Rendered`] -> prefix.
//!
//! This crate serves the `cuda-shim` program, and its items follow that program's needs. The stable interfaces are the
//! program's own and `cuda-shim-detect`.
#![doc(hidden)]

pub mod activation;
pub mod apply;
mod compat;
pub mod engine;
mod error;
mod escape;
pub mod generate;
mod options;
pub mod path_rules;
pub mod paths;
pub mod watch;

pub use compat::root::*;
pub use error::{Error, Result};
pub use generate::Rendered;
pub use generate::environment::{MISSING_NVCC_DIR, ROOT_VARIABLES, nvcc_guard};
pub use options::{Architectures, LibraryPath, Options};
