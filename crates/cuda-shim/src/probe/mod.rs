//! Asks compilers, nvcc and the driver, each with a time limit.

pub mod child;
pub mod compat;
pub mod compiler;
pub mod driver;
pub mod gpus;
pub mod nvcc;
pub mod trust;
