//! One top folder with `bin`, `include` and `lib64`: NVIDIA's installers, Arch, Spack, modules and add-ons' tarballs.

use camino::{Utf8Path, Utf8PathBuf};

use super::{Install, Layout, Packager};
use crate::Version;
use crate::locate::Context;

pub(super) static LAYOUT: Layout = Layout { name: "nvidia", packager: Packager::Nvidia, read, usual_places };

fn read(context: &Context, top: &Utf8Path) -> Vec<Install> {
    // A prefix, or a folder such as /usr/local, holds other software too.
    let is_shared = context.prefix.is_some_and(|prefix| prefix.path == top)
        || top.ends_with("usr/local")
        || ["etc", "sbin", "pyvenv.cfg"].iter().any(|name| top.join(name).exists());
    let mut install = Install::new(&LAYOUT, top);
    install.add_classic(context, top, is_shared);
    if install.is_empty() {
        return Vec::new();
    }
    // cuTENSOR's tarball has `lib/11`, `lib/12` and so on.
    let by_major = context.folders.list(&top.join("lib")).folders("*").into_iter().filter_map(|folder| {
        let cuda_major = Some(folder.file_name()?.parse::<Version>().ok()?.major());
        let mut addons = Install { lib: Vec::new(), may_hold_toolkit: false, cuda_major, ..install.clone() };
        addons.add_lib(folder, false);
        Some(addons)
    });
    by_major.chain([install.clone()]).collect()
}

fn usual_places(context: &Context) -> Vec<Utf8PathBuf> {
    let parents = ["/usr/local", "/opt"].map(|parent| context.host.system_path(parent));
    let mut places: Vec<_> = parents.iter().flat_map(|parent| context.folders.list(parent).folders("cuda*")).collect();
    places.push(parents[0].clone());
    places
}
