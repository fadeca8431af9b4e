//! The folders of cuda-shim's own that detection has to know.

use camino::Utf8Path;

/// The toolkit root that cuda-shim makes, from its prefix.
pub const ROOT: &str = "lib/cuda-shim/toolkit";
/// The conda environment for what `cuda-shim fix` takes from conda-forge, from the prefix.
pub const COMPILER_DIR: &str = "lib/cuda-shim/compiler";
/// The file in [`COMPILER_DIR`] that lists the packages which were asked for. The folder is whole only once it has it.
pub const COMPILER_PACKAGES: &str = "cuda-shim-packages.txt";
/// The conda environment that holds the compatibility driver, from the prefix.
pub const COMPAT_DIR: &str = "lib/cuda-shim/compat";
/// The wheels that `cuda-shim fix` fetches, from the prefix. Each folder in it is laid out as a `site-packages` is.
pub const WHEELS_DIR: &str = "lib/cuda-shim/wheels";
/// How the name starts of a folder in [`WHEELS_DIR`] that holds a release for builds. Other folders serve no toolkit.
pub const TOOLKIT_WHEELS: &str = "toolkit-";
/// The prefixes that `cuda-shim fix` makes where there is no environment, from the data folder.
pub const RELEASES_DIR: &str = "releases";
/// The file in a folder of `cuda-shim env` or `run` that names the prefix which the folder serves.
pub const SERVED_PREFIX_FILE: &str = "prefix";

/// The prefix that `cuda-shim fix` fetched `path` into, if it did.
pub fn fetched_into(path: &Utf8Path) -> Option<&Utf8Path> {
    let own = [COMPILER_DIR, WHEELS_DIR];
    path.ancestors().find_map(|folder| base_of(folder, own.iter().find(|own| folder.ends_with(own))?))
}

/// `path` without its ending `relative`, which has `/` between its names.
pub fn base_of<'a>(path: &'a Utf8Path, relative: &str) -> Option<&'a Utf8Path> {
    path.ancestors().nth(relative.split('/').count())
}
