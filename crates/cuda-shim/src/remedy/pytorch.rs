//! Chooses another build of PyTorch, and words the command that gets it. Only the user runs that.

use std::cmp::Reverse;

use cuda_shim_detect::machine::distributions::{self, Distribution};
use cuda_shim_detect::packages::{PublishedBuilds, PyTorchBuild, PyTorchVersion, TORCH};
use cuda_shim_detect::{Cpu, Prefix, PrefixKind, Version};
use cuda_shim_render::arch::Gpu;
use itertools::Itertools;

use super::wheel_manager::{Index, WheelManager};
use super::{Installer, Manager, Package, Remedy, Step};
use crate::probe::driver::Driver;
use crate::ui::CommandLine;

/// A PyTorch that this driver runs on all of its GPUs or, if there is none, on the first.
pub fn replacement(installer: &Installer, driver: &Driver) -> Option<Remedy> {
    let first = driver.gpus.get(..1);
    replacement_for(installer, driver, &driver.gpus).or_else(|| replacement_for(installer, driver, first?))
}

/// A PyTorch that this driver runs on each of `gpus`. `None` if no such build is published.
pub fn replacement_for(installer: &Installer, driver: &Driver, gpus: &[Gpu]) -> Option<Remedy> {
    let installed = Installed::read(installer)?;
    let fits = |build: &&PyTorchBuild| {
        let architectures = build.architectures(installer.host.platform().cpu);
        let has_code = |gpu: &Gpu| architectures.iter().any(|number| gpu.capability.runs_machine_code(*number));
        // A driver runs the machine code of every release of its major.
        let suits_driver = driver.cuda.as_ref().is_none_or(|newest| build.cuda.major() <= newest.major());
        !architectures.is_empty() && suits_driver && gpus.iter().all(has_code)
    };
    let is_beyond_driver = |build: &PyTorchBuild| driver.cuda.as_ref().is_some_and(|newest| build.cuda > *newest);
    let changes_major =
        |build: &PyTorchBuild| installed.cuda.as_ref().is_some_and(|it| it.major() != build.cuda.major());

    if installed.is_from_conda() {
        let builds = PublishedBuilds::known().conda.iter().filter(fits);
        return Some(installed.conda_package(builds.min_by_key(|build| (changes_major(build), Reverse(&build.cuda)))?));
    }
    let best = installed.wheels().filter(|wheel| fits(&wheel.build)).min_by_key(|wheel| {
        let (is_older, distance) = installed.steps_to(wheel.version);
        let needs_index = !installed.can_take_from_pypi(wheel);
        Cost {
            needs_recent_pixi: needs_index && installed.prefix.kind == PrefixKind::Pixi,
            changes_version: distance > 0,
            steps_back: if is_older { distance } else { 0 },
            needs_index,
            is_beyond_driver: is_beyond_driver(wheel.build),
            distance,
            changes_major: changes_major(wheel.build),
            age: Reverse((&wheel.version.torch, &wheel.build.cuda)),
        }
    })?;
    Some(installed.install(&best, installed.can_take_from_pypi(&best)))
}

/// The builds of torchvision and torchaudio that go with the installed PyTorch. `None` for any other `extension`.
pub fn matching_companions(installer: &Installer, extension: &str) -> Option<Remedy> {
    let installed = Installed::read(installer).filter(|installed| !installed.is_from_conda())?;
    let wheel = installed
        .wheels()
        .find(|wheel| installed.steps_to(wheel.version).1 == 0 && Some(&wheel.build.cuda) == installed.cuda.as_ref())?;
    if !wheel.version.companions.contains_key(extension) {
        return None;
    }
    Some(installed.install(&wheel, installed.uses_pypi() && wheel.build.cuda == wheel.version.on_pypi))
}

/// One version, built for one CUDA release.
struct Wheel {
    version: &'static PyTorchVersion,
    build: &'static PyTorchBuild,
}

/// What speaks against a wheel. The fields are compared in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    /// Older versions of pixi take no index on the command line.
    needs_recent_pixi: bool,
    /// Other packages pin PyTorch's version and link to it.
    changes_version: bool,
    steps_back: u32,
    /// PyPI is within reach of every mirror.
    needs_index: bool,
    /// Its machine code would run, but no PTX that its NVRTC makes.
    is_beyond_driver: bool,
    distance: u32,
    changes_major: bool,
    age: Reverse<(&'static Version, &'static Version)>,
}

/// The prefix's PyTorch.
struct Installed<'a> {
    installer: &'a Installer<'a>,
    prefix: &'a Prefix,
    /// PyTorch itself, and those of its companions that are installed.
    packages: Vec<Distribution>,
    /// `None` for a CPU build.
    cuda: Option<Version>,
}

