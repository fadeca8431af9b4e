//! The templates of every text that cuda-shim generates. They form a crate so that `cargo package` carries them.

use include_dir::{Dir, include_dir};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR");

/// The template called `name`, which is its path in this crate without `.j2`.
pub fn get(name: &str) -> Option<&'static str> {
    FILES.get_file(format!("{name}.j2"))?.contents_utf8()
}

/// The Python script that installs conda-forge's packages where the machine has no conda.
pub const CREATE_ENVIRONMENT: &str = include_str!("python/create_environment.py");

/// The Python script that writes the Python hook's bytecode.
pub const COMPILE_PYTHON_HOOK: &str = include_str!("python/compile_hook.py");

/// The `.pth` file that starts the Python hook.
pub const PYTHON_HOOK_PTH: &str = include_str!("python/hook.pth");

/// The `.start` file that does so from Python 3.18 on.
pub const PYTHON_HOOK_START: &str = include_str!("python/hook.start");

/// The Python hook's modules, by file name.
pub const PYTHON_HOOK_MODULES: [(&str, &str); 7] = [
    ("__init__.py", include_str!("python/hook/__init__.py")),
    ("binary.py", include_str!("python/hook/binary.py")),
    ("by_name.py", include_str!("python/hook/by_name.py")),
    ("driver.py", include_str!("python/hook/driver.py")),
    ("inherited.py", include_str!("python/hook/inherited.py")),
    ("preload.py", include_str!("python/hook/preload.py")),
    ("search.py", include_str!("python/hook/search.py")),
];
