//! The root: a real folder of links, shaped like NVIDIA's own install.

use camino::Utf8Path;
use minijinja::context;

use super::{Inputs, link_names, stub};
use crate::Result;
use crate::apply::plan::{Entry, Plan};
use crate::engine::render;
use crate::paths::{LINK_ONLY, ROOT};

/// The folder of the root whose `gcc` and `g++` nvcc finds first.
const HOST_COMPILER: &str = "host-compiler";
/// Where the link to nvcc goes when `bin/nvcc` has to be a script.
const WRAPPED_NVCC: &str = "bin/nvcc.real";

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
    for (name, path) in &toolkit.headers {
        inputs.link(plan, format!("{include}/{name}"), path);
    }

    // CMake leaves the folder that nvcc.profile names off run paths, even through a link. So there are two real ones.
    let library_folders = [format!("{ROOT}/lib64"), format!("{ROOT}/{target}/lib")];
    plan.add_link(format!("{ROOT}/lib"), "lib64");
    for folder in &library_folders {
        add_libraries(plan, inputs, folder);
    }
    for (name, path) in &toolkit.cmake_packages {
        inputs.link(plan, format!("{ROOT}/lib64/cmake/{name}"), path);
    }
    add_stubs(plan, inputs, &library_folders)?;
    add_old_nvtx(plan, inputs, &include, &library_folders)?;
    add_tools(plan, inputs, &target)?;
    if toolkit.component("cupti").is_some() {
        for name in ["include", "lib64"] {
            plan.add_link(format!("{ROOT}/extras/CUPTI/{name}"), format!("../../{name}"));
        }
    }
    add_versions(plan, inputs)
}

fn add_libraries(plan: &mut Plan, inputs: &Inputs, folder: &str) {
    for library in &inputs.toolkit.libraries {
        for name in link_names(library) {
            inputs.link(plan, format!("{folder}/{name}"), &library.path);
        }
    }
    for (name, path) in &inputs.toolkit.bundled_deps {
        inputs.link(plan, format!("{folder}/{name}"), path);
    }
}

/// A stub under its run-time name would be loaded in place of the driver, so that name is kept out of the root.
fn add_stubs(plan: &mut Plan, inputs: &Inputs, [first, second]: &[String; 2]) -> Result<()> {
    let toolkit = inputs.toolkit;
    for (name, spec) in super::link_graph::driver_libraries(toolkit) {
        let path = format!("{first}/stubs/lib{name}.so");
        let soname = format!("lib{name}.so.1");
        match toolkit.stubs.get(name) {
            Some(own) => inputs.link(plan, path.clone(), own),
            None => {
                let functions = toolkit.driver_functions(spec);
                plan.add_file(&path, stub::build(toolkit.platform.cpu, &soname, &functions, spec.returns)?);
            }
        }
        for link in [format!("{second}/stubs/lib{name}.so"), format!("{LINK_ONLY}/{soname}")] {
            let up_to_lib = "../".repeat(link.matches('/').count() - 1);
            plan.add_link(link, format!("{up_to_lib}{}", &path["lib/".len()..]));
        }
    }
    Ok(())
}

/// Keeps `-lnvToolsExt` and `<nvToolsExt.h>` working on releases that have only NVTX 3.
pub(super) fn add_old_nvtx(plan: &mut Plan, inputs: &Inputs, include: &str, library_folders: &[String]) -> Result<()> {
    let toolkit = inputs.toolkit;
    if toolkit.component("nvtx").is_none() {
        return Ok(());
    }
    for part in ["", "Cuda", "CudaRt", "OpenCL", "Sync"] {
        let name = format!("nvToolsExt{part}.h");
        if toolkit.header(&format!("nvtx3/{name}")).is_some() {
            plan.add_file(format!("{include}/{name}"), render("root/nvtx.h", context! { name })?);
        }
    }
    for folder in library_folders {
        plan.add_file(format!("{folder}/libnvToolsExt.so"), render("root/nvtx.ld", ())?);
    }
    Ok(())
}

fn add_tools(plan: &mut Plan, inputs: &Inputs, target: &str) -> Result<()> {
    let toolkit = inputs.toolkit;
    // CMake takes the root to be the parent of this folder, even where it is empty.
    plan.add(format!("{ROOT}/bin"), Entry::Folder);
    for (name, path) in &toolkit.tools {
        let name = if name == "bin/nvcc" && inputs.host_compiler.is_some() { WRAPPED_NVCC } else { name };
        inputs.link(plan, format!("{ROOT}/{name}"), path);
    }
    // Numba looks for NVVM in its classic place; wheels and Debian keep it with the other libraries.
    if let Some(nvvm) = toolkit.library("nvvm").filter(|_| !toolkit.tools.contains_key("nvvm/lib64")) {
        for name in link_names(nvvm) {
            inputs.link(plan, format!("{ROOT}/nvvm/lib64/{name}"), &nvvm.path);
        }
    }
    if toolkit.nvcc.is_none() {
        return Ok(());
    }
    let profile = render("root/nvcc.profile", context! { target, has_cccl_folder => inputs.has_cccl_folder() })?;
    plan.add_file(format!("{ROOT}/bin/nvcc.profile"), profile);
    if let Some(compiler) = inputs.host_compiler {
        add_launcher(plan, format!("{ROOT}/{HOST_COMPILER}/gcc"), &compiler.c)?;
        add_launcher(plan, format!("{ROOT}/{HOST_COMPILER}/g++"), &compiler.cxx)?;
        let [folder, program] = [HOST_COMPILER, WRAPPED_NVCC].map(|path| inputs.root().join(path).into_string());
        plan.add_script(format!("{ROOT}/bin/nvcc"), render("root/nvcc.sh", context! { folder, program })?);
    }
    if inputs.prefix.as_ref().is_some_and(|prefix| !prefix.has_nvcc) {
        add_launcher(plan, "bin/nvcc".into(), &inputs.root().join("bin/nvcc"))?;
    }
    Ok(())
}

fn add_launcher(plan: &mut Plan, path: String, program: &Utf8Path) -> Result<()> {
    plan.add_script(path, render("root/launcher.sh", context! { program => program.as_str() })?);
    Ok(())
}

/// CMake and Meson read the version from these where there is no nvcc, and want three numbers.
pub(super) fn add_versions(plan: &mut Plan, inputs: &Inputs) -> Result<()> {
    let toolkit = inputs.toolkit;
    let version = toolkit.version.triple().to_string();
    let named = |key: &str, name: &str| {
        let component = toolkit.component(name)?;
        Some((key.to_owned(), component.title().to_owned(), component.version.as_ref()?.triple().to_string()))
    };
    let whole = ("cuda".to_owned(), "CUDA SDK".to_owned(), version.clone());
    let parts: Vec<_> =
        [Some(whole), named("cuda_cudart", "cudart"), named("cuda_nvcc", "nvcc")].into_iter().flatten().collect();
    plan.add_file(
        format!("{ROOT}/version.json"),
        render("root/version.json", context! { parts => minijinja::value::Serde(parts) })?,
    );
    plan.add_file(format!("{ROOT}/version.txt"), render("root/version.txt", context! { version })?);
    Ok(())
}
