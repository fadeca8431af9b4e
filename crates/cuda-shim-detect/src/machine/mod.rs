//! The machine as it is before any search for CUDA: its variables, the prefix, folders and the dynamic loader.

pub mod distributions;
pub(crate) mod folder_cache;
pub(crate) mod host;
pub mod interpreter;
mod loader;
pub(crate) mod path_cache;
mod paths;
pub(crate) mod prefix;
pub(crate) mod python;

pub use loader::{FoundBy, Loaded, Loader, is_driver_library, search_folders};
pub use paths::{expand_home, real_path, same_file};
pub use prefix::{COMPILER_DIR, ROOT};

pub use crate::inspect::stub::{is_in_stubs_folder, is_stub_library};
