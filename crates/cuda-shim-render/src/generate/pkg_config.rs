//! A .pc file for each library. Paths are absolute, since no spelling of `${pcfiledir}` suits both implementations.

use camino::Utf8Path;
use cuda_shim_detect::Component;
use serde::Serialize;

use super::Inputs;
use super::link_graph::{Artifact, Graph, Node, first_repeat, is_system_library};
use super::loader_path::run_path_options;
use crate::Result;
use crate::paths::ROOT;
use crate::plan::Plan;
use crate::text::{forward_slashes, render};

const STATIC_RUNTIME: &str = "cudart_static";

#[derive(Serialize)]
struct File<'a> {
    name: String,
    description: String,
    version: String,
    root: String,
    /// An include folder that must come first.
    own_cccl: Option<String>,
    has_cccl_folder: bool,
    library_folder: String,
    uses_folder: bool,
    flags: &'a [String],
    /// Set if the flags have a run path. A build folder caches both, so the root's headers can stop a stale build.
    release_number: Option<u32>,
}

impl<'a> File<'a> {
    fn new(inputs: &Inputs, name: &str, component: &Component, folder: Option<&Utf8Path>, flags: &'a [String]) -> Self {
        let toolkit = inputs.toolkit;
        let version = component.version.as_ref().filter(|_| component.name() != "driver").unwrap_or(&toolkit.version);
        let has_run_path = flags.iter().any(|flag| flag.starts_with("-Wl,-rpath,"));
        Self {
            name: name.to_owned(),
            description: format!("{}, for CUDA {}", component.title(), toolkit.version.release()),
            version: version.to_string(),
            root: forward_slashes(inputs.root()),
            own_cccl: component.own_cccl.as_ref().map(forward_slashes),
            has_cccl_folder: inputs.has_cccl_folder(),
            library_folder: forward_slashes(folder.unwrap_or(&inputs.root().join(inputs.library_folder()))),
            uses_folder: folder.is_some(),
            flags,
            release_number: has_run_path.then(|| inputs.release_number()),
        }
    }

    fn publish(&self, plan: &mut Plan, inputs: &Inputs) -> Result<()> {
        inputs.publish(plan, &format!("pkgconfig/{}.pc", self.name), render("pkgconfig/library.pc", self)?);
        Ok(())
    }

    /// NVIDIA's own files have the release in their name, and as their version.
    fn publish_under_nvidias_name(mut self, plan: &mut Plan, inputs: &Inputs) -> Result<()> {
        self.version = inputs.toolkit.version.release().to_string();
        self.name = format!("{}-{}", self.name, self.version);
        // conda's packages own these names in the prefix.
        if inputs.prefix.is_some_and(|prefix| prefix.shell_hooks.is_conda) {
            let path = format!("{ROOT}/{}/pkgconfig/{}.pc", inputs.package_folder(), self.name);
            plan.add_file(path, render("pkgconfig/library.pc", &self)?);
            return Ok(());
        }
        self.publish(plan, inputs)
    }
}

pub(super) fn add(plan: &mut Plan, inputs: &Inputs, graph: &Graph) -> Result<()> {
    for node in &graph.nodes {
        add_library(plan, inputs, graph, node)?;
    }
    for component in inputs.toolkit.components.iter().filter(|component| component.complete) {
        if component.spec.header_only || component.is_addon() && component.spec.libraries.is_empty() {
            add_header_only(plan, inputs, component)?;
        }
    }
    Ok(())
}

fn add_library(plan: &mut Plan, inputs: &Inputs, graph: &Graph, node: &Node) -> Result<()> {
    // Without its headers a library would pass a project's check and then fail its build.
    let Some(component) = node.component else { return Ok(()) };
    let lib64 = inputs.root().join(inputs.library_folder());
    let folder = if matches!(node.artifact, Artifact::Driver(_)) { lib64.join("stubs") } else { lib64 };
    let flags = flags(inputs, graph, node);
    for name in node.spec.and_then(|spec| spec.pc.clone()).unwrap_or_else(|| vec![node.name.to_owned()]) {
        let file = File::new(inputs, &name, component, Some(&folder), &flags);
        file.publish(plan, inputs)?;
        if !component.is_addon() && !node.is_static() {
            file.publish_under_nvidias_name(plan, inputs)?;
        }
    }
    Ok(())
}

fn add_header_only(plan: &mut Plan, inputs: &Inputs, component: &Component) -> Result<()> {
    let is_nvtx = component.name() == "nvtx" && !inputs.toolkit.platform.is_windows();
    // NVTX 3 opens a profiler's library at run time.
    let flags = if is_nvtx { vec!["-ldl".to_owned()] } else { Vec::new() };
    for name in component.spec.aliases.iter().map(String::as_str).chain([component.name()]) {
        File::new(inputs, name, component, None, &flags).publish(plan, inputs)?;
    }
    if is_nvtx {
        let file = File::new(inputs, "nvToolsExt", component, None, &flags);
        file.publish(plan, inputs)?;
        file.publish_under_nvidias_name(plan, inputs)?;
    }
    Ok(())
}

fn flags(inputs: &Inputs, graph: &Graph, node: &Node) -> Vec<String> {
    let (mut nodes, others) = graph.link_order(node);
    // A shared library of the toolkit has its static needs built in.
    nodes.retain(|other| node.is_static() || node.addon().is_some() || !other.is_static());
    let mut flags: Vec<String> = nodes.iter().map(|node| link_flag(node)).collect();
    // Outside a group, pkgconf keeps only the last of a repeated `-l`. MSVC's linker needs no repeats.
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

/// nvcc rejects `-Wl,` options, so these are only the ones that the loader needs.
fn loader_options(nodes: &[&Node]) -> Vec<String> {
    let mut options = run_path_options(nodes.iter().copied());
    options.extend(nodes.iter().flat_map(|node| node.loader_options()));
    options
}
