//! Debian's, Ubuntu's and Fedora's packages, mixed into `/usr`. NVIDIA's packages put add-ons there too.

use camino::{Utf8Path, Utf8PathBuf};

use super::{Install, Layout, Packager};
use crate::context::DetectContext;

pub(super) static LAYOUT: Layout =
    Layout { name: "distribution", packager: Packager::Distribution, read, usual_places };

/// Where Debian keeps what must not be on `PATH`.
const PRIVATE: &str = "lib/nvidia-cuda-toolkit";

fn read(context: &DetectContext, folder: &Utf8Path) -> Vec<Install> {
    // `lib/cuda` is Debian's nearly empty stand-in for a toolkit root, which people set `CUDA_HOME` to.
    let ways_in = ["usr", "usr/lib/cuda", "usr/include/cuda", &format!("usr/{PRIVATE}")];
    let usr = folder.ancestors().find(|folder| folder.ends_with("usr"));
    let Some(usr) = usr.filter(|_| ways_in.iter().any(|way| folder.ends_with(way))) else { return Vec::new() };

    let multiarch = context.platform.multiarch();
    let private = usr.join(PRIVATE);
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

    // Where this folder is not Fedora's old home of all the headers, it is libcu++'s.
    if usr.join("include/cuda/cuda.h").is_file() {
        install.add_include(usr.join("include/cuda"), false);
    }
    install.add_include(usr.join("include").join(&multiarch), true);
    install.add_include(usr.join("include"), true);
    for lib in [usr.join("lib").join(&multiarch), usr.join("lib64"), usr.join("lib")] {
        install.add_lib(lib, true);
    }
    install.add_extras(context, usr);
    vec![install]
}

fn usual_places(context: &DetectContext) -> Vec<Utf8PathBuf> {
    vec![context.host.system_path("/usr")]
}
