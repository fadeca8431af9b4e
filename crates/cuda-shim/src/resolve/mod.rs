//! Decides, for every command alike, which toolkit is used and where its files are.

pub mod context;
pub mod files;
pub mod host_compiler;
mod kernel;
pub mod mixing;
pub mod output_dir;
pub mod prefix;
pub mod preloads;
pub mod refresh;
pub mod request;
pub mod resolution;
pub mod run_roots;
pub mod trust;
mod watched;
