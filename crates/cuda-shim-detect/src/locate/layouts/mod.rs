//! The layouts that CUDA is installed in, one per file.

mod classic;
mod conda;
pub(crate) mod conda_build;
mod distribution;
pub(crate) mod fetched;
mod hpc_sdk;
pub(super) mod per_component;
pub(super) mod wheels;
mod windows;

use camino::{Utf8Path, Utf8PathBuf};

use super::Install;
use crate::locate::Context;

/// One way of laying CUDA out.
pub(crate) struct Layout {
    pub(crate) name: &'static str,
    pub(crate) packager: Packager,
    /// The installs of this layout at a folder; none if the folder is not laid out this way.
    pub(super) read: fn(&Context, &Utf8Path) -> Vec<Install>,
    /// Where a system keeps such installs.
    usual_places: fn(&Context) -> Vec<Utf8PathBuf>,
}

/// Whose packages make up an install.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packager {
    /// A conda channel's.
    Conda,
    /// Wheels.
    Pip,
    /// NVIDIA's installers and repositories.
    Nvidia,
    /// A Linux distribution's.
    Distribution,
}

/// The most particular first: a folder is read as the first layout that it fits.
pub(super) static LAYOUTS: [&Layout; 7] = [
    &conda::LAYOUT,
    &wheels::LAYOUT,
    &hpc_sdk::LAYOUT,
    &distribution::LAYOUT,
    &windows::LAYOUT,
    &per_component::LAYOUT,
    &classic::LAYOUT,
];

/// Whose packages the installs of a [layout](crate::Source::layout) are made of.
pub fn packager(layout: &str) -> Packager {
    LAYOUTS.iter().find(|known| known.name == layout).map_or(Packager::Nvidia, |known| known.packager)
}

/// Where the system's installs may be.
pub(crate) fn usual_places(context: &Context) -> Vec<Utf8PathBuf> {
    // Any user may make `C:\usr`, and a Linux system's toolkits have no Windows libraries.
    if context.platform.is_windows() {
        return (windows::LAYOUT.usual_places)(context);
    }
    let for_linux = LAYOUTS.iter().rev().filter(|layout| layout.name != windows::LAYOUT.name);
    for_linux.flat_map(|layout| (layout.usual_places)(context)).collect()
}

fn no_usual_place(_: &Context) -> Vec<Utf8PathBuf> {
    Vec::new()
}
