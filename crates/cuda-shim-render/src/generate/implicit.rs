//! The folders in which compilers find CUDA unasked: after a project's own, and before the system's.
//!
//! They are not the root's, because CMake drops its own options for a folder that the compiler searches. A build folder
//! would then work only in an activated shell, and its programs would get no run path.

use camino::Utf8Path;
use cuda_shim_detect::catalog::{self, ComponentSpec};
use minijinja::context;

use super::{Inputs, linker, nvcc, root};
use crate::Result;
use crate::paths::{IMPLICIT, IMPLICIT_HEADERS, IMPLICIT_LIBRARIES, NVCC_HEADERS};
use crate::plan::Plan;
use crate::text::render;

/// OpenCL's headers. Other vendors ship them too, so a project without CUDA must keep the system's.
const GENERIC_HEADERS: &str = "CL";
/// What CUDA 13 keeps in `cccl`.
const CCCL_FOLDERS: [&str; 4] = ["cub", "cuda", "nv", "thrust"];

/// The element to put in front of each list, in the order of doing so.
pub(super) fn variables(inputs: &Inputs) -> Vec<(&'static str, String)> {
    let folders = [
        ("C_INCLUDE_PATH", IMPLICIT_HEADERS),
        ("CPLUS_INCLUDE_PATH", IMPLICIT_HEADERS),
        ("LIBRARY_PATH", IMPLICIT_LIBRARIES),
    ];
    let mut variables = Vec::from(folders.map(|(name, folder)| (name, inputs.home.join(folder).into_string())));
    variables.extend(linker::search_path(inputs).map(|element| ("COMPILER_PATH", element)));
    variables
}

pub(super) fn add(plan: &mut Plan, inputs: &Inputs) -> Result<()> {
    add_headers(plan, inputs)?;
    add_libraries(plan, inputs);
    root::add_old_nvtx(plan, inputs, IMPLICIT_HEADERS, &[IMPLICIT_LIBRARIES.into()])?;
    if has_condas_tools(inputs) {
        add_for_condas_tools(plan, inputs)?;
    }
    if let Some(usr) = inputs.other_toolkit {
        hide_other_headers(plan, inputs, &usr.join("include"))?;
    }
    Ok(())
}

/// conda keeps its own `bin` first on `PATH`, so its nvcc and ptxas are found before the root's.
fn has_condas_tools(inputs: &Inputs) -> bool {
    let is_in_prefix = inputs.toolkit.tools.get(nvcc::PTXAS).is_some_and(|it| *it == inputs.home.join(nvcc::PTXAS));
    is_in_prefix && inputs.is_native_linux() && inputs.prefix.is_some_and(|prefix| prefix.shell_hooks.is_conda)
}

/// The option that has conda's nvcc check the headers that it is given.
pub(super) fn nvcc_option(inputs: &Inputs) -> Option<String> {
    let folder = inputs.home.join(NVCC_HEADERS);
    let quote = if folder.as_str().contains(char::is_whitespace) { "\"" } else { "" };
    has_condas_tools(inputs).then(|| format!("-isystem={quote}{folder}{quote}"))
}

fn add_for_condas_tools(plan: &mut Plan, inputs: &Inputs) -> Result<()> {
    let header = render("implicit/stdc-predef.h", root::release_details(inputs))?;
    plan.add_file(format!("{NVCC_HEADERS}/stdc-predef.h"), header);
    // clang reads the release from this path above the ptxas on `PATH`. Without it, it writes PTX for the newest one.
    let driver_header = inputs.toolkit.headers.get("cuda.h").and_then(|path| path.strip_prefix(inputs.home).ok());
    if let Some(header) = driver_header.filter(|path| path.starts_with("targets")) {
        plan.add_link("include/cuda.h", Utf8Path::new("..").join(header));
    }
    Ok(())
}

fn add_headers(plan: &mut Plan, inputs: &Inputs) -> Result<()> {
    let headers = &inputs.toolkit.headers;
    if headers.contains_key("cuda_runtime.h") {
        let details =
            context! { real_header => "../../toolkit/include/cuda_runtime.h", ..root::release_details(inputs) };
        plan.add_file(format!("{IMPLICIT_HEADERS}/cuda_runtime.h"), render("implicit/cuda_runtime.h", details)?);
    }
    if let Some(cccl) = headers.get("cccl") {
        for name in CCCL_FOLDERS.into_iter().filter(|name| cccl.join(name).is_dir()) {
            inputs.link(plan, format!("{IMPLICIT_HEADERS}/{name}"), &cccl.join(name));
        }
    }
    for (name, path) in headers.iter().filter(|(name, _)| *name != GENERIC_HEADERS) {
        inputs.link(plan, format!("{IMPLICIT_HEADERS}/{name}"), path);
    }
    // This stands in only where cuRAND is not installed.
    plan.add_file(format!("{IMPLICIT_HEADERS}/curand_mtgp32_kernel.h"), render("editors/curand.h", ())?);
    Ok(())
}

fn add_libraries(plan: &mut Plan, inputs: &Inputs) {
    // Fedora's gcc and conda's put `<folder>/../lib64` before the system's folders.
    plan.add_link(format!("{IMPLICIT}/lib64"), "lib");
    for library in inputs.toolkit.libraries.iter().filter(|library| !is_generic(&library.name)) {
        let extension = if library.is_static() { "a" } else { "so" };
        inputs.link(plan, format!("{IMPLICIT_LIBRARIES}/lib{}.{extension}", library.name), &library.path);
    }
}

/// Whether other vendors ship a library of this name too.
pub(super) fn is_generic(name: &str) -> bool {
    let mut libraries = catalog::built_in().iter().flat_map(|spec| &spec.libraries);
    libraries.any(|library| library.generic && library.name == name)
}

/// A header that the toolkit lacks would come from the other release in `folder`.
fn hide_other_headers(plan: &mut Plan, inputs: &Inputs, folder: &Utf8Path) -> Result<()> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    let names: Vec<String> = entries.map(|it| it.file_name().to_owned()).filter(|name| name.ends_with(".h")).collect();
    // The driver's interfaces are the same for every release.
    for spec in catalog::built_in().iter().filter(|spec| spec.addon.is_none() && spec.stub.is_none()) {
        if inputs.toolkit.component(&spec.name).is_some() {
            continue;
        }
        let release = inputs.toolkit.version.release().to_string();
        let text = render("implicit/absent.h", context! { title => &spec.title, name => &spec.name, release })?;
        for name in names.iter().filter(|name| has_header(spec, name)) {
            plan.add_file(format!("{IMPLICIT_HEADERS}/{name}"), text.clone());
        }
    }
    Ok(())
}

fn has_header(spec: &ComponentSpec, name: &str) -> bool {
    spec.header.iter().chain(&spec.headers).any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == pattern,
    })
}
