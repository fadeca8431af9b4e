//! Decides, for every command alike, which toolkit is used and where its files are.

pub(crate) mod architectures;
pub(crate) mod context;
pub(crate) mod files;
pub mod flags;
pub(crate) mod host_compiler;
mod kernel;
pub(crate) mod mixing;
pub(crate) mod output_dir;
pub(crate) mod prefix;
pub(crate) mod python_hook;
pub(crate) mod refresh;
pub(crate) mod request;
pub(crate) mod resolution;

mod watched;