impl<'a> Installed<'a> {
    fn read(installer: &'a Installer<'a>) -> Option<Self> {
        let prefix = installer.prefix?;
        let versions = &PublishedBuilds::known().versions;
        let is_companion = |name: &String| versions.iter().any(|version| version.companions.contains_key(name));
        let all = distributions::installed(prefix).into_iter().unique_by(|package| package.name.clone());
        let packages = all.filter(|package| package.name == TORCH || is_companion(&package.name)).collect();
        Some(Self { installer, prefix, packages, cuda: prefix.torch_cuda().map(|cuda| cuda.release()) })
    }

    fn torch(&self) -> Option<&Distribution> {
        self.packages.iter().find(|package| package.name == TORCH)
    }

    /// Some conda packages leave no record of a wheel, and others one that names no installer.
    fn is_from_conda(&self) -> bool {
        self.prefix.is_conda() && self.torch().is_none_or(|torch| ["conda", ""].contains(&torch.installer().as_str()))
    }

    /// Every wheel for the prefix's Python.
    fn wheels(&self) -> impl Iterator<Item = Wheel> {
        let known = PublishedBuilds::known();
        let folder = self.prefix.own_site_packages().and_then(|folder| folder.parent()?.file_name());
        let python = folder.and_then(|name| Version::leading(name.strip_prefix("python")?)).filter(|it| it.minor() > 0);
        let pairs = known.versions.iter().cartesian_product(&known.wheels);
        pairs.map(|(version, build)| Wheel { version, build }).filter(move |Wheel { version, build }| {
            build.torch.accepts(&version.torch) && python.as_ref().is_none_or(|python| version.python.accepts(python))
        })
    }

    /// Whether `version` is older than the installed one, and how many minor versions lie between them.
    fn steps_to(&self, version: &PyTorchVersion) -> (bool, u32) {
        let Some(installed) = self.torch().and_then(Distribution::release) else { return (false, 0) };
        let wanted = version.torch.release();
        let number = |release: &Version| release.major().saturating_mul(100).saturating_add(release.minor());
        (wanted < installed, number(&wanted).abs_diff(number(&installed)))
    }

    /// A version with a label came from one of PyTorch's indexes, which a project's file then names.
    fn uses_pypi(&self) -> bool {
        let platform = self.installer.host.platform();
        let has_label = self.packages.iter().any(|package| package.version.contains('+'));
        !has_label && !platform.is_windows() && platform.cpu == Cpu::X86_64
    }

    /// Without a label, the installed version would satisfy the command whichever build it is.
    fn can_take_from_pypi(&self, wheel: &Wheel) -> bool {
        let is_installed = self.torch().is_some_and(|torch| torch.version == wheel.version.torch.to_string());
        self.uses_pypi() && wheel.build.cuda == wheel.version.on_pypi && !is_installed
    }

    fn install(&self, wheel: &Wheel, is_from_pypi: bool) -> Remedy {
        let label = wheel.build.label();
        let suffix = if is_from_pypi { String::new() } else { format!("+{label}") };
        let pinned = |name: &str, version: &Version| Package::new(name, format!("=={version}{suffix}"));
        let mut packages = vec![pinned(TORCH, &wheel.version.torch)];
        packages.extend(
            self.packages.iter().filter_map(|it| Some(pinned(&it.name, wheel.version.companions.get(&it.name)?))),
        );

        let index = Index { name: format!("pytorch-{label}"), address: PublishedBuilds::known().index_of(wheel.build) };
        let index = if is_from_pypi { None } else { Some(&index) };
        WheelManager::of(self.installer.host, self.prefix).install_from(index, &packages)
    }

    /// conda-forge starts the name of a build with its CUDA release, and the solver finds the companions.
    fn conda_package(&self, build: &PyTorchBuild) -> Remedy {
        let (major, minor) = (build.cuda.major(), build.cuda.minor());
        let packages = vec![Package::new("pytorch", format!(" {} cuda{major}{minor}*", build.torch.specifier()))];
        let manager = Manager::of_conda(self.installer.host, self.prefix);
        let mut remedy = Remedy::default();
        if let Manager::Pixi { project } = &manager {
            // pixi solves for the machine that the manifest describes, which has no GPU unless it says so.
            let words =
                ["pixi", "workspace", "system-requirements", "add", "--manifest-path", project.as_str(), "cuda"];
            remedy.add(Step::Run { command: CommandLine::new(words).with([major]) });
        }
        remedy.add(Step::Install { manager, packages });
        remedy
    }
}
