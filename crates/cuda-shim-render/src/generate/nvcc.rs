//! The root's nvcc: a link to the real one, beside a profile that names the root's folders.

use camino::Utf8Path;
use cuda_shim_detect::{Nvcc, Platform};
use minijinja::context;

use super::Inputs;
use super::link_graph::Graph;
use super::loader_path::run_path_options;
use crate::Result;
use crate::paths::ROOT;
use crate::plan::Plan;
use crate::text::render;

/// The path in the root that builds call.
pub(super) const PROGRAM: &str = "bin/nvcc";
/// Where the link goes when [`PROGRAM`] has to be a script.
const WRAPPED: &str = "bin/nvcc.real";
/// The options that give a program its run path.
const RUN_PATHS: &str = "bin/nvcc.run-paths";
/// The folder of the root whose `gcc` and `g++` nvcc finds first.
const HOST_COMPILER: &str = "host-compiler";

/// The path in the root of the link to the real nvcc. A script wraps it only where a host compiler must be chosen.
pub(super) fn link_path(inputs: &Inputs) -> &'static str {
    if inputs.host_compiler.is_some() || inputs.conda_compiler.is_some() { WRAPPED } else { PROGRAM }
}

/// `target` is the root's `targets/<arch>-linux`.
pub(super) fn add(plan: &mut Plan, inputs: &Inputs, graph: &Graph, nvcc: &Nvcc, target: &str) -> Result<()> {
    add_profile(plan, inputs, graph, target)?;
    let identity = identity(inputs, nvcc);
    if let Some(compiler) = inputs.host_compiler {
        add_launcher(plan, format!("{ROOT}/{HOST_COMPILER}/gcc"), &compiler.c, &identity)?;
        add_launcher(plan, format!("{ROOT}/{HOST_COMPILER}/g++"), &compiler.cxx, &identity)?;
    }
    if link_path(inputs) == WRAPPED {
        let details = context! {
            identity => &identity,
            program => inputs.root().join(WRAPPED).as_str(),
            host_compiler_folder => inputs.host_compiler.map(|_| inputs.root().join(HOST_COMPILER).into_string()),
            conda_compiler => inputs.conda_compiler.map(Utf8Path::as_str),
        };
        plan.add_script(format!("{ROOT}/{PROGRAM}"), render("root/nvcc.sh", details)?);
    }
    if inputs.prefix.is_some_and(|prefix| !prefix.has_nvcc) {
        add_launcher(plan, "bin/nvcc".into(), &inputs.root().join(PROGRAM), &identity)?;
    }
    Ok(())
}

fn add_profile(plan: &mut Plan, inputs: &Inputs, graph: &Graph, target: &str) -> Result<()> {
    let options = run_path_options(graph.nodes.iter());
    // This machine's folders mean nothing to a program for another.
    let has_run_paths = !options.is_empty() && inputs.toolkit.platform == Platform::current();
    if has_run_paths {
        let library_folder = inputs.root().join(target).join("lib").into_string();
        plan.add_file(
            format!("{ROOT}/{RUN_PATHS}"),
            render("root/run-paths.txt", context! { library_folder, options })?,
        );
    }
    let has_cccl_folder = inputs.has_cccl_folder();
    let details = context! { target, has_cccl_folder, has_run_paths, run_paths_file => RUN_PATHS };
    plan.add_file(format!("{ROOT}/bin/nvcc.profile"), render("root/nvcc.profile", details)?);
    Ok(())
}

fn add_launcher(plan: &mut Plan, path: String, program: &Utf8Path, identity: &str) -> Result<()> {
    plan.add_script(path, render("root/launcher.sh", context! { program => program.as_str(), identity })?);
    Ok(())
}

/// The compilers behind the scripts. It has only names and numbers, so it is safe in a comment.
fn identity(inputs: &Inputs, nvcc: &Nvcc) -> String {
    let version = nvcc.version.as_ref().unwrap_or(&inputs.toolkit.version);
    match inputs.host_compiler {
        Some(compiler) => format!("nvcc {version} with {} {}", compiler.family, compiler.version),
        None => format!("nvcc {version}"),
    }
}
