//! CMake packages for the toolkit and for each add-on.

mod addon;
mod target;
mod toolchain;
mod toolkit;

use cuda_shim_detect::Version;

use minijinja::context;
use serde::Serialize;

use super::Inputs;
use super::link_graph::Graph;
use crate::Result;
use crate::paths::{LINK_ONLY, TOOLCHAIN_FILE};
use crate::plan::Plan;
use crate::text::{forward_slashes as path, quoted, render};

/// Names and values, in the order that they are set.
type Pairs = Vec<(String, String)>;

pub(super) fn add(plan: &mut Plan, inputs: &Inputs, graph: &Graph) -> Result<()> {
    toolkit::add(plan, inputs, graph)?;
    addon::add(plan, inputs, graph)?;
    toolchain::add(plan, inputs, graph)
}

/// What a package needs to refuse another release's nvcc.
#[derive(Serialize)]
struct Release {
    major: u32,
    minor: u32,
    toolchain_option: String,
}

impl Release {
    fn of(inputs: &Inputs) -> Self {
        let version = &inputs.toolkit.version;
        let toolchain_option = format!("-DCMAKE_TOOLCHAIN_FILE={}", quoted(&path(inputs.home.join(TOOLCHAIN_FILE))));
        Self { major: version.major(), minor: version.minor(), toolchain_option }
    }
}

/// The link option that lets a program link to a library that needs the driver.
fn link_only_option(inputs: &Inputs) -> Option<String> {
    if inputs.toolkit.platform.is_windows() {
        return None;
    }
    Some(target::for_host_linker(&format!("-rpath-link,{}", inputs.home.join(LINK_ONLY))))
}

fn version_file(version: &Version) -> Result<String> {
    render("cmake/config-version.cmake", context! { version => version.to_string() })
}

/// The root's include folders, as a CMake list.
fn includes(inputs: &Inputs) -> String {
    let include = path(inputs.root().join("include"));
    if inputs.has_cccl_folder() { format!("{include};{include}/cccl") } else { include }
}
