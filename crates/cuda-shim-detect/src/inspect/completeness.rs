//! The one check of what a toolkit lacks. Selection, `--require`, `install` and `doctor` all use it.

use std::sync::Arc;

use super::candidate::Contents;
use crate::catalog::{self, ComponentSpec};
use crate::locate::Context;
use crate::model::toolkit::{find_component, find_library};
use crate::{Component, Defect, Library, Need, Version};

/// Something that ordinary builds need, and that a toolkit lacks.
pub(crate) struct Gap {
    /// The component whose package has it.
    pub(crate) supplier: &'static str,
    /// The component that does not work without it.
    pub(crate) breaks: &'static str,
    /// What is missing, in words.
    pub(crate) missing: &'static str,
    /// What follows from that.
    pub(crate) effect: &'static str,
    /// Whether the rest of the supplier is there.
    is_damage: bool,
}

impl Gap {
    pub(crate) fn need(&self) -> Need {
        Need::new(self.supplier, if self.is_damage { Defect::Damaged } else { Defect::Missing })
    }
}

/// Every gap but the absence of nvcc itself.
pub(crate) fn gaps(context: &Context, contents: &Contents) -> Vec<Gap> {
    let lacks = |name: &str| contents.component(name).is_none();
    let lacks_tool = |folder: &str, name: &str| {
        contents.tool(&format!("{folder}/{}", context.host.platform().program(name))).is_none()
    };
    let mut gaps = Vec::new();
    let mut add = |supplier, breaks, missing, effect| {
        gaps.push(Gap { supplier, breaks, missing, effect, is_damage: !lacks(supplier) })
    };
    if lacks("cudart") {
        add("cudart", "nvcc", "cudart", "only the driver API can be used");
    }
    if lacks("crt") {
        add("crt", "nvcc", "crt/host_config.h", "cuda_runtime.h does not compile");
    }
    // From CUDA 12 on, cuda_fp16.h includes CCCL's nv/target.
    if lacks("cccl") {
        add("cccl", "nvcc", "CCCL", "Thrust, CUB and libcu++ (which cuda_fp16.h needs) do not compile");
    }
    if contents.nvcc.is_some() {
        if lacks("nvvm") || lacks_tool("nvvm/bin", "cicc") {
            add("nvvm", "nvcc", "libdevice or cicc", "nvcc compiles no kernel");
        }
        if lacks_tool("bin", "ptxas") {
            add("nvcc", "nvcc", "ptxas", "nvcc compiles no kernel");
        }
        // nvcc links every program to it unless told otherwise.
        if !lacks("cudart") && contents.library("cudart_static").is_none() {
            add("cudart", "nvcc", "the static runtime", "nvcc links no program");
        }
    }
    // NVRTC opens this library by name, so nothing else notices its absence.
    let has_shared_nvrtc = contents.library("nvrtc").is_some_and(|library| !library.is_static());
    if has_shared_nvrtc && contents.library("nvrtc-builtins").is_none() {
        add("nvrtc", "nvrtc", "libnvrtc-builtins", "NVRTC loads but compiles nothing");
    }
    gaps
}

/// Whether it has an nvcc, and all that nvcc needs.
pub(crate) fn compiles_kernels(context: &Context, contents: &Contents) -> bool {
    contents.nvcc.is_some() && gaps(context, contents).iter().all(|gap| gap.breaks != "nvcc")
}

/// Whether a C or C++ file can include `cuda_runtime.h`.
pub(crate) fn compiles_runtime(contents: &Contents) -> bool {
    contents.header("cuda_runtime.h").is_some() && contents.component("crt").is_some()
}

/// A name in `--require` that is not met.
pub(crate) struct Unmet {
    /// What is missing, in words.
    pub(crate) what: String,
    pub(crate) needs: Vec<Need>,
}

/// Each name in `--require`, with its component.
pub(crate) fn required<'c>(context: &'c Context) -> impl Iterator<Item = (&'c str, &'c Arc<ComponentSpec>)> {
    context.request.require.iter().filter_map(|asked| Some((asked.as_str(), context.catalog.named(asked)?)))
}

/// The components that `--require all` asks of a release.
pub(crate) fn required_by_all<'c>(context: &'c Context, release: &Version) -> Vec<(&'c str, &'c Arc<ComponentSpec>)> {
    if !context.request.require.iter().any(|asked| asked == catalog::ALL) {
        return Vec::new();
    }
    catalog::whole_toolkit(release, context.platform)
        .filter_map(|name| Some((name, context.catalog.named(name)?)))
        .collect()
}

/// The required components of the toolkit that are absent or do not work. Add-ons are chosen later.
pub(crate) fn unmet(context: &Context, contents: &Contents) -> Vec<Unmet> {
    let release = contents.component("driver").and_then(|driver| driver.version.as_ref());
    let of_all = release.into_iter().flat_map(|release| required_by_all(context, release));
    unmet_among(context, contents, required(context).chain(of_all))
}

/// The same for the components that `fix` aims at.
pub(crate) fn unmet_aim(context: &Context, contents: &Contents, aim: &[&str]) -> Vec<Unmet> {
    unmet_among(context, contents, aim.iter().filter_map(|name| Some((*name, context.catalog.named(name)?))))
}

fn unmet_among<'c>(
    context: &'c Context,
    contents: &Contents,
    wanted: impl Iterator<Item = (&'c str, &'c Arc<ComponentSpec>)>,
) -> Vec<Unmet> {
    // A cross build takes its tools from the build machine's toolkit.
    let is_cross = context.platform != context.host.platform();
    let mut unmet = Vec::new();
    for (asked, spec) in wanted.filter(|(_, spec)| spec.addon.is_none() && !(is_cross && spec.file.is_some())) {
        let mut gaps = gaps(context, contents);
        gaps.retain(|gap| gap.breaks == spec.name && spec.answers_to(asked));
        let mut needs: Vec<Need> = gaps.iter().map(Gap::need).collect();
        if !is_present(spec, asked, &contents.components, &contents.libraries) {
            needs.insert(0, Need::named(spec, asked));
            // One library's package need not bring the rest of its component.
            if contents.component(&spec.name).is_none() {
                needs.insert(0, Need::new(&spec.name, Defect::Missing));
            }
            unmet.push(Unmet { what: asked.to_owned(), needs });
        } else if let Some(gap) = gaps.first() {
            unmet.push(Unmet { what: format!("{} for {asked}", gap.missing), needs });
        }
    }
    unmet
}

/// Whether the component is there. A library's name, such as `cudart_static`, asks for that very library.
pub(crate) fn is_present(spec: &ComponentSpec, asked: &str, components: &[Component], libraries: &[Library]) -> bool {
    let has_library = |files: &[String]| files.iter().any(|file| find_library(libraries, file).is_some());
    find_component(components, &spec.name).is_some()
        && spec.library_named(asked).is_none_or(|library| has_library(&library.files))
}
