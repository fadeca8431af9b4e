//! Templates, and the escaping that keeps user text as text in each language.

mod engine;
mod escape;

pub use engine::render;
pub use escape::{powershell_string, quoted, sh_word};

use camino::Utf8Path;

/// A path as CMake and pkg-config spell it on every system.
pub(crate) fn forward_slashes(path: impl AsRef<Utf8Path>) -> String {
    path.as_ref().as_str().replace('\\', "/")
}
