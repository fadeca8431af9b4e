//! Installs of any release in any layout. They have the shape of real ones, and compile nothing.

mod add_on;
pub mod binaries;
mod package;
mod toolkit;

pub use add_on::{AddOn, torch};
pub use toolkit::{Part, Toolkit};

/// The folder under `targets`, and Debian's multiarch name, for the machine that runs the tests.
pub const TARGET: &str = "targets/x86_64-linux";
pub const MULTIARCH: &str = "x86_64-linux-gnu";

/// The first three numbers of a version such as `12.4`.
fn numbers(version: &str) -> [u32; 3] {
    let mut parts = version.split('.').map(|part| part.parse().unwrap());
    [(); 3].map(|()| parts.next().unwrap_or(0))
}
