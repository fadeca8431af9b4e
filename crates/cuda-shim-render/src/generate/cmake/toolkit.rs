//! `CUDAToolkitConfig.cmake`: the targets and variables of CMake's own `FindCUDAToolkit`.

use cuda_shim_detect::catalog::{self, SYSTEM_LIBRARIES};
use serde::Serialize;

use super::target::{Target, system_libraries};
use super::{Pairs, Release, includes, path, version_file};
use crate::Result;
use crate::generate::Inputs;
use crate::generate::link_graph::{Artifact, Graph};
use crate::plan::Plan;
use crate::text::render;

#[derive(Serialize)]
struct Config {
    release: Release,
    fix: String,
    /// The libraries that a project may ask for as components, and that are not installed.
    absent: Vec<&'static str>,
    variables: Pairs,
    includes: String,
    targets: Vec<Target>,
    bin2c: Option<String>,
    link_only: Option<String>,
}

pub(super) fn add(plan: &mut Plan, inputs: &Inputs, graph: &Graph) -> Result<()> {
    let toolkit = inputs.toolkit;
    let known = catalog::built_in().iter().filter(|spec| spec.addon.is_none()).flat_map(|spec| &spec.libraries);
    let config = Config {
        release: Release::of(inputs),
        fix: inputs.fix_command(),
        absent: known.map(|library| library.name.as_str()).filter(|name| !is_installed(inputs, graph, name)).collect(),
        variables: variables(inputs, graph),
        includes: includes(inputs),
        targets: targets(inputs, graph),
        bin2c: tool(inputs, "bin2c"),
        link_only: super::link_only_option(inputs),
    };
    inputs.publish(plan, "cmake/CUDAToolkit/CUDAToolkitConfig.cmake", render("cmake/toolkit-config.cmake", config)?);
    inputs.publish(plan, "cmake/CUDAToolkit/CUDAToolkitConfigVersion.cmake", version_file(&toolkit.version.triple())?);
    Ok(())
}

/// Whether the root has the library of this CMake name. NVTX 3 stands in for `nvToolsExt`.
pub(super) fn is_installed(inputs: &Inputs, graph: &Graph, name: &str) -> bool {
    graph.named(name).is_some() || name == "nvToolsExt" && inputs.toolkit.component("nvtx").is_some()
}

/// The path in the root of a program that the toolkit has.
fn tool(inputs: &Inputs, name: &str) -> Option<String> {
    let file = format!("bin/{}", inputs.toolkit.platform.program(name));
    inputs.toolkit.tools.contains_key(&file).then(|| path(inputs.root().join(file)))
}

fn variables(inputs: &Inputs, graph: &Graph) -> Pairs {
    let (toolkit, root) = (inputs.toolkit, path(inputs.root()));
    let version = &toolkit.version;
    let include = format!("{root}/include");
    let not_found = |name: &str| format!("CUDAToolkit_{name}-NOTFOUND");
    let of_toolkit = [
        ("VERSION", version.triple().to_string()),
        ("VERSION_MAJOR", version.major().to_string()),
        ("VERSION_MINOR", version.minor().to_string()),
        ("VERSION_PATCH", version.patch().to_string()),
        ("BIN_DIR", format!("{root}/bin")),
        ("INCLUDE_DIRS", includes(inputs)),
        ("LIBRARY_DIR", format!("{root}/{}", inputs.library_folder())),
        ("LIBRARY_SEARCH_DIRS", format!("{root}/{}", inputs.library_folder())),
        ("LIBRARY_ROOT", root.clone()),
        ("TARGET_DIR", root.clone()),
        ("NVCC_EXECUTABLE", tool(inputs, "nvcc").unwrap_or_else(|| not_found("NVCC_EXECUTABLE"))),
        ("SENTINEL_FILE", format!("{root}/version.txt")),
        (
            "CUPTI_INCLUDE_DIR",
            toolkit.header("cupti.h").map_or_else(|| not_found("CUPTI_INCLUDE_DIR"), |_| include.clone()),
        ),
        ("MATH_INCLUDE_DIR", include),
        ("rt_LIBRARY", if toolkit.platform.is_windows() { not_found("rt_LIBRARY") } else { "rt".into() }),
    ];
    let mut variables: Pairs =
        of_toolkit.into_iter().map(|(name, value)| (format!("CUDAToolkit_{name}"), value)).collect();
    for node in graph.nodes.iter().filter(|node| node.addon().is_none()) {
        let file = match &node.artifact {
            Artifact::Driver(name) => format!("{root}/lib64/stubs/lib{name}.so"),
            _ => node.library().map(|library| path(&library.path)).unwrap_or_default(),
        };
        if node.name == "cudart" {
            variables.push(("CUDA_CUDART".into(), file.clone()));
        }
        variables.push((format!("CUDA_{}_LIBRARY", node.name), file));
    }
    if let Some(file) = tool(inputs, "bin2c") {
        variables.push(("CUDA_bin2c_EXECUTABLE".into(), file));
    }
    variables
}

fn targets(inputs: &Inputs, graph: &Graph) -> Vec<Target> {
    let named = |name: &str| format!("CUDA::{name}");
    let dl: Vec<String> = system_libraries(inputs).into_iter().filter(|name| name == "dl").collect();
    let mut targets = vec![
        Target::interface(named("toolkit"), &[])
            .with("INTERFACE_LINK_DIRECTORIES", path(inputs.root().join(inputs.library_folder()))),
        Target::interface(named(SYSTEM_LIBRARIES), &system_libraries(inputs)),
        Target::interface(named("nvtx3"), &dl),
    ];
    if graph.named("nvToolsExt").is_none() && inputs.toolkit.component("nvtx").is_some() {
        targets.push(Target::interface(named("nvToolsExt"), &[named("nvtx3")]));
    }
    for node in graph.nodes.iter().filter(|node| node.addon().is_none()) {
        let needs =
            node.needs().filter(|need| *need == SYSTEM_LIBRARIES || graph.named(need).is_some()).map(named).collect();
        targets.push(Target::of(inputs, node, named(node.name), needs));
    }
    targets
}
