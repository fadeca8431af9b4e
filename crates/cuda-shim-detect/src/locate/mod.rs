//! The layouts that CUDA is installed in, one per file. Knowledge of them stops here.

mod classic;
mod conda;
pub(crate) mod conda_build;
mod distribution;
mod hpc_sdk;
mod per_component;
mod site;
mod wheels;
mod windows;

use camino::{Utf8Path, Utf8PathBuf};
pub(crate) use site::{Folder, Site};
pub(crate) use wheels::neighbour;

use crate::context::Context;
use crate::listing::real_path;
use crate::nvcc;

/// One way of laying CUDA out.
pub(crate) struct Layout {
    pub(crate) name: &'static str,
    pub(crate) packager: Packager,
    /// The installs of this layout at a folder; none if the folder is not laid out this way.
    read: fn(&Context, &Utf8Path) -> Vec<Site>,
    /// Where a system keeps such installs.
    usual_places: fn(&Context) -> Vec<Utf8PathBuf>,
}

/// Whose packages make up an install.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packager {
    Conda,
    Pip,
    Nvidia,
    Distribution,
}

/// The most particular first: a folder is read as the first layout that it fits.
static LAYOUTS: [&Layout; 7] = [
    &conda::LAYOUT,
    &wheels::LAYOUT,
    &hpc_sdk::LAYOUT,
    &distribution::LAYOUT,
    &windows::LAYOUT,
    &per_component::LAYOUT,
    &classic::LAYOUT,
];

pub(crate) fn packager(layout: &str) -> Packager {
    LAYOUTS.iter().find(|known| known.name == layout).map_or(Packager::Nvidia, |known| known.packager)
}

/// Where the system's installs may be.
pub(crate) fn usual_places(context: &Context) -> Vec<Utf8PathBuf> {
    // Any user may make `C:\usr`, and a Linux system's toolkits have no Windows libraries.
    let suits = |layout: &&&Layout| context.platform.is_windows() == std::ptr::eq(**layout, &windows::LAYOUT);
    LAYOUTS.iter().rev().filter(suits).flat_map(|layout| (layout.usual_places)(context)).collect()
}

/// The installs whose top folder is exactly `folder`.
pub(crate) fn sites_in(context: &Context, folder: &Utf8Path) -> Vec<Site> {
    let mut readings = LAYOUTS.iter().map(|layout| (layout.read)(context, folder));
    context.sites.at(folder, || readings.find(|sites| !sites.is_empty()).unwrap_or_default())
}

/// The installs that a user means by `path`: their top folder, a usual folder inside, a file there, or a `;` list.
pub(crate) fn sites_at(context: &Context, path: &Utf8Path) -> Vec<Site> {
    if path.as_str().contains(';') {
        return per_component::from_list(context, path).into_iter().collect();
    }
    if nvcc::is_generated(path) {
        return Vec::new();
    }
    if path.is_file() && path.file_stem().is_some_and(|name| name.contains("nvcc")) {
        let trail = nvcc::trail(path);
        // The real program's folder may be a package cache, so the nearest install that holds it wins.
        let holding = |step: &Utf8PathBuf| {
            let mut sites = sites_at(context, step.parent()?);
            sites.retain(|site| !site.may_hold_toolkit || site.nvcc(context).is_some());
            Some(sites).filter(|sites| sites.iter().any(|site| site.may_hold_toolkit))
        };
        return trail.iter().find_map(holding).unwrap_or_default();
    }
    let folder = if path.is_file() { path.parent().unwrap_or(path) } else { path };
    real_path(folder).map(|folder| sites_in(context, top_folder(context, &folder))).unwrap_or_default()
}

/// Climbs out of the folders that every layout has.
fn top_folder<'a>(context: &Context, folder: &'a Utf8Path) -> &'a Utf8Path {
    let multiarch = context.platform.multiarch();
    let inner = ["bin", "include", "lib", "lib64", "x64", "x86_64", "stubs", "targets", &multiarch];
    let is_inner = |folder: &Utf8Path| {
        folder.file_name().is_some_and(|name| inner.contains(&name))
            || folder.parent().is_some_and(|up| up.ends_with("targets"))
    };
    folder.ancestors().find(|folder| !is_inner(folder)).unwrap_or(folder)
}

fn nowhere(_: &Context) -> Vec<Utf8PathBuf> {
    Vec::new()
}
