//! The HPC SDK: `<release>/cuda/X.Y`, with the math libraries in `math_libs/X.Y` and NCCL in `comm_libs/X.Y`.

use camino::{Utf8Path, Utf8PathBuf};

use super::{Install, Layout, Packager};
use crate::Version;
use crate::locate::Context;
use crate::machine::real_path;

pub(super) static LAYOUT: Layout = Layout { name: "hpc-sdk", packager: Packager::Nvidia, read, usual_places };

fn read(context: &Context, folder: &Utf8Path) -> Vec<Install> {
    let is_sdk = |top: &&Utf8Path| top.join("math_libs").is_dir() && top.join("cuda").is_dir();
    let Some(sdk) = folder.ancestors().take(4).find(is_sdk) else { return Vec::new() };
    let release = |folder: &Utf8Path| folder.file_name()?.parse::<Version>().ok();
    let named = folder.strip_prefix(sdk).ok().and_then(|inside| inside.ancestors().find_map(release));
    // `cuda/bin` is a link into the SDK's default release.
    let default = real_path(&sdk.join("cuda/bin")).ok().and_then(|bin| release(bin.parent()?));

    let mut releases: Vec<Version> =
        context.folders.list(&sdk.join("cuda")).folders("*").iter().filter_map(|folder| release(folder)).collect();
    releases.retain(|release| named.as_ref().is_none_or(|named| named == release));
    releases.sort_by_key(|release| std::cmp::Reverse((Some(release) == default.as_ref(), release.clone())));
    releases.iter().flat_map(|release| installs(context, sdk, release)).collect()
}

fn installs(context: &Context, sdk: &Utf8Path, release: &Version) -> Vec<Install> {
    let component = |name: &str| sdk.join(name).join(release.to_string());
    let mut toolkit = Install::new(&LAYOUT, &component("cuda"));
    toolkit.add_classic(context, &component("cuda"), false);
    toolkit.add_classic(context, &component("math_libs"), false);
    let addons = ["nccl", "nvshmem"].map(|name| {
        let folder = component("comm_libs").join(name);
        let mut install =
            Install { may_hold_toolkit: false, cuda_major: Some(release.major()), ..Install::new(&LAYOUT, &folder) };
        install.add_libraries(context, &folder, false);
        install
    });
    std::iter::once(toolkit).chain(addons).collect()
}

fn usual_places(context: &Context) -> Vec<Utf8PathBuf> {
    let systems = context.folders.list(&context.host.system_path("/opt/nvidia/hpc_sdk")).folders("Linux_*");
    systems.iter().flat_map(|system| context.folders.list(system).folders("*")).collect()
}
