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
    ///
    /// Half of the containers decide. A library has some kernels for one architecture only, and nvcc's link adds a
    /// container that never has PTX.
    pub fn of(code: &GpuCode, gpu: Capability, driver: Option<&Version>) -> Self {
        let of_group = |group: &ContainerGroup| {
            let best = group.images.iter().map(|image| Self::of_image(image, gpu, driver)).min();
            (best.unwrap_or(Self::NoCode), u64::from(group.count))
        };
        let mut groups: Vec<_> = code.groups.iter().map(of_group).collect();
        groups.sort();
        let total: u64 = groups.iter().map(|(_, count)| count).sum();
        let mut covered = 0;
        for (coverage, count) in groups {
            covered += count;
            if 2 * covered >= total {
                return coverage;
            }
        }
        Self::Runs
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

/// By the release history in NVIDIA's PTX manual: 7.n came with CUDA 11.n, and so on, but CUDA 12.6 brought none.
fn first_release_with_ptx(ptx: &Version) -> Version {
    let skipped = u32::from(ptx.major() == 8 && ptx.minor() >= 6);
    Version::new([ptx.major().saturating_add(4), ptx.minor().saturating_add(skipped)])
}

/// What at least half of the containers hold, such as `machine code for sm_80, sm_90a, and PTX for compute_90`.
pub fn describe_code(code: &GpuCode) -> String {
    let count_with = |image: &Image| -> u64 {
        code.groups.iter().filter(|group| group.images.contains(image)).map(|group| u64::from(group.count)).sum()
    };
    let total: u64 = code.groups.iter().map(|group| u64::from(group.count)).sum();
    let mut images: BTreeSet<&Image> = code.groups.iter().flat_map(|group| &group.images).collect();
    // A library of specialised kernels has no architecture in most of its containers.
    if images.iter().any(|image| 2 * count_with(image) >= total) {
        images.retain(|image| 2 * count_with(image) >= total);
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
    fn each_version_of_ptx_has_its_release() {
        for (ptx, release) in [("7.8", "11.8"), ("8.5", "12.5"), ("8.7", "12.8"), ("8.8", "12.9"), ("9.2", "13.2")] {
            assert_eq!(first_release_with_ptx(&ptx.parse().unwrap()).to_string(), release);
        }
    }
}
