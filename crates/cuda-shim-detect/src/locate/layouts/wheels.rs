//! NVIDIA's wheels: a folder per component up to CUDA 12, one `cu13` tree from then on, and add-ons beside them.

use camino::{Utf8Path, Utf8PathBuf};

use super::{Install, Layout, Packager, no_usual_place};
use crate::Version;
use crate::catalog::{ComponentSpec, UNIFIED_WHEELS};
use crate::locate::Context;
use crate::locate::records::Records;
use crate::machine::interpreter::is_environment;
use crate::machine::python;
use crate::own_folders::WHEELS_DIR;

pub(super) static LAYOUT: Layout =
    Layout { name: "wheels", packager: Packager::Pip, read, usual_places: no_usual_place };

fn read(context: &Context, folder: &Utf8Path) -> Vec<Install> {
    if let Some(site_packages) = folder.ancestors().take(3).find(|folder| holds_wheels(context, folder)) {
        return installs_meant_by(folder, installs(context, site_packages));
    }
    let folders = match context.prefix {
        Some(prefix) if prefix.path == folder => prefix.site_packages.clone(),
        _ if is_environment(folder) => python::site_packages(folder),
        _ => Vec::new(),
    };
    folders.iter().flat_map(|folder| installs(context, folder)).collect()
}

/// Whether it is a `site-packages`, or a folder that `pip install --target` has filled.
fn holds_wheels(context: &Context, folder: &Utf8Path) -> bool {
    let has_records = || !context.folders.list(folder).matching("nvidia_*.dist-info").is_empty();
    is_site_packages(folder) || (folder.join("nvidia").is_dir() && has_records())
}

/// Those of `installs` that have files under `folder`. A toolkit brings the add-ons that are beside it.
fn installs_meant_by(folder: &Utf8Path, mut installs: Vec<Install>) -> Vec<Install> {
    let is_under_folder = |install: &Install| {
        let mut own_folders = install.include.iter().chain(&install.lib).chain(&install.bin);
        install.path.starts_with(folder) || own_folders.any(|own| own.path.starts_with(folder))
    };
    let means_toolkit = installs.iter().any(|install| install.may_hold_toolkit && is_under_folder(install));
    installs.retain(|install| is_under_folder(install) || (means_toolkit && !install.may_hold_toolkit));
    installs
}

/// The newest toolkit first, and add-ons last.
pub(super) fn installs(context: &Context, site_packages: &Utf8Path) -> Vec<Install> {
    let nvidia = site_packages.join("nvidia");
    let addon_folders: Vec<_> =
        context.catalog.addons().flat_map(|spec| folders_of(site_packages, &spec.name)).collect();
    let (mut trees, mut component_folders) = (Vec::new(), Vec::new());
    for folder in context.folders.list(&nvidia).folders("*") {
        if major_of_tree(&folder).is_some() {
            trees.push(folder);
        } else if !addon_folders.contains(&folder) && is_toolkit_component(context, &folder) {
            component_folders.push(folder);
        }
    }
    trees.sort_by_key(|tree| std::cmp::Reverse(major_of_tree(tree)));

    let install = |path: &Utf8Path, folders: &[Utf8PathBuf], may_hold_toolkit: bool| {
        let records = Records::Wheels(site_packages.to_owned());
        let mut install = Install { records, may_hold_toolkit, ..Install::new(&LAYOUT, path) };
        for folder in folders {
            install.add_tools(context, folder, false);
            install.add_libraries(context, folder, false);
        }
        install
    };
    let mut installs: Vec<Install> = trees.iter().map(|tree| install(tree, std::slice::from_ref(tree), true)).collect();
    installs.push(install(&nvidia, &component_folders, true));
    installs.extend(addon_folders.iter().map(|folder| install(folder, std::slice::from_ref(folder), false)));
    installs.retain(|install| !install.is_empty());
    installs
}

/// The 13 of `nvidia/cu13`.
pub(crate) fn major_of_tree(folder: &Utf8Path) -> Option<u32> {
    Some(folder.file_name()?.strip_prefix("cu")?.parse::<Version>().ok()?.major())
}

/// Other NVIDIA products, such as DALI, are in `nvidia` too.
fn is_toolkit_component(context: &Context, folder: &Utf8Path) -> bool {
    let name = folder.file_name().unwrap_or_default();
    name.starts_with("cuda_") || context.catalog.toolkit().any(|spec| name.starts_with(&spec.name))
}

/// The folders of the wheel that holds the library `name`.
fn folders_of(site_packages: &Utf8Path, name: &str) -> impl Iterator<Item = Utf8PathBuf> + use<> {
    let name = name.to_lowercase();
    let places = [format!("nvidia/{name}"), format!("nvidia/lib{name}"), format!("lib{name}"), name];
    places.map(|place| site_packages.join(place)).into_iter().filter(|folder| folder.is_dir())
}

/// The library `soname` in another wheel than the one that holds `library`. Only Python code ties such wheels together.
pub(crate) fn in_sibling_wheel(library: &Utf8Path, soname: &str) -> Option<Utf8PathBuf> {
    let site_packages = library.ancestors().find(|folder| is_site_packages(folder))?;
    let (name, _) = crate::formats::soname::split(soname)?;
    let mut files =
        folders_of(site_packages, name).flat_map(|folder| ["lib64", "lib"].map(|lib| folder.join(lib).join(soname)));
    files.find(|file| file.is_file())
}

fn is_site_packages(folder: &Utf8Path) -> bool {
    let is_fetched = folder.parent().is_some_and(|parent| parent.ends_with(WHEELS_DIR));
    is_fetched || ["site-packages", "dist-packages"].iter().any(|name| folder.ends_with(name))
}

/// Where a component's wheel for a CUDA major keeps its shared libraries, from `site-packages`.
pub fn wheel_library_folder(spec: &ComponentSpec, major: u32) -> Option<String> {
    if spec.libraries.is_empty() || spec.file.is_some() || spec.stub.is_some() {
        return None;
    }
    if major >= UNIFIED_WHEELS && spec.addon.is_none() {
        return Some(format!("nvidia/cu{major}/lib"));
    }
    let name = spec.packages.wheel.as_ref()?.replacen("nvidia-", "nvidia/", 1);
    Some(format!("{}/lib", name.replace('-', "_")))
}
