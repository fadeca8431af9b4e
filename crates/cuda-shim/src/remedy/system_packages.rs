//! Which of a distribution's packages, or of those in NVIDIA's repositories, meet a need.

use cuda_shim_detect::catalog::{self, ComponentSpec};
use cuda_shim_detect::formats::text;
use cuda_shim_detect::locate::Packager;
use cuda_shim_detect::{Defect, Host, Need, Requirement, Version};

use super::installer::titles;
use super::{Manager, Package, Remedy, Step};

/// The CUDA release in the `nvidia-cuda-toolkit` package, by `ID` and `VERSION_ID`.
const OWN_CUDA: [(&str, &str, [u32; 2]); 4] =
    [("debian", "12", [11, 8]), ("debian", "13", [12, 4]), ("ubuntu", "22.04", [11, 5]), ("ubuntu", "24.04", [12, 0])];

/// One piece of software other than CUDA, as each package manager names it.
pub struct Software {
    conda: String,
    apt: String,
    /// Also zypper's name.
    dnf: String,
    pacman: String,
}

impl Software {
    /// The names for conda, apt, dnf and pacman.
    pub fn new(names: [&str; 4]) -> Self {
        let [conda, apt, dnf, pacman] = names.map(str::to_owned);
        Self { conda, apt, dnf, pacman }
    }

    pub(super) fn on_conda_forge(&self) -> Vec<Package> {
        vec![Package::parse(&self.conda)]
    }
}

struct Distribution {
    manager: Manager,
    /// The CUDA release of its own packages, where that is known.
    cuda: Option<Version>,
}

/// `None` on a system with none of the managers that are known here.
fn distribution(host: &Host) -> Option<Distribution> {
    let os_release = text::read(&host.system_path("/etc/os-release")).unwrap_or_default();
    let value = |key: &str| {
        let line = os_release.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
        line.unwrap_or_default().trim_matches(['"', '\''])
    };
    let is_like = |family: &str| value("ID") == family || value("ID_LIKE").split(' ').any(|like| like == family);
    let has = |path: &str| host.system_path(path).exists();
    let manager = if is_like("arch") || has("/etc/arch-release") {
        Manager::Pacman
    } else if is_like("suse") {
        Manager::Zypper
    } else if is_like("fedora") || has("/etc/redhat-release") {
        Manager::Dnf
    } else if is_like("debian") || is_like("ubuntu") || has("/etc/debian_version") {
        Manager::Apt
    } else {
        return None;
    };
    let own = OWN_CUDA.into_iter().find(|(id, version, _)| (value("ID"), value("VERSION_ID")) == (*id, *version));
    Some(Distribution { manager, cuda: own.map(|(.., release)| Version::new(release)) })
}

pub(super) fn provide_software(host: &Host, software: &Software) -> Remedy {
    let Some(Distribution { manager, .. }) = distribution(host) else {
        return Remedy::manual(format!("install {}", software.pacman));
    };
    let name = match manager {
        Manager::Apt => &software.apt,
        Manager::Pacman => &software.pacman,
        _ => &software.dnf,
    };
    Step::Install { manager, packages: vec![Package::parse(name)] }.into()
}

