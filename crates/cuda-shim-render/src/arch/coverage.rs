//! Whether the code in a binary runs on a GPU and its driver.

use std::collections::BTreeSet;

use cuda_shim_detect::Version;
use cuda_shim_detect::formats::fatbin::{ContainerGroup, Features, GpuCode, Image};

use super::Capability;

/// How a binary's code suits one GPU, the best first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coverage {
    /// It has machine code for the GPU, or PTX that the driver compiles.
    Runs,
    /// Only its PTX suits the GPU, and that takes a driver for this CUDA release.
    NeedsDriver(Version),
    /// Nothing in it suits the GPU.
    NoCode,
}

impl Coverage {
    /// `driver` is the newest CUDA release that the driver supports, if that is known.
    pub fn of(code: &GpuCode, gpu: Capability, driver: Option<&Version>) -> Self {
        deciding_sets(code).iter().map(|groups| Self::of_half(groups, gpu, driver)).min().unwrap_or(Self::Runs)
    }

    /// The best that at least half of these containers reach.
    fn of_half(groups: &[&ContainerGroup], gpu: Capability, driver: Option<&Version>) -> Self {
        let of_group = |group: &ContainerGroup| {
            group.images.iter().map(|image| Self::of_image(image, gpu, driver)).min().unwrap_or(Self::NoCode)
        };
        let reached: BTreeSet<Self> = groups.iter().map(|group| of_group(group)).collect();
        reached
            .into_iter()
            .find(|best| holds_for_half(groups, |group| of_group(group) <= *best))
            .unwrap_or(Self::NoCode)
    }

    fn of_image(image: &Image, gpu: Capability, driver: Option<&Version>) -> Self {
        let suits_gpu = match (image.features, &image.ptx) {
            (Features::Specific, _) => image.architecture == gpu.number(),
            (Features::Portable, Some(_)) => image.architecture <= gpu.number(),
            (Features::Portable, None) | (Features::Family, _) => gpu.runs_machine_code(image.architecture),
        };
        match image.ptx.as_ref().map(first_release_with_ptx) {
            _ if !suits_gpu => Self::NoCode,
            Some(release) if driver.is_some_and(|driver| *driver < release) => Self::NeedsDriver(release),
            _ => Self::Runs,
        }
    }
}

/// The containers of which half decide: all of them, and then only those with portable code.
///
/// A library has some kernels for one architecture only, and nvcc's link adds a container that never has PTX. In ONNX
/// Runtime, half of the containers are for `sm_90a` alone.
fn deciding_sets(code: &GpuCode) -> Vec<Vec<&ContainerGroup>> {
    let is_portable = |group: &&ContainerGroup| group.images.iter().any(|image| image.features == Features::Portable);
    let sets = [code.groups.iter().collect::<Vec<_>>(), code.groups.iter().filter(is_portable).collect()];
    sets.into_iter().filter(|groups| !groups.is_empty()).collect()
}

fn holds_for_half(groups: &[&ContainerGroup], holds: impl Fn(&ContainerGroup) -> bool) -> bool {
    let count = |group: &&ContainerGroup| u64::from(group.count);
    2 * groups.iter().filter(|group| holds(group)).map(count).sum::<u64>() >= groups.iter().map(count).sum()
}

/// By the release history in NVIDIA's PTX manual: 7.n came with CUDA 11.n, and so on, but CUDA 12.6 brought none.
fn first_release_with_ptx(ptx: &Version) -> Version {
    let skipped = u32::from(ptx.major() == 8 && ptx.minor() >= 6);
    Version::new([ptx.major().saturating_add(4), ptx.minor().saturating_add(skipped)])
}

/// What at least half of the containers hold, such as `machine code for sm_80, sm_90a, and PTX for compute_90`.
pub fn describe_code(code: &GpuCode) -> String {
    let sets = deciding_sets(code);
    let is_usual =
        |image: &Image| sets.iter().any(|groups| holds_for_half(groups, |group| group.images.contains(image)));
    let mut images: BTreeSet<&Image> = code.groups.iter().flat_map(|group| &group.images).collect();
    // A library of specialised kernels has no architecture in most of its containers.
    if images.iter().any(|image| is_usual(image)) {
        images.retain(|image| is_usual(image));
    }
    let names = |is_ptx: bool, start: &str| {
        let of_kind = images.iter().filter(|image| image.ptx.is_some() == is_ptx);
        let names = of_kind.map(|image| format!("{start}_{}{}", image.architecture, image.features.suffix()));
        names.collect::<Vec<_>>().join(", ")
    };
    match (names(false, "sm"), names(true, "compute")) {
        (machine_code, ptx) if ptx.is_empty() => format!("machine code for {machine_code}, and no PTX"),
        (machine_code, ptx) if machine_code.is_empty() => format!("only PTX, for {ptx}"),
        (machine_code, ptx) => format!("machine code for {machine_code}, and PTX for {ptx}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_image_runs_where_cudas_rules_say() {
        use Features::{Family, Portable, Specific};
        for (architecture, features, is_ptx, expected) in [
            (80, Portable, false, &[80, 89][..]),
            (86, Portable, false, &[89]),
            (89, Portable, true, &[89, 90, 100, 103, 120, 121]),
            (90, Specific, false, &[90]),
            (100, Specific, true, &[100]),
            (100, Family, false, &[100, 103]),
            (100, Family, true, &[100, 103]),
            (121, Family, true, &[121]),
        ] {
            let image = Image { ptx: is_ptx.then(|| Version::new([8, 8])), architecture, features };
            let mut gpus = vec![75, 80, 89, 90, 100, 103, 120, 121];
            gpus.retain(|gpu| Coverage::of_image(&image, Capability(*gpu), None) == Coverage::Runs);
            assert_eq!(gpus, expected, "{image:?}");
        }
    }

    #[test]
    fn many_kernels_for_one_gpu_alone_do_not_outvote_the_portable_ones() {
        let group = |count, architectures: &[u32], features| {
            let image = |architecture: &u32| Image { ptx: None, architecture: *architecture, features };
            ContainerGroup { images: architectures.iter().map(image).collect(), count }
        };
        let groups = vec![
            group(292, &[90], Features::Specific),
            group(227, &[75, 80, 90], Features::Portable),
            group(93, &[80, 90], Features::Portable),
            group(9, &[120], Features::Portable),
        ];
        let code = GpuCode { groups };
        let runs = [61, 75, 89, 90, 120].map(|gpu| Coverage::of(&code, Capability(gpu), None) == Coverage::Runs);
        assert_eq!(runs, [false, true, true, true, false]);
    }

    #[test]
    fn each_version_of_ptx_has_its_release() {
        for (ptx, release) in [("7.8", "11.8"), ("8.5", "12.5"), ("8.7", "12.8"), ("8.8", "12.9"), ("9.2", "13.2")] {
            assert_eq!(first_release_with_ptx(&ptx.parse().unwrap()).to_string(), release);
        }
    }
}
