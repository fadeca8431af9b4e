//! Finds one coherent CUDA toolkit.

pub mod compiler;
mod host;
mod platform;
mod version;

pub use host::Host;
pub use platform::{Cpu, Os, Platform};
pub use version::{Requirement, Version, VersionError};
