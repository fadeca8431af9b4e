//! Damaged installs and manifests: a message that names the file, and nothing lost.

mod installs;
mod manifest;
mod paths;
