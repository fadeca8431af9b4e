//! The names that version 0.1.0 made public and that have since moved or changed. They keep its users compiling.

#![allow(deprecated)]

/// What the crate's root had.
pub mod root {
    #[deprecated = "renamed to `MISSING_NVCC_DIR`"]
    pub const NOWHERE: &str = crate::MISSING_NVCC_DIR;

    #[deprecated = "moved to `apply`"]
    pub use crate::apply::{manifest, plan};
}
