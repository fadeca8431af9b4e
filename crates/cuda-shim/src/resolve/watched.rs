//! Lists the paths whose change can make a prefix's files wrong.

use crate::probe::compiler::Verdict;
use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::locate::wheel_parents;
use cuda_shim_detect::machine::same_file;
use cuda_shim_detect::own_folders::COMPAT_DIR;
use cuda_shim_detect::{Choice, Prefix, Request, Toolkit};
use cuda_shim_render::apply::manifest::Record;
use cuda_shim_render::paths::{COMPILER_DIR, ROOT, WHEELS_DIR};
use cuda_shim_render::watch::WatchList;

use super::context::CommandContext;

use super::resolution::Resolution;

/// The folders of an install that a library copied in by hand lands in.
const INSTALL_FOLDERS: [&str; 3] = ["include", "lib", "lib64"];
/// What the system's packages change, or a library that is copied there.
const SYSTEM_PATHS: [&str; 3] = ["/etc/ld.so.cache", "/usr/include", "/usr/local/include"];

pub fn list(context: &CommandContext, prefix: &Prefix, resolution: &Resolution) -> WatchList {
    let toolkit = &resolution.toolkit;
    let mut paths = toolkit_paths(toolkit);
    paths.extend(install_paths(prefix, &resolution.record.request));
    let is_self_contained = toolkit.nvcc.as_ref().is_some_and(|nvcc| nvcc.path.starts_with(&prefix.path));
    if !is_self_contained {
        paths.extend(SYSTEM_PATHS.map(|path| context.host.system_path(path)));
    }
    if toolkit.nvcc.is_some() {
        paths.extend(compiler_paths(prefix, resolution));
    }
    watch_list(context, prefix, paths)
}

/// The list of a prefix that has no toolkit: the paths where one may appear.
pub fn without_toolkit(context: &CommandContext, prefix: &Prefix, record: &Record) -> WatchList {
    let mut paths = install_paths(prefix, &record.request);
    paths.extend(record.result.outside.iter().cloned());
    paths.extend(SYSTEM_PATHS.map(|path| context.host.system_path(path)));
    watch_list(context, prefix, paths)
}

fn install_paths(prefix: &Prefix, request: &Request) -> Vec<Utf8PathBuf> {
    let mut paths = Vec::new();
    for install in [prefix.path.clone(), prefix.path.join(ROOT)].into_iter().chain(named(request)) {
        paths.extend(INSTALL_FOLDERS.map(|folder| install.join(folder)));
        paths.push(install.join("bin"));
        paths.push(install);
    }
    paths.extend(wheel_parents(prefix));
    paths.extend([COMPILER_DIR, WHEELS_DIR, COMPAT_DIR].map(|folder| prefix.path.join(folder)));
    paths
}

fn watch_list(context: &CommandContext, prefix: &Prefix, paths: Vec<Utf8PathBuf>) -> WatchList {
    let mut list = WatchList::default();
    // These times are from before detection, so a package that arrived during it counts as a change.
    for (folder, modified) in &context.package_times {
        list.add_as_of(folder, *modified);
    }
    prefix.awaited_user_folders(&context.host).into_iter().for_each(|folder| list.add(folder));
    // The journal of every change is in the prefix's top folder, so that one always differs.
    for path in paths.into_iter().filter(|path| *path != prefix.path) {
        if path.starts_with(&prefix.path) || !same_file(&path, &prefix.path) {
            list.add(path);
        }
    }
    list
}

fn toolkit_paths(toolkit: &Toolkit) -> Vec<Utf8PathBuf> {
    let mut paths = [toolkit.include_folders(), toolkit.library_folders()].concat();
    if let Some(nvcc) = &toolkit.nvcc {
        paths.extend(nvcc.path.ancestors().take(2).map(Utf8Path::to_owned));
    }
    // Copying a new version over an old one changes no folder.
    let addons = toolkit.components.iter().filter(|component| component.is_addon());
    paths.extend(addons.filter_map(|addon| addon.path.clone()));
    paths
}

/// The installs that the request names, as it spells them. One may be a link, which can be pointed elsewhere.
fn named(request: &Request) -> Vec<Utf8PathBuf> {
    let mut paths: Vec<Utf8PathBuf> = request.libraries.iter().filter_map(|library| library.root.clone()).collect();
    for choice in request.cuda.iter().chain(request.addons.values()) {
        if let Choice::Path(list) = choice {
            paths.extend(list.as_str().split(';').filter(|path| !path.is_empty()).map(Utf8PathBuf::from));
        }
    }
    paths
}

fn compiler_paths(prefix: &Prefix, resolution: &Resolution) -> Vec<Utf8PathBuf> {
    let own = prefix.path.join("bin");
    let verdicts = [&resolution.verdicts.nvcc, &resolution.verdicts.torch];
    let mut paths = Vec::new();
    for folder in resolution.record.result.compiler_folders.iter().chain([&own]) {
        paths.extend(["gcc", "g++"].map(|name| folder.join(name)));
        // If nvcc does not accept its default, a compiler that is installed later may change the choice.
        if verdicts.iter().any(|verdict| **verdict != Verdict::Accepted) {
            paths.push(folder.clone());
        }
    }
    for with in verdicts.iter().filter_map(|verdict| verdict.replacement()) {
        paths.extend([with.c.clone(), with.cxx.clone()]);
    }
    paths
}
