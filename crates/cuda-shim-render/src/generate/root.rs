//! The root: a real folder of links, shaped like NVIDIA's own install.

use std::collections::BTreeSet;

use camino::Utf8Path;
use cuda_shim_detect::catalog::{self, StubSpec};
use cuda_shim_detect::formats::elf::Dynamic;
use minijinja::context;

use super::link_graph::driver_libraries;
use super::{Inputs, link_names, nvcc, stub};
use crate::Result;
use crate::paths::{CLANGD_HEADERS, LINK_ONLY, ROOT};
use crate::plan::{Entry, Plan};
use crate::text::render;

const NVVM_FOLDER: &str = "nvvm/lib64";
const NVVM_LIBRARY: &str = "libnvvm.so";

pub(super) fn add(plan: &mut Plan, inputs: &Inputs) -> Result<()> {
    let toolkit = inputs.toolkit;
    let (usual_name, other_names) =
        toolkit.platform.target_folders().split_first().expect("only Windows has none, and it has a root of its own");
    let target = format!("targets/{usual_name}");
    for name in other_names {
        plan.add_link(format!("{ROOT}/targets/{name}"), usual_name);
    }

    let include = format!("{ROOT}/{target}/include");
    plan.add_link(format!("{ROOT}/include"), format!("{target}/include"));
    plan.add_file(format!("{include}/stdc-predef.h"), render("root/stdc-predef.h", release_details(inputs))?);
    for (name, path) in &toolkit.headers {
        inputs.link(plan, format!("{include}/{name}"), path);
    }

    // CMake leaves the folder that nvcc.profile names off run paths, even through a link. So there are two real ones.
    let library_folders = [format!("{ROOT}/lib64"), format!("{ROOT}/{target}/lib")];
    plan.add_link(format!("{ROOT}/lib"), "lib64");
    for folder in &library_folders {
        add_libraries(plan, inputs, folder);
    }
    // CMake's module tries this name first in the folder that the profile names, and so finds the other one.
    plan.add_link(format!("{ROOT}/{target}/lib/lib64"), "../../../lib64");
    for (name, path) in &toolkit.cmake_packages {
        inputs.link(plan, format!("{ROOT}/lib64/cmake/{name}"), path);
    }
    add_stubs(plan, inputs)?;
    // Open MPI gives up if its search, which follows no link, finds `libcuda.so` twice.
    plan.add_link(format!("{ROOT}/{target}/lib/stubs"), "../../../lib64/stubs");
    add_old_nvtx(plan, inputs, &include, &library_folders)?;
    add_tools(plan, inputs)?;
    plan.add_file(format!("{CLANGD_HEADERS}/curand_mtgp32_kernel.h"), render("editors/curand.h", ())?);
    if let Some(nvcc) = &toolkit.nvcc {
        nvcc::add(plan, inputs, nvcc, &target)?;
    }
    if toolkit.component("cupti").is_some() {
        for name in ["include", "lib64"] {
            plan.add_link(format!("{ROOT}/extras/CUPTI/{name}"), format!("../../{name}"));
        }
    }
    add_versions(plan, inputs)
}

pub(super) fn add_libraries(plan: &mut Plan, inputs: &Inputs, folder: &str) {
    for library in &inputs.toolkit.libraries {
        for name in link_names(library) {
            inputs.link(plan, format!("{folder}/{name}"), &library.path);
        }
    }
    for (name, path) in &inputs.toolkit.bundled_deps {
        inputs.link(plan, format!("{folder}/{name}"), path);
    }
}

/// What the headers that check the release say of the toolkit.
pub(super) fn release_details(inputs: &Inputs) -> minijinja::Value {
    let version = &inputs.toolkit.version;
    let mut versions = vec![format!("CUDA {version}")];
    for addon in inputs.toolkit.components.iter().filter(|component| component.is_addon()) {
        // Only the catalog's add-ons have a version, so no text of the user's gets into the comment.
        if let Some(version) = &addon.version {
            versions.push(format!("{} {version}", addon.title()));
        }
    }
    context! {
        contents => versions.join(", "),
        major => version.major(),
        minor => version.minor(),
        release_number => inputs.release_number(),
    }
}

/// A stub under its run-time name would be loaded in place of the driver, so that name is kept out of the root.
fn add_stubs(plan: &mut Plan, inputs: &Inputs) -> Result<()> {
    let toolkit = inputs.toolkit;
    for component in catalog::built_in() {
        let (Some(spec), Some(library)) = (&component.stub, component.libraries.first()) else { continue };
        let name = library.files[0].as_str();
        let path = format!("{ROOT}/lib64/stubs/lib{name}.so");
        let soname = format!("lib{name}.so.1");
        if driver_libraries(toolkit).all(|(declared, _)| declared != name) {
            add_undeclared_stub(plan, inputs, path, &soname, spec)?;
            continue;
        }
        match toolkit.stubs.get(name) {
            Some(own) => inputs.link(plan, path.clone(), own),
            None => {
                let functions = stub::functions(toolkit, spec);
                plan.add_file(&path, stub::build(toolkit.platform.cpu, &soname, &functions, spec.returns)?);
            }
        }
        plan.add_link(format!("{LINK_ONLY}/{soname}"), super::relative_link(&format!("{LINK_ONLY}/{soname}"), &path));
    }
    Ok(())
}

