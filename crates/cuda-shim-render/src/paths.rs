//! Where things are, from the prefix.

pub use cuda_shim_detect::own_folders::{COMPILER_DIR, ROOT, WHEELS_DIR, base_of};

/// The folder that is cuda-shim's alone.
pub const STATE: &str = "lib/cuda-shim";
/// The request, the result and every path owned.
pub const MANIFEST: &str = "lib/cuda-shim/manifest.toml";
/// The paths of a change under way. It is at the top, since even `lib` may be a folder that the change makes.
pub const JOURNAL: &str = ".cuda-shim-journal.toml";
/// The copy of the binary that hooks start.
pub const PROGRAM: &str = if cfg!(windows) { "lib/cuda-shim/cuda-shim.exe" } else { "lib/cuda-shim/cuda-shim" };
/// The operations of activation.
pub const ACTIVATION: &str = "lib/cuda-shim/activation.txt";
/// The paths that the generated files depend on, as they were when those were written.
pub const WATCHED: &str = "lib/cuda-shim/watched.txt";
/// The script that conda-pack puts into a packed environment.
pub const CONDA_UNPACK: &str = "bin/conda-unpack";
/// The find modules and the toolchain file.
pub const CMAKE_MODULES: &str = "lib/cuda-shim/cmake";
/// Headers that clangd reads where the toolkit lacks them.
pub(crate) const CLANGD_HEADERS: &str = "lib/cuda-shim/clangd";
/// The toolchain file.
pub const TOOLCHAIN_FILE: &str = "lib/cuda-shim/cmake/toolchain.cmake";
/// Stubs under the driver's run-time names, which only a linker may ever see.
pub(crate) const LINK_ONLY: &str = "lib/cuda-shim/link-only";
/// What compilers search unasked in an activated shell.
pub(crate) const IMPLICIT: &str = "lib/cuda-shim/implicit";
/// Links to the headers, for `C_INCLUDE_PATH` and `CPLUS_INCLUDE_PATH`.
pub const IMPLICIT_HEADERS: &str = "lib/cuda-shim/implicit/include";
/// Links to the libraries, for `LIBRARY_PATH`. Only under this name does it come before the system's folders.
pub(crate) const IMPLICIT_LIBRARIES: &str = "lib/cuda-shim/implicit/lib";
/// A header that checks the release, for an nvcc that is not the root's.
pub(crate) const NVCC_HEADERS: &str = "lib/cuda-shim/implicit/nvcc";
/// The script that compilers take for their linker, for `COMPILER_PATH`.
pub(crate) const LINKER: &str = "lib/cuda-shim/implicit/linker";
/// Links to the toolkit's libraries, for `LD_LIBRARY_PATH`.
pub(crate) const TOOLKIT_RUNTIME: &str = "lib/cuda-shim/runtime/toolkit";
/// Links to the add-ons' libraries, for `LD_LIBRARY_PATH`.
pub(crate) const ADDON_RUNTIME: &str = "lib/cuda-shim/runtime/addons";
/// The Python hook's package, from a package folder.
pub const PYTHON_HOOK_PACKAGE: &str = "_cuda_shim_hook";
/// Where Python keeps that package's bytecode, from a package folder.
pub(crate) const PYTHON_HOOK_BYTECODE: &str = "_cuda_shim_hook/__pycache__";
/// The hook of cuda-shim's conda package, which installs at the first activation.
pub(crate) const PACKAGE_HOOK: &str = "etc/conda/activate.d/~cuda-shim-setup.sh";
/// Tells that hook that the user has uninstalled.
pub(crate) const UNINSTALLED_MARKER: &str = "etc/cuda-shim/uninstalled";
