//! The templates of every text that cuda-shim generates. They form a crate so that `cargo package` carries them.

use include_dir::{Dir, include_dir};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR");

/// The template called `name`, which is its path in this crate without `.j2`.
pub fn get(name: &str) -> Option<&'static str> {
    FILES.get_file(format!("{name}.j2"))?.contents_utf8()
}

/// The Python script that installs conda-forge's packages where the machine has no conda.
pub const CREATE_ENVIRONMENT: &str = include_str!("python/create_environment.py");

/// The `.pth` file that starts the Python hook.
pub const PYTHON_HOOK_PTH: &str = include_str!("python/hook.pth");

/// The Python hook's modules, by file name.
pub const PYTHON_HOOK_MODULES: [(&str, &str); 3] = [
    ("__init__.py", include_str!("python/hook/__init__.py")),
    ("binary.py", include_str!("python/hook/binary.py")),
    ("preload.py", include_str!("python/hook/preload.py")),
];
