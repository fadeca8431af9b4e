//! A config package and a find module for each add-on. Nothing is defined outside `find_package`.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::catalog::{self, AddonSpec};
use cuda_shim_detect::{Component, Library, Version};
use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;

use super::target::{Target, link_options, system_libraries};
use super::{Pairs, Release, includes, path, version_file};
use crate::Result;
use crate::generate::Inputs;
use crate::generate::link_graph::{Graph, Node, first_repeat, is_system_library};
use crate::paths::{CMAKE_MODULES, ROOT};
use crate::plan::Plan;
use crate::text::render;

#[derive(Serialize)]
struct Config<'a> {
    name: &'a str,
    title: &'a str,
    version: String,
    prefixes: &'a [String],
    /// What `COMPONENTS` may name.
    components: Vec<&'a str>,
    release: Release,
    variables: Pairs,
    includes: String,
    targets: Vec<Target>,
}

pub(super) fn add(plan: &mut Plan, inputs: &Inputs, graph: &Graph) -> Result<()> {
    for component in &inputs.toolkit.components {
        let Some(addon) = &component.spec.addon else { continue };
        // CMake finds a lower-case package whichever case it is asked for in.
        let name = component.name().to_lowercase();
        let version = component.version.clone().unwrap_or(Version::new([0]));
        let config = match &component.own_cmake_package {
            Some(own) => forwarder(inputs, graph, component, own)?,
            None => render("cmake/addon-config.cmake", config(inputs, graph, component, addon, &version))?,
        };
        let stem = format!("cmake/{name}/{name}-config");
        let files = [(format!("{stem}.cmake"), config), (format!("{stem}-version.cmake"), version_file(&version)?)];
        for (file, text) in files {
            // The prefix's own package needs no help to be found there.
            if component.own_cmake_package.as_ref().is_some_and(|own| own.starts_with(inputs.real_lib.join("cmake"))) {
                plan.add_file(format!("{ROOT}/{}/{file}", inputs.package_folder()), text);
            } else {
                inputs.publish(plan, &file, text);
            }
        }
        let config = path(inputs.root().join(format!("{}/{stem}.cmake", inputs.package_folder())));
        let details = context! { config, title => component.title(), version => version.to_string() };
        add_module(plan, &addon.cmake[0], details)?;
    }
    // An installed add-on keeps the module from above. The others get one that says how to install them.
    for spec in catalog::built_in() {
        let Some(addon) = spec.addon.as_ref().filter(|addon| addon.always_a_module) else { continue };
        let fix = format!("{} {}", inputs.fix_command(), spec.name);
        add_module(plan, &addon.cmake[0], context! { config => false, title => &spec.title, fix })?;
    }
    plan.add_file(format!("{CMAKE_MODULES}/portable/FindCUDNN.cmake"), render("cmake/portable-cudnn.cmake", ())?);
    Ok(())
}

fn add_module(plan: &mut Plan, name: &str, details: minijinja::Value) -> Result<()> {
    let text = render("cmake/find-module.cmake", context! { name, ..details })?;
    plan.add_file(format!("{CMAKE_MODULES}/Find{name}.cmake"), text);
    Ok(())
}

/// A config that includes the add-on's own. A link would not do: a package finds its files from its own path.
fn forwarder(inputs: &Inputs, graph: &Graph, component: &Component, own: &Utf8Path) -> Result<String> {
    let main = component.spec.libraries.first().and_then(|main| graph.named(&main.name));
    let folders = dependency_folders(inputs, own, main);
    let details = context! {
        title => component.title(),
        release => Serde(Release::of(inputs)),
        config => path(own),
        search_folders => folders.iter().map(path).collect::<Vec<_>>().join(";"),
        target => main.map(|main| format!("{}::{}", component.name(), main.name)).unwrap_or_default(),
        link_options => main.map(link_options).unwrap_or_default(),
    };
    render("cmake/own-config.cmake", details)
}

/// The `cmake` folders in which the config `own` may find the packages that it depends on.
fn dependency_folders(inputs: &Inputs, own: &Utf8Path, main: Option<&Node>) -> Vec<Utf8PathBuf> {
    let mut folders = Vec::new();
    if let Some(folder) = own.ancestors().nth(2) {
        folders.push(folder.to_owned());
    }
    if let Some(shared) = main.and_then(Node::library).and_then(Library::shared) {
        for folder in shared.unresolved_deps.iter().map(|file| file.with_file_name("cmake")) {
            let is_in_root = inputs.toolkit.cmake_packages.values().any(|package| package.starts_with(&folder));
            if !is_in_root {
                folders.push(folder);
            }
        }
    }
    // A prefix's or the system's `cmake` folder would redirect every other package too.
    let of_prefix = inputs.real_lib.join("cmake");
    folders
        .retain(|folder| *folder != of_prefix && !folder.starts_with("/usr/lib") && !folder.starts_with("/usr/share"));
    folders
}