/// A linker script for a driver library whose headers are absent. Some builds pass `-lnvidia-ml` and call nothing of
/// it. An empty stub alone would hide the driver's library from the builds that do call it.
fn add_undeclared_stub(plan: &mut Plan, inputs: &Inputs, path: String, soname: &str, spec: &StubSpec) -> Result<()> {
    let folder = format!("{LINK_ONLY}/empty");
    let empty = stub::build(inputs.toolkit.platform.cpu, soname, &BTreeSet::new(), spec.returns)?;
    plan.add_file(format!("{folder}/{soname}"), empty);
    let details = context! { folder => inputs.home.join(folder).as_str(), soname };
    plan.add_file(path, render("root/undeclared.ld", details)?);
    Ok(())
}

/// Keeps `-lnvToolsExt` and `<nvToolsExt.h>` working on releases that have only NVTX 3.
pub(super) fn add_old_nvtx(plan: &mut Plan, inputs: &Inputs, include: &str, library_folders: &[String]) -> Result<()> {
    let toolkit = inputs.toolkit;
    if toolkit.component("nvtx").is_none() {
        return Ok(());
    }
    for suffix in ["", "Cuda", "CudaRt", "OpenCL", "Sync"] {
        let name = format!("nvToolsExt{suffix}.h");
        if toolkit.header(&format!("nvtx3/{name}")).is_some() {
            plan.add_file(format!("{include}/{name}"), render("root/nvtx.h", context! { name })?);
        }
    }
    for folder in library_folders {
        plan.add_file(format!("{folder}/libnvToolsExt.so"), render("root/nvtx.ld", ())?);
    }
    Ok(())
}

fn add_tools(plan: &mut Plan, inputs: &Inputs) -> Result<()> {
    let toolkit = inputs.toolkit;
    // CMake takes the root to be the parent of this folder, even where it is empty.
    plan.add(format!("{ROOT}/bin"), Entry::Folder);
    let nvvm_soname = toolkit.tools.get(NVVM_FOLDER).and_then(|folder| missing_soname(&folder.join(NVVM_LIBRARY)));
    for (name, path) in &toolkit.tools {
        // Numba takes only a versioned name, and the CUDA 12 wheel has none.
        if let Some(soname) = nvvm_soname.as_ref().filter(|_| name == NVVM_FOLDER) {
            for name in [NVVM_LIBRARY, soname] {
                inputs.link(plan, format!("{ROOT}/{NVVM_FOLDER}/{name}"), &path.join(NVVM_LIBRARY));
            }
            continue;
        }
        if name == nvcc::PTXAS {
            nvcc::add_ptxas(plan, inputs, path)?;
            continue;
        }
        let name = if name == nvcc::PROGRAM && toolkit.nvcc.is_some() { nvcc::link_path(inputs) } else { name };
        inputs.link(plan, format!("{ROOT}/{name}"), path);
    }
    // Numba looks for NVVM in its classic place; wheels and Debian keep it with the other libraries.
    if let Some(nvvm) = toolkit.library("nvvm").filter(|_| !toolkit.tools.contains_key(NVVM_FOLDER)) {
        for name in link_names(nvvm) {
            inputs.link(plan, format!("{ROOT}/{NVVM_FOLDER}/{name}"), &nvvm.path);
        }
    }
    Ok(())
}

/// A library's SONAME, if its folder has no file of that name.
fn missing_soname(library: &Utf8Path) -> Option<String> {
    let soname = Dynamic::read(library).ok()?.soname?;
    (!soname.contains(['/', '\\']) && !library.with_file_name(&soname).exists()).then_some(soname)
}

/// CMake and Meson read the version from these where there is no nvcc, and want three numbers.
pub(super) fn add_versions(plan: &mut Plan, inputs: &Inputs) -> Result<()> {
    let toolkit = inputs.toolkit;
    let version = toolkit.version.triple().to_string();
    let mut entries = vec![("cuda", "CUDA SDK", version.clone())];
    for (key, name) in [("cuda_cudart", "cudart"), ("cuda_nvcc", "nvcc")] {
        if let Some(component) = toolkit.component(name)
            && let Some(version) = &component.version
        {
            entries.push((key, component.title(), version.triple().to_string()));
        }
    }
    plan.add_file(
        format!("{ROOT}/version.json"),
        render("root/version.json", context! { entries => minijinja::value::Serde(entries) })?,
    );
    plan.add_file(format!("{ROOT}/version.txt"), render("root/version.txt", context! { version })?);
    Ok(())
}
