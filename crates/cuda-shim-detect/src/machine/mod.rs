//! The machine as it is before any search for CUDA: its variables, the prefix, folders and the dynamic loader.

mod active;
pub mod distributions;
pub(crate) mod folder_cache;
pub(crate) mod host;
pub mod interpreter;
mod load_map;
mod loader;
pub(crate) mod path_cache;
mod paths;
pub(crate) mod prefix;
pub(crate) mod python;
mod stub;

pub use active::{active_output_dir, served_prefix};
pub use load_map::{LoadMap, LoadedFile, Needed};
pub use loader::{FoundBy, Loaded, Loader, is_driver_library};
pub use paths::{expand_home, real_path, same_file};
pub use stub::is_stub_library;
