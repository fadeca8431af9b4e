//! NVIDIA's Windows installers. The toolkit is a classic folder; cuDNN has a build for each CUDA release.

use camino::{Utf8Path, Utf8PathBuf};

use super::{Install, Layout, Packager};
use crate::Version;
use crate::locate::Context;

pub(super) static LAYOUT: Layout = Layout { name: "windows", packager: Packager::Nvidia, read, usual_places };

/// Reads `include\<X.Y>`, `lib\<X.Y>\x64` and `bin\<X.Y>`.
fn read(context: &Context, top: &Utf8Path) -> Vec<Install> {
    if !context.platform.is_windows() {
        return Vec::new();
    }
    let install = |include: Utf8PathBuf| {
        let release = include.file_name()?.to_owned();
        let cuda_major = Some(release.parse::<Version>().ok()?.major());
        let mut install = Install { may_hold_toolkit: false, cuda_major, ..Install::new(&LAYOUT, top) };
        install.add_include(include, false);
        for folder in [format!("lib/{release}/x64"), format!("bin/{release}/x64"), format!("bin/{release}")] {
            install.add_lib(top.join(folder), false);
        }
        Some(install)
    };
    context.folders.list(&top.join("include")).folders("*").into_iter().filter_map(install).collect()
}

fn usual_places(context: &Context) -> Vec<Utf8PathBuf> {
    let named = context.host.variable("ProgramFiles").map(|folder| context.host.absolute(folder));
    let programs = named.unwrap_or_else(|| context.host.system_path("/Program Files"));
    let parents = ["NVIDIA GPU Computing Toolkit/CUDA", "NVIDIA/CUDNN"].map(|parent| programs.join(parent));
    let mut places: Vec<_> = parents.iter().flat_map(|parent| context.folders.list(parent).folders("v*")).collect();
    places.sort_by_key(|place| std::cmp::Reverse(place.file_name().and_then(|name| Version::leading(&name[1..]))));
    // The installer sets one of these for each release, wherever it is.
    let by_release = context.host.variables().filter(|(name, _)| name.starts_with("CUDA_PATH_V"));
    places.extend(by_release.map(|(_, folder)| context.host.absolute(folder)));
    places
}
