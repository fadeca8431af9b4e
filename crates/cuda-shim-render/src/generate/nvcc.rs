//! The root's nvcc: a link to the real one, beside a profile that names the root's folders.

use camino::Utf8Path;
use cuda_shim_detect::Nvcc;
use minijinja::context;

use super::{Inputs, linker};
use crate::Result;
use crate::paths::ROOT;
use crate::plan::Plan;
use crate::text::render;

/// The path in the root that builds call.
pub(super) const PROGRAM: &str = "bin/nvcc";
/// The path in the root of the assembler.
pub(super) const PTXAS: &str = "bin/ptxas";
/// Where the link goes when [`PROGRAM`] has to be a script.
const WRAPPED: &str = "bin/nvcc.real";
/// The folder of the root whose `gcc` and `g++` nvcc finds first.
const HOST_COMPILER: &str = "host-compiler";

/// The path in the root of the link to the real nvcc. A script wraps it only where a host compiler must be chosen.
pub(super) fn link_path(inputs: &Inputs) -> &'static str {
    if inputs.host_compiler.is_some() || inputs.conda_compiler.is_some() { WRAPPED } else { PROGRAM }
}

/// `target` is the root's `targets/<arch>-linux`.
pub(super) fn add(plan: &mut Plan, inputs: &Inputs, nvcc: &Nvcc, target: &str) -> Result<()> {
    add_profile(plan, inputs, target)?;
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
        add_launcher_at(plan, inputs, nvcc, "bin/nvcc")?;
    }
    Ok(())
}

fn add_profile(plan: &mut Plan, inputs: &Inputs, target: &str) -> Result<()> {
    let linker_path = inputs.is_native_linux().then(|| linker::search_path(inputs).join(":"));
    let details = context! { target, has_cccl_folder => inputs.has_cccl_folder(), linker_path };
    plan.add_file(format!("{ROOT}/bin/nvcc.profile"), render("root/nvcc.profile", details)?);
    Ok(())
}

/// A launcher of the root's nvcc.
pub(super) fn add_launcher_at(plan: &mut Plan, inputs: &Inputs, nvcc: &Nvcc, path: &str) -> Result<()> {
    add_launcher(plan, path.into(), &inputs.root().join(PROGRAM), &identity(inputs, nvcc))
}

/// clang takes the toolkit from the real path of the ptxas on `PATH`, so a link would lead it out of the root.
pub(super) fn add_ptxas(plan: &mut Plan, inputs: &Inputs, ptxas: &Utf8Path) -> Result<()> {
    add_launcher(plan, format!("{ROOT}/{PTXAS}"), ptxas, &format!("the ptxas of CUDA {}", inputs.toolkit.version))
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
