//! Finds one coherent CUDA toolkit.

pub mod arch;
pub mod compiler;
pub mod driver;
mod host;
mod platform;
mod version;

pub use host::Host;
pub use platform::{Cpu, Os, Platform};
pub use version::{Requirement, Version, VersionError};
