//! conda environments: the toolkit in `targets/<arch>-linux`, flat, or in Windows' `Library`.

use camino::Utf8Path;

use super::{Install, Layout, Packager, no_usual_place, wheels};
use crate::locate::Context;
use crate::locate::install::target_folder;
use crate::locate::records::Records;

pub(super) static LAYOUT: Layout =
    Layout { name: "conda", packager: Packager::Conda, read, usual_places: no_usual_place };

fn read(context: &Context, folder: &Utf8Path) -> Vec<Install> {
    let prefix = if folder.ends_with("Library") { folder.parent().unwrap_or(folder) } else { folder };
    if !prefix.join("conda-meta").is_dir() {
        return Vec::new();
    }
    packages(context, prefix, prefix).into_iter().chain((wheels::LAYOUT.read)(context, prefix)).collect()
}

/// The conda packages of an environment: the toolkit's install, then the add-ons'.
///
/// `tools` and `libraries` are one prefix, except during a conda build.
pub(super) fn packages(context: &Context, tools: &Utf8Path, libraries: &Utf8Path) -> Vec<Install> {
    let top =
        |prefix: &Utf8Path| if context.platform.is_windows() { prefix.join("Library") } else { prefix.to_owned() };

    let empty = Install { records: Records::Conda(libraries.join("conda-meta")), ..Install::new(&LAYOUT, libraries) };

    // conda-forge's nvcc hook adds the toolkit's folders to `CFLAGS`.
    let mut toolkit = Install { may_hold_addons: false, exports_headers: true, ..empty.clone() };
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

    let mut addons = Install { may_hold_toolkit: false, ..empty };
    addons.add_libraries(context, &top(libraries), true);
    vec![toolkit, addons]
}
