//! The machine as it is before any search for CUDA: its variables, the prefix, folders and the dynamic loader.

pub(crate) mod folder_cache;
pub(crate) mod host;
mod loader;
pub(crate) mod path_cache;
mod paths;
pub(crate) mod prefix;
pub(crate) mod python;

pub use loader::Loader;
pub use paths::{expand_home, real_path, same_file};
pub use prefix::ROOT;
