//! The one list of operations that feeds the hooks, `env` and `run`.

use camino::Utf8PathBuf;
use cuda_shim_detect::Platform;

use crate::activation::Operation;
use crate::generate::{Inputs, arch_variables, implicit};
use crate::paths::TOOLCHAIN_FILE;

/// The variables by which builds look for a toolkit.
pub const ROOT_VARIABLES: [&str; 6] =
    ["CUDA_HOME", "CUDA_PATH", "CUDAPATH", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT_DIR"];

/// The operations for a toolkit, given the folders for the loader's path.
pub(crate) fn operations(inputs: &Inputs, loader_folders: &[Utf8PathBuf]) -> Vec<Operation> {
    let set = |name: &str, value: &dyn ToString| Operation::Set { name: name.into(), value: value.to_string() };
    let set_if_unset =
        |name: &str, value: &dyn ToString| Operation::SetIfUnset { name: name.into(), value: value.to_string() };
    let prepend = |name: &str, value: &dyn ToString| Operation::Prepend { name: name.into(), value: value.to_string() };
    let (toolkit, root) = (inputs.toolkit, inputs.root());

    let of_addons = toolkit
        .components
        .iter()
        .filter_map(|component| component.spec.addon.as_ref())
        .flat_map(|addon| &addon.variables);
    let mut names: Vec<&str> = ROOT_VARIABLES.into();
    // Rust's cust and its predecessors read only this one, and take it for a root.
    names.push("CUDA_LIBRARY_PATH");
    names.extend(of_addons.map(String::as_str));
    if let Some(packages) = inputs.package_variables {
        names.retain(|name| packages.left_out.iter().all(|left_out| left_out != name));
    }
    // To Windows, `TensorRT_ROOT` is `TENSORRT_ROOT`, whose old value must be saved only once.
    names.dedup_by(|a, b| cfg!(windows) && a.eq_ignore_ascii_case(b));
    let mut operations: Vec<Operation> = names.into_iter().map(|name| set(name, &root)).collect();

    if toolkit.nvcc.is_some() {
        operations.push(set("CUDACXX", &root.join("bin").join(toolkit.platform.program("nvcc"))));
    } else if inputs.options.toolchain_file {
        operations.push(set_if_unset("CMAKE_TOOLCHAIN_FILE", &inputs.home.join(TOOLCHAIN_FILE)));
    }
    let is_cross = toolkit.platform != Platform::current();
    if let Some(compiler) = inputs.host_compiler {
        operations.push(set_if_unset("CUDAHOSTCXX", &compiler.cxx));
        // nvcc asks a compiler for its processor only if `-ccbin` names it. Otherwise the root's script is enough.
        if is_cross {
            operations.push(set_if_unset("NVCC_PREPEND_FLAGS", &format!("-ccbin={}", compiler.cxx)));
        }
        // On Windows nvcc looks for its compiler before it reads its profile.
        if toolkit.platform.is_windows() {
            operations.push(set_if_unset("NVCC_CCBIN", &compiler.cxx));
        }
    }
    let mut nvcc_flags = Vec::from_iter(implicit::nvcc_option(inputs));
    // Meson runs the nvcc on PATH, and hands it conda's LDFLAGS, whose `-Wl,` options it would reject.
    if toolkit.nvcc.is_some() && inputs.conda_compiler.is_some() {
        nvcc_flags.push("-forward-unknown-to-host-compiler".into());
    }
    if !nvcc_flags.is_empty() {
        operations.push(prepend("NVCC_APPEND_FLAGS", &nvcc_flags.join(" ")));
    }
    if let Some(architectures) = inputs.architectures {
        operations.extend(arch_variables::values(architectures).map(|(name, value)| set(name, &value)));
    }

    if inputs.package_variables.is_some_and(|packages| packages.needs_xla_flag) {
        // XLA takes the last of a repeated flag, so the user's wins. `path_rules` keeps quotes out of the root's path.
        let quote = if root.as_str().contains(char::is_whitespace) { "\"" } else { "" };
        operations.push(prepend("XLA_FLAGS", &format!("--xla_gpu_cuda_data_dir={quote}{root}{quote}")));
    }

    let in_root = |path: &str| root.join(path).components().collect::<Utf8PathBuf>();
    // `lib64` itself must stay off LIBRARY_PATH, or CMake would leave it off programs' run paths. Windows has none.
    let to_link = in_root(if toolkit.platform.is_windows() { inputs.library_folder() } else { "lib64/stubs" });
    operations.extend([
        prepend("CMAKE_PREFIX_PATH", &root),
        prepend("PKG_CONFIG_PATH", &in_root(inputs.package_folder()).join("pkgconfig")),
        prepend("CMAKE_LIBRARY_PATH", &to_link),
        prepend("PATH", &root.join("bin")),
    ]);
    // Cross compilers ignore this variable, and pkgconf would still drop the folder's `-L`.
    if !is_cross {
        operations.push(prepend("LIBRARY_PATH", &to_link));
    }
    if inputs.is_native_linux() {
        operations.extend(implicit::variables(inputs).iter().map(|(name, folder)| prepend(name, folder)));
    }
    // Microsoft's linker reads this in place of LIBRARY_PATH.
    if cfg!(windows) {
        operations.push(prepend("LIB", &to_link));
    }
    operations.extend(loader_folders.iter().rev().map(|folder| prepend("LD_LIBRARY_PATH", folder)));
    operations
}
