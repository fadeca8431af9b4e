//! All in this crate that starts a process or loads a library. `detect` uses none of it.

pub mod child;
pub mod compiler;
pub mod driver;
pub mod nvcc;
