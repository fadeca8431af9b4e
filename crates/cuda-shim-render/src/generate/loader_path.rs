//! How the loader finds the libraries: by a run path, or through `LD_LIBRARY_PATH`.
//!
//! No folder on that variable may hold anything but the libraries that it is there for.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::{Library, Platform, Shared};

use super::link_graph::Node;
use super::{Inputs, link_names};
use crate::LibraryPath;
use crate::paths::{ADDON_RUNTIME, TOOLKIT_RUNTIME};
use crate::plan::Plan;

/// The folders for `LD_LIBRARY_PATH`, in the loader's order.
#[derive(Default)]
pub(super) struct Folders {
    /// For hooks and `env`.
    pub(super) activated: Vec<Utf8PathBuf>,
    /// For `run`.
    pub(super) run: Vec<Utf8PathBuf>,
}

pub(super) fn add(plan: &mut Plan, inputs: &Inputs) -> Folders {
    let mode = inputs.options.library_path;
    // Another processor's libraries are of no use to this machine's programs.
    if mode == LibraryPath::Never || inputs.toolkit.platform != Platform::current() {
        return Folders::default();
    }
    let is_always = mode == LibraryPath::Always;
    let is_wanted = |shared: &Shared| is_always || !shared.found_by_loader && !shared.soname_conflict;
    let of_toolkit = expose(plan, inputs, TOOLKIT_RUNTIME, |library| library.addon.is_none(), is_wanted);
    let is_wanted = |shared: &Shared| is_always || !shared.found_by_loader;
    let of_addons = expose(plan, inputs, ADDON_RUNTIME, |library| library.addon.is_some(), is_wanted);
    let run = [of_toolkit, of_addons].concat();
    // The variable outranks every program's RUNPATH, so in a shell it would replace other programs' own copies.
    Folders { activated: if is_always { run.clone() } else { Vec::new() }, run }
}

/// The folders that give the loader a group's wanted libraries.
///
/// A real folder is used if all that it holds is wanted. The other libraries are linked into the folder `links`.
fn expose(
    plan: &mut Plan,
    inputs: &Inputs,
    links: &str,
    in_group: impl Fn(&Library) -> bool,
    is_wanted: impl Fn(&Shared) -> bool,
) -> Vec<Utf8PathBuf> {
    let mut by_folder: BTreeMap<&Utf8Path, Vec<(&Library, &Shared)>> = BTreeMap::new();
    for library in inputs.toolkit.libraries.iter().filter(|library| in_group(library)) {
        by_folder.entry(library.folder()).or_default().extend(library.shared().map(|shared| (library, shared)));
    }
    let mut folders = Vec::new();
    let mut has_links = false;
    for (folder, libraries) in by_folder.into_iter().filter(|(_, libraries)| !libraries.is_empty()) {
        // Python's `find_library` and plain `dlopen` calls need the unversioned names, which wheels lack.
        let serves = |(library, shared): &(&Library, &Shared)| {
            is_wanted(shared) && shared.has_own_folder && (library.addon.is_some() || shared.has_unversioned_name)
        };
        if libraries.iter().all(serves) {
            folders.push(folder.to_owned());
            continue;
        }
        for (library, shared) in libraries {
            // A link would break a library that needs its own folder's libstdc++. Our run paths reach those.
            if !is_wanted(shared) || !shared.loads_without_bundled_deps {
                continue;
            }
            has_links = true;
            for name in link_names(library) {
                inputs.link(plan, format!("{links}/{name}"), &library.path);
            }
        }
    }
    if has_links {
        folders.push(inputs.home.join(links));
    }
    folders
}

/// A linker option for each folder with a library that the loader would miss. The folders are the real ones, so that a
/// program outlives the generated files.
pub(super) fn run_path_options<'a>(nodes: impl Iterator<Item = &'a Node<'a>>) -> Vec<String> {
    let mut options = Vec::new();
    for library in nodes.filter_map(Node::library) {
        let option = format!("-rpath,{}", library.folder());
        if library.shared().is_some_and(|shared| !shared.found_by_loader) && !options.contains(&option) {
            options.push(option);
        }
    }
    options
}