fn config<'a>(
    inputs: &Inputs,
    graph: &'a Graph,
    component: &'a Component,
    addon: &'a AddonSpec,
    version: &Version,
) -> Config<'a> {
    let nodes: Vec<&Node> =
        graph.nodes.iter().filter(|node| node.addon().is_some_and(|owner| owner.name() == component.name())).collect();
    let named = |name: &str| format!("{}::{name}", addon.cmake[0]);
    let mut targets: Vec<Target> = nodes
        .iter()
        .map(|node| Target::of(inputs, node, named(node.name), needs(inputs, graph, node, &named)))
        .collect();

    let main: Vec<String> = nodes.first().map(|main| named(main.name)).into_iter().collect();
    let main_name = component.spec.libraries.first().map_or(component.name(), |library| &library.name);
    let shared: Vec<String> = nodes.iter().filter(|node| !node.is_static()).map(|node| named(node.name)).collect();
    targets.push(Target::interface(named(&format!("{}_all", component.name())), &shared));
    // Where only the static library is installed, it answers to the main name too.
    let aliases = addon.targets.iter().cloned().chain([named(main_name)]);
    let aliases = aliases.filter(|alias| nodes.iter().all(|node| named(node.name) != *alias));
    targets.extend(aliases.map(|alias| Target::interface(alias, &main)));

    let mut components = Vec::new();
    for node in &nodes {
        components.push(node.name);
        // `cudnn_graph` is also the component `graph`.
        if let Some(short_name) = node.name.strip_prefix(&format!("{}_", component.name())) {
            components.push(short_name);
        }
    }
    let library =
        nodes.first().and_then(|main| main.library()).map_or_else(|| main.concat(), |library| path(&library.path));
    Config {
        name: component.name(),
        title: component.title(),
        version: version.to_string(),
        prefixes: &addon.cmake,
        release: Release::of(inputs),
        components,
        variables: variables(inputs, library, version),
        includes: includes(inputs),
        targets,
    }
}

/// Each value under every ending that projects give its variable.
fn variables(inputs: &Inputs, library: String, version: &Version) -> Pairs {
    let values: [(&[&str], String); 7] = [
        (&["INCLUDE_DIR", "INCLUDE_PATH"], path(inputs.root().join("include"))),
        (&["INCLUDE_DIRS"], includes(inputs)),
        (&["LIBRARY", "LIBRARIES", "LIBRARY_PATH", "LINK_LIBRARY"], library),
        (&["VERSION", "VERSION_STRING"], version.to_string()),
        (&["VERSION_MAJOR", "MAJOR_VERSION"], version.major().to_string()),
        (&["VERSION_MINOR", "MINOR_VERSION"], version.minor().to_string()),
        (&["VERSION_PATCH", "PATCH_VERSION"], version.patch().to_string()),
    ];
    values
        .iter()
        .flat_map(|(endings, value)| endings.iter().map(|ending| (ending.to_string(), value.clone())))
        .collect()
}

/// The toolkit's libraries are given as files, so that the package defines no `CUDA::` target behind a project's back.
fn needs(inputs: &Inputs, graph: &Graph, node: &Node, named: &dyn Fn(&str) -> String) -> Vec<String> {
    let (nodes, others) = graph.link_order(node);
    let link = |need: &&Node| {
        if need.addon().is_some() { Some(named(need.name)) } else { need.library().map(|library| path(&library.path)) }
    };
    let (once, again) = nodes.split_at(first_repeat(&nodes).unwrap_or(nodes.len()));
    let mut needs: Vec<String> = once[1..].iter().filter_map(link).collect();
    // CMake drops a repeated target or file, so the rest of a circular order is one flag. MSVC's linker needs none.
    let files: Vec<String> =
        again.iter().filter_map(|need| need.library()).map(|library| path(&library.path)).collect();
    if !files.is_empty() && !inputs.toolkit.platform.is_windows() {
        needs.push(format!("-Wl,\"{}\"", files.join(",")));
    }
    needs.extend(again.iter().filter(|need| once.iter().all(|known| known.name != need.name)).filter_map(link));
    if node.is_static() {
        needs.extend(others.into_iter().filter(|name| is_system_library(name)).map(str::to_owned));
        needs.extend(system_libraries(inputs));
    }
    needs
}
