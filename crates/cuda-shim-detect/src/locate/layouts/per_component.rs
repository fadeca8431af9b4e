//! A folder per component: NVIDIA's archives unpacked side by side, and Nix's `;` list of store paths.

use camino::{Utf8Path, Utf8PathBuf};

use super::{Install, Layout, Packager, no_usual_place};
use crate::Version;
use crate::locate::Context;
use crate::locate::nvcc;
use crate::machine::real_path;

pub(super) static LAYOUT: Layout =
    Layout { name: "per-component", packager: Packager::Nvidia, read, usual_places: no_usual_place };

/// How the folders of the toolkit's components begin, in NVIDIA's archives and where they are renamed after them.
const COMPONENT_DIR_PREFIXES: [&str; 6] = ["cuda_", "libcu", "libnpp", "libnv", "cudnn", "nccl"];

fn read(context: &Context, folder: &Utf8Path) -> Vec<Install> {
    let is_component = |folder: &Utf8Path| {
        folder.file_name().is_some_and(|name| COMPONENT_DIR_PREFIXES.iter().any(|start| name.starts_with(start)))
    };
    // The compiler's or the runtime's folder stands for all those beside it.
    let stands_for_all =
        folder.file_name().is_some_and(|name| name.starts_with("cuda_nvcc") || name.starts_with("cuda_cudart"));
    let parent = folder.parent().filter(|_| stands_for_all).unwrap_or(folder);
    let listing = context.folders.list(parent);
    if listing.folders("cuda_cudart*").is_empty() {
        return Vec::new();
    }
    let folders: Vec<Utf8PathBuf> = listing.folders("*").into_iter().filter(|folder| is_component(folder)).collect();
    // Merging two versions of one component would mix releases, and only their user knows which belong together.
    let component = |folder: &Utf8PathBuf| folder.file_name()?.split('-').next().map(str::to_owned);
    let has_version = |folder: &Utf8PathBuf| {
        folder.file_name().is_some_and(|name| name.split('-').any(|part| Version::leading(part).is_some()))
    };
    if folders.windows(2).any(|pair| component(&pair[0]) == component(&pair[1]) && has_version(&pair[0])) {
        return Vec::new();
    }
    merged(context, parent, &folders).into_iter().collect()
}

/// The install made of the folders in a `;` list.
pub(crate) fn from_list(context: &Context, list: &Utf8Path) -> Option<Install> {
    let named =
        list.as_str().split(';').filter(|folder| !folder.is_empty()).map(|folder| context.host.absolute(folder));
    let mut folders: Vec<_> =
        named.filter(|folder| !nvcc::is_generated(folder)).filter_map(|folder| real_path(&folder).ok()).collect();
    // Some versions of Nix leave the compiler out of the list, and put it on PATH.
    if !folders.iter().any(|folder| folder.join("bin/nvcc").exists()) {
        // A refresh sees no PATH, but the list that the last install used ends in the compiler's folder.
        let lists = context.request.remembered.iter().filter_map(|list| list.as_str().rsplit_once(';'));
        let remembered = lists.map(|(_, last)| Utf8PathBuf::from(last)).filter(|top| top.join("bin/nvcc").exists());
        let on_path = context.host.programs("nvcc").filter_map(|program| real_path(program.parent()?.parent()?).ok());
        let mut tops = remembered.chain(on_path);
        let is_beside = |top: &Utf8PathBuf| folders.iter().any(|folder| folder.parent() == top.parent());
        folders.extend(tops.find(is_beside));
    }
    let path = folders.iter().map(|folder| folder.as_str()).collect::<Vec<_>>().join(";");
    merged(context, path.as_str().into(), &folders)
}

fn merged(context: &Context, path: &Utf8Path, folders: &[Utf8PathBuf]) -> Option<Install> {
    let mut install = Install::new(&LAYOUT, path);
    for folder in folders {
        if ["bin", "include", "lib", "lib64", "nvvm", "targets"].iter().any(|name| folder.join(name).is_dir()) {
            install.add_classic(context, folder, false);
        } else {
            // A list may also name the folders of the headers and of the libraries themselves.
            install.add_include(folder.clone(), true);
            install.add_lib(folder.clone(), true);
        }
    }
    Some(install).filter(|install| !install.is_empty())
}
