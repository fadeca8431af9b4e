//! NVIDIA's Windows installers. The toolkit is a classic folder; cuDNN has a build for each CUDA release.

use camino::{Utf8Path, Utf8PathBuf};

use super::{Layout, Packager, Site};
use crate::Version;
use crate::context::Context;

pub(super) static LAYOUT: Layout = Layout { name: "windows", packager: Packager::Nvidia, read, usual_places };

/// Reads `include\<X.Y>`, `lib\<X.Y>\x64` and `bin\<X.Y>`.
fn read(context: &Context, top: &Utf8Path) -> Vec<Site> {
    if !context.platform.is_windows() {
        return Vec::new();
    }
    let site = |include: Utf8PathBuf| {
        let release = include.file_name()?.to_owned();
        let cuda_major = Some(release.parse::<Version>().ok()?.major());
        let mut site = Site { may_hold_toolkit: false, cuda_major, ..Site::new(&LAYOUT, top) };
        site.add_include(include, false);
        for folder in [format!("lib/{release}/x64"), format!("bin/{release}/x64"), format!("bin/{release}")] {
            site.add_lib(top.join(folder), false);
        }
        Some(site)
    };
    context.listings.of(&top.join("include")).folders("*").into_iter().filter_map(site).collect()
}

fn usual_places(context: &Context) -> Vec<Utf8PathBuf> {
    let named = context.host.variable("ProgramFiles").map(|folder| context.host.absolute(folder));
    let programs = named.unwrap_or_else(|| context.host.system_path("/Program Files"));
    let parents = ["NVIDIA GPU Computing Toolkit/CUDA", "NVIDIA/CUDNN"].map(|parent| programs.join(parent));
    let mut places: Vec<_> = parents.iter().flat_map(|parent| context.listings.of(parent).folders("v*")).collect();
    places.sort_by_key(|place| std::cmp::Reverse(place.file_name().and_then(|name| Version::leading(&name[1..]))));
    // The installer sets one of these for each release, wherever it is.
    let by_release = context.host.variables().filter(|(name, _)| name.starts_with("CUDA_PATH_V"));
    places.extend(by_release.map(|(_, folder)| context.host.absolute(folder)));
    places
}
