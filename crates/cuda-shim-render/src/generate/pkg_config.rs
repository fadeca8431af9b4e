//! A .pc file for each library. Paths are absolute, since no spelling of `${pcfiledir}` suits both implementations.

use camino::Utf8Path;
use cuda_shim_detect::Component;
use serde::Serialize;

use super::link_graph::{Artifact, Graph, Node, first_repeat, is_system_library};
use super::{Inputs, forward_slashes};
use crate::Result;
use crate::apply::plan::Plan;
use crate::engine::render;

const STATIC_RUNTIME: &str = "cudart_static";

#[derive(Serialize)]
struct File<'a> {
    name: &'a str,
    description: String,
    version: String,
    root: String,
    /// An include folder that must come first.
    own_cccl: Option<String>,
    has_cccl_folder: bool,
    library_folder: String,
    uses_folder: bool,
    flags: Vec<String>,
}

pub(super) fn add(plan: &mut Plan, inputs: &Inputs, graph: &Graph) -> Result<()> {
    let lib64 = inputs.root().join(inputs.library_folder());
    let mut publish = |name: &str, component: &Component, library_folder: Option<&Utf8Path>, flags: &[String]| {
        let toolkit = inputs.toolkit;
        let version = component.version.as_ref().filter(|_| component.name() != "driver").unwrap_or(&toolkit.version);
        let file = File {
            name,
            description: format!("{}, for CUDA {}", component.title(), toolkit.version.release()),
            version: version.to_string(),
            root: forward_slashes(inputs.root()),
            own_cccl: component.own_cccl.as_ref().map(forward_slashes),
            has_cccl_folder: inputs.has_cccl_folder(),
            library_folder: forward_slashes(library_folder.unwrap_or(&lib64)),
            uses_folder: library_folder.is_some(),
            flags: flags.to_vec(),
        };
        render("pkgconfig/library.pc", file).map(|text| inputs.publish(plan, &format!("pkgconfig/{name}.pc"), text))
    };

    for node in &graph.nodes {
        // Without its headers a library would pass a project's check and then fail its build.
        let Some(component) = node.component else { continue };
        let folder = if matches!(node.artifact, Artifact::Driver(_)) { lib64.join("stubs") } else { lib64.clone() };
        let flags = flags(inputs, graph, node);
        let names = node.spec.and_then(|spec| spec.pc.clone()).unwrap_or_else(|| vec![node.name.to_owned()]);
        names.iter().try_for_each(|name| publish(name, component, Some(&folder), &flags))?;
    }
    for component in inputs.toolkit.components.iter().filter(|component| component.complete) {
        let spec = &component.spec;
        if spec.header_only || component.is_addon() && spec.libraries.is_empty() {
            // NVTX 3 opens a profiler's library at run time.
            let (flags, old_name) = if spec.name == "nvtx" && !inputs.toolkit.platform.is_windows() {
                (vec!["-ldl".to_owned()], Some("nvToolsExt"))
            } else {
                (Vec::new(), None)
            };
            let mut names = spec.aliases.iter().map(String::as_str).chain([component.name()]).chain(old_name);
            names.try_for_each(|name| publish(name, component, None, &flags))?;
        }
    }
    Ok(())
}

fn flags(inputs: &Inputs, graph: &Graph, node: &Node) -> Vec<String> {
    let (mut nodes, others) = graph.link_order(node);
    // A shared library of the toolkit has its static needs built in.
    nodes.retain(|other| node.is_static() || node.addon().is_some() || !other.is_static());
    let mut flags: Vec<String> = nodes.iter().map(|node| link_flag(node)).collect();
    // Outside a group, pkgconf keeps only the last of a repeated `-l`. MSVC's linker searches every library again anyway.
    if first_repeat(&nodes).is_some() && !inputs.toolkit.platform.is_windows() {
        // pkgconf 2 also gives the whole group to CMake as options, and CMake passes no `-L` with those.
        let folder = format!("-Wl,-L{}", inputs.root().join(inputs.library_folder()));
        flags = [vec![folder, "-Wl,--start-group".into()], flags, vec!["-Wl,--end-group".into()]].concat();
    }
    // Windows' static libraries name what they need themselves.
    if node.is_static() && !inputs.toolkit.platform.is_windows() {
        flags.extend(static_needs(graph, &nodes, &others).iter().map(|name| format!("-l{name}")));
    }
    for flag in loader_options(&nodes).iter().map(|option| format!("-Wl,{option}")) {
        if !flags.contains(&flag) {
            flags.push(flag);
        }
    }
    flags
}

fn link_flag(node: &Node) -> String {
    match &node.artifact {
        Artifact::Driver(name) => format!("-l{name}"),
        Artifact::Library(library) => format!("-l{}", library.name),
        // One word, since pkg-config drops a repeated flag and CMake moves the `-l` flags away from the others.
        Artifact::Archives(archives) => {
            let names: Vec<String> = archives.iter().map(|archive| format!("-l{}", archive.name)).collect();
            format!("-Wl,--whole-archive,{},--no-whole-archive", names.join(","))
        }
    }
}

/// The libraries that follow an archive's link order, which is `nodes` and `others`.
fn static_needs<'a>(graph: &Graph, nodes: &[&Node], others: &[&'a str]) -> Vec<&'a str> {
    let mut names = Vec::new();
    if nodes[0].name != STATIC_RUNTIME && !nodes[0].spec.is_some_and(|spec| spec.self_contained) {
        if graph.named(STATIC_RUNTIME).is_some() && nodes.iter().all(|node| node.name != STATIC_RUNTIME) {
            names.push(STATIC_RUNTIME);
        }
        names.extend(["stdc++", "m"]);
    }
    names.extend(others.iter().filter(|name| is_system_library(name)));
    names.extend(["dl", "rt", "pthread"]);
    names
}

/// The real folders, so that a built program outlives the shim. nvcc rejects these options, so none is added idly.
fn loader_options(nodes: &[&Node]) -> Vec<String> {
    let libraries = nodes.iter().filter_map(|node| node.library());
    let missed = libraries.filter(|library| library.shared().is_some_and(|shared| !shared.found_by_loader));
    let run_paths = missed.map(|library| format!("-rpath,{}", library.folder()));
    run_paths.chain(nodes.iter().flat_map(|node| node.loader_options())).collect()
}
