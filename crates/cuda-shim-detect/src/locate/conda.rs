//! conda environments: the toolkit in `targets/<arch>-linux`, flat, or in Windows' `Library`.

use camino::Utf8Path;

use super::site::target_folder;
use super::{Layout, Packager, Site, nowhere, wheels};
use crate::context::Context;
use crate::records::Records;

pub(super) static LAYOUT: Layout = Layout { name: "conda", packager: Packager::Conda, read, usual_places: nowhere };

fn read(context: &Context, folder: &Utf8Path) -> Vec<Site> {
    let prefix = if folder.ends_with("Library") { folder.parent().unwrap_or(folder) } else { folder };
    if !prefix.join("conda-meta").is_dir() {
        return Vec::new();
    }
    packages(context, prefix, prefix).into_iter().chain((wheels::LAYOUT.read)(context, prefix)).collect()
}

/// The conda packages of an environment: the toolkit's site, then the add-ons'.
pub(super) fn packages(context: &Context, tools: &Utf8Path, libraries: &Utf8Path) -> Vec<Site> {
    let top =
        |prefix: &Utf8Path| if context.platform.is_windows() { prefix.join("Library") } else { prefix.to_owned() };
    let empty = Site { records: Records::Conda(libraries.join("conda-meta")), ..Site::new(&LAYOUT, libraries) };

    let mut toolkit = empty.clone();
    // `cudatoolkit-dev` runs NVIDIA's installer into this folder, and links only some of it into the environment.
    let unpacked = tools.join("pkgs/cuda-toolkit");
    if unpacked.join("bin").is_dir() {
        toolkit.add_classic(context, &unpacked, false);
    }
    toolkit.add_tools(context, &top(tools), true);
    for prefix in [libraries, tools] {
        match target_folder(context, prefix) {
            Some(target) => toolkit.add_libraries(context, &target, false),
            None => toolkit.add_libraries(context, &top(prefix), true),
        }
        // Windows' packages for CUDA 12 keep CCCL here.
        toolkit.add_include(top(prefix).join("include/targets/x64"), false);
    }
    toolkit.add_extras(context, &top(tools));

    let mut addons = Site { may_hold_toolkit: false, ..empty };
    addons.add_libraries(context, &top(libraries), true);
    vec![toolkit, addons]
}
