//! Settings for editors, which activate nothing.

use camino::Utf8Path;
use minijinja::context;

use crate::Result;
use crate::activation::Operation;

use crate::paths::{CLANGD_HEADERS, ROOT, TOOLCHAIN_FILE, base_of};
use crate::text::{forward_slashes, render};

/// Every release from CUDA 10 to 13 builds for this one.
const DEFAULT_ARCHITECTURE: &str = "75";

/// A `CMakeUserPresets.json` for the toolkit that `operations` activate.
pub(crate) fn cmake_presets(operations: &[Operation]) -> Result<String> {
    render("editors/presets.json", context! { toolchain_file => in_home(operations, TOOLCHAIN_FILE) })
}

/// A `.clangd` for the toolkit that `operations` activate.
pub(crate) fn clangd(operations: &[Operation]) -> Result<String> {
    let details = context! {
        root => in_home(operations, ROOT),
        fallback_headers => in_home(operations, CLANGD_HEADERS),
        architecture => value(operations, "CUDA_COMPUTE_CAP").unwrap_or(DEFAULT_ARCHITECTURE),
    };
    render("editors/clangd.json", details)
}

/// A path in the folder that holds the generated files.
fn in_home(operations: &[Operation], path: &str) -> Option<String> {
    let root = Utf8Path::new(value(operations, "CUDA_HOME")?);
    Some(forward_slashes(base_of(root, ROOT)?.join(path)))
}

fn value<'a>(operations: &'a [Operation], variable: &str) -> Option<&'a str> {
    operations.iter().find_map(|operation| match operation {
        Operation::Set { name, value } if name == variable => Some(value.as_str()),
        _ => None,
    })
}
