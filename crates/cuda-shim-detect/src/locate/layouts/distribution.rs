//! Debian's, Ubuntu's and Fedora's packages, mixed into `/usr`. NVIDIA's packages put add-ons there too.

use camino::{Utf8Path, Utf8PathBuf};

use super::{Install, Layout, Packager};
use crate::locate::Context;

pub(super) static LAYOUT: Layout =
    Layout { name: "distribution", packager: Packager::Distribution, read, usual_places };

/// Where Debian keeps what must not be on `PATH`.
const DEBIAN_PRIVATE_DIR: &str = "lib/nvidia-cuda-toolkit";

fn read(context: &Context, folder: &Utf8Path) -> Vec<Install> {
    // `lib/cuda` is Debian's nearly empty stand-in for a toolkit root, which people set `CUDA_HOME` to.
    let entry_points = ["usr", "usr/lib/cuda", "usr/include/cuda", &format!("usr/{DEBIAN_PRIVATE_DIR}")];
    let usr = folder.ancestors().find(|folder| folder.ends_with("usr"));
    let Some(usr) = usr.filter(|_| entry_points.iter().any(|entry| folder.ends_with(entry))) else { return Vec::new() };

    let multiarch = context.platform.multiarch();
    let private = usr.join(DEBIAN_PRIVATE_DIR);
    let mut install = Install::new(&LAYOUT, usr);
    install.add_bin(private.join("bin"), true);
    install.add_tools(context, usr, true);
    for cicc in [private.join("bin/cicc"), usr.join("bin/cicc"), usr.join("libexec/cuda/cicc")] {
        if !install.data.contains_key("nvvm/bin") {
            install.add_data("nvvm/bin/cicc", cicc);
        }
    }
    install.add_data("nvvm/libdevice", private.join("libdevice"));
    if usr.join("share/cuda/libdevice.10.bc").is_file() {
        install.add_data("nvvm/libdevice", usr.join("share/cuda"));
    }
    install.add_data("compute-sanitizer", private.join("compute-sanitizer"));

    // Older Fedora packages keep every header in this folder. Elsewhere it is libcu++'s.
    if usr.join("include/cuda/cuda.h").is_file() {
        install.add_include(usr.join("include/cuda"), false);
    }
    install.add_include(usr.join("include").join(&multiarch), true);
    install.add_include(usr.join("include"), true);
    for lib in [usr.join("lib").join(&multiarch), usr.join("lib64"), usr.join("lib")] {
        install.add_lib(lib, true);
    }
    install.add_extras(context, usr);
    addons_by_major(context, usr).into_iter().chain([install]).collect()
}

/// NVIDIA's packages of NVSHMEM and cuTENSOR keep the build for each CUDA major in folders of its own.
fn addons_by_major(context: &Context, usr: &Utf8Path) -> Vec<Install> {
    let mut installs = Vec::new();
    for lib in [usr.join("lib").join(context.platform.multiarch()), usr.join("lib64")] {
        for name in ["nvshmem", "libcutensor"] {
            for folder in context.folders.list(&lib.join(name)).folders("*") {
                let Some(major) = folder.file_name().and_then(|name| name.parse::<u32>().ok()) else { continue };
                let mut install =
                    Install { may_hold_toolkit: false, cuda_major: Some(major), ..Install::new(&LAYOUT, usr) };
                install.add_include(usr.join(format!("include/{name}_{major}")), false);
                install.add_include(usr.join(format!("include/{name}/{major}")), false);
                if install.include.is_empty() {
                    install.add_include(usr.join("include"), true);
                }
                install.add_lib(folder, false);
                installs.push(install);
            }
        }
    }
    installs
}

fn usual_places(context: &Context) -> Vec<Utf8PathBuf> {
    vec![context.host.system_path("/usr")]
}
