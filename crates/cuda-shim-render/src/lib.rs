//! Presents a detected toolkit to build tools.

pub mod activation;
pub mod engine;
mod error;
mod escape;
pub mod plan;

pub use error::{Error, Result};