/// `packager` made the system's install that falls short. Without one, a whole toolkit is wanted.
pub(super) fn provide(host: &Host, needs: &[Need], release: &Version, packager: Option<Packager>) -> Remedy {
    let by_hand = || Remedy::manual(format!("add {} for CUDA {release} with NVIDIA's installer", titles(needs)));
    let Some(Distribution { manager, cuda }) = distribution(host) else { return by_hand() };
    let is_own_release = packager.map_or(cuda.as_ref() == Some(release), |packager| packager == Packager::Distribution);
    let mut remedy = Remedy::default();
    let mut uses_nvidias = false;
    for need in needs {
        let Some(spec) = catalog::component(&need.component) else { continue };
        // A distribution has one version of each package, which need not be the one that was asked for.
        let own = match manager {
            _ if need.version.is_some() => None,
            Manager::Pacman if packager.is_some() => Some(if spec.addon.is_some() { &spec.name } else { "cuda" }),
            Manager::Apt if is_own_release => of_debian(spec, packager.is_none()),
            _ => None,
        };
        uses_nvidias |= own.is_none();
        let of_nvidia = || for_manager(&manager, of_nvidia(spec, need, release, packager.is_none()));
        let Some(packages) = own.map(|name| vec![Package::new(name, "")]).or_else(of_nvidia) else { return by_hand() };
        let manager = manager.clone();
        remedy.add(match need.defect {
            Defect::Damaged => Step::Reinstall { manager, packages },
            _ => Step::Install { manager, packages },
        });
    }
    if uses_nvidias {
        remedy.with_note("from NVIDIA's repository, which has to be set up first")
    } else if manager == Manager::Apt && packager.is_none() {
        remedy.with_note("from non-free, or Ubuntu's multiverse")
    } else {
        remedy
    }
}

/// Debian has no add-on but cuDNN.
fn of_debian(spec: &ComponentSpec, wants_whole_toolkit: bool) -> Option<&str> {
    match &spec.packages.debian {
        _ if spec.addon.is_none() && wants_whole_toolkit => Some("nvidia-cuda-toolkit"),
        Some(name) => Some(name),
        None => spec.addon.is_none().then_some("nvidia-cuda-dev"),
    }
}

/// The packages in NVIDIA's repository for apt.
fn of_nvidia(spec: &ComponentSpec, need: &Need, release: &Version, wants_whole_toolkit: bool) -> Vec<Package> {
    let separate = need.library.as_ref().and_then(|library| catalog::separate_package(library, release));
    let listed = separate.and_then(|packages| packages.nvidia.as_deref()).or(spec.packages.nvidia.as_deref());
    let listed = listed.unwrap_or("cuda-toolkit");
    let Some(addon) = &spec.addon else {
        let name = if wants_whole_toolkit { "cuda-toolkit" } else { name_in_release(listed, release) };
        return vec![Package::new(format!("{name}-{}-{}", release.major(), release.minor()), "")];
    };
    let newest = addon.newest_abi.range(..=release.major()).next_back().map(|(_, abi)| *abi);
    let abi = need.version.as_ref().and_then(Requirement::lowest).map(Version::major).or(newest);
    // cuDNN 8's packages carry the CUDA release in their version, and 9's in their name.
    let is_cudnn_8 = spec.name == "cudnn" && abi == Some(8);
    let names = if is_cudnn_8 { "libcudnn8=*+cuda{major}.? libcudnn8-dev=*+cuda{major}.?" } else { listed };
    let names =
        names.replace("{major}", &release.major().to_string()).replace("{abi}", &abi.unwrap_or_default().to_string());
    names.split(' ').map(Package::parse).collect()
}

/// NVIDIA split and renamed some packages over time.
fn name_in_release<'n>(name: &'n str, release: &Version) -> &'n str {
    match name {
        "cuda-crt" | "cuda-nvvm" if *release < Version::new([12, 2]) => "cuda-nvcc",
        "cuda-cccl" if *release >= Version::new([13, 3]) => "cccl",
        _ => name,
    }
}

/// apt's packages as `manager` has them. `None` where it could take one for another release.
fn for_manager(manager: &Manager, packages: Vec<Package>) -> Option<Vec<Package>> {
    match manager {
        Manager::Apt => return Some(packages),
        Manager::Dnf => {}
        // zypper has no version patterns, and NVIDIA no repository for pacman.
        Manager::Zypper if packages.iter().all(|package| package.version.is_empty()) => {}
        _ => return None,
    }
    // A versioned `-devel` package brings its run-time package, whose name differs from Debian's.
    let needed = packages.into_iter().filter(|package| package.version.is_empty() || package.name.ends_with("-dev"));
    Some(needed.map(|package| Package::new(package.name.replace("-dev", "-devel"), package.version)).collect())
}
