//! Presents a detected toolkit to build tools: [`generate`] makes a [`plan::Plan`] of it, and [`apply`] writes that.
//!
//! This crate serves the `cuda-shim` program, and changes with it.
#![warn(missing_docs)]

pub mod activation;
pub mod apply;
pub mod arch;
mod choices;
mod error;
pub mod generate;
pub mod host_compiler;
mod options;
pub mod path_rules;
pub mod paths;
pub mod plan;
pub mod text;
pub mod watch;

pub use choices::Choices;
pub use error::{Error, Result};
pub use options::{Architectures, LibraryPath, Options};
