//! CMake packages for the toolkit and for each add-on.

mod addon;
mod target;
mod toolkit;

use cuda_shim_detect::Version;
use minijinja::context;

use super::link_graph::Graph;
use super::{Inputs, forward_slashes as path};
use crate::Result;
use crate::apply::plan::Plan;
use crate::engine::render;
use crate::paths::TOOLCHAIN_FILE;

/// Names and values, in the order that they are set.
type Pairs = Vec<(String, String)>;

pub(super) fn add(plan: &mut Plan, inputs: &Inputs, graph: &Graph) -> Result<()> {
    toolkit::add(plan, inputs, graph)?;
    addon::add(plan, inputs, graph)?;
    // Build folders remember this file, so it exists even where it is not needed.
    plan.add_file(TOOLCHAIN_FILE, render("cmake/toolchain.cmake", context! { root => path(inputs.root()) })?);
    Ok(())
}

fn version_file(version: &Version) -> Result<String> {
    render("cmake/config-version.cmake", context! { version => version.to_string() })
}

/// The root's include folders, as a CMake list.
fn includes(inputs: &Inputs) -> String {
    let include = path(inputs.root().join("include"));
    if inputs.has_cccl_folder() { format!("{include};{include}/cccl") } else { include }
}
