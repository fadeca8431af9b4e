//! Decides where a missing component goes, and so which package manager installs it.

use super::managers::{self, Manager};
use super::{CommandLine, Package, Packages, Remedy, Step, conda_forge, system_packages, wheels};
use crate::catalog::{self, ComponentSpec};
use crate::locate::{self, Packager};
use crate::machine::COMPILER_DIR;
use crate::machine::interpreter::is_environment;
use crate::needs::CudaLibrary;
use crate::{Host, Prefix, PrefixKind, Request, Requirement, Source, Version};

/// The first CUDA major whose compiler and headers conda-forge has.
const FIRST_ON_CONDA_FORGE: u32 = 12;

/// A component that is to be installed or repaired.
#[derive(Clone, Copy)]
pub struct Need<'a> {
    /// The component.
    pub component: &'a ComponentSpec,
    /// One of its libraries, if that very library is wanted.
    pub library: Option<&'a str>,
    /// The version that an add-on must have.
    pub version: Option<&'a Requirement>,
    /// What is wrong now.
    pub reason: Reason,
}

/// Why a component is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Nothing of it was found.
    Missing,
    /// Some of its files are gone, broken or another package's.
    Damaged,
    /// It is whole, and of another version than the toolkit or the request calls for.
    WrongVersion,
    /// It is an add-on for another CUDA major, which may have overwritten the right one.
    WrongMajor,
}

impl<'a> Need<'a> {
    /// The whole of a component.
    pub fn new(component: &'a ComponentSpec, reason: Reason) -> Self {
        Self { component, library: None, version: None, reason }
    }

    /// What `--require name` asks of a component.
    pub fn named(component: &'a ComponentSpec, name: &str) -> Self {
        let library = component.library_named(name).map(|library| library.name.as_str());
        Self { library, ..Self::new(component, Reason::Missing) }
    }

    /// The packages of the library, if it is shipped apart from its component.
    pub(super) fn separate(&self, release: &Version) -> Option<&'static catalog::Packages> {
        catalog::separate_package(self.library?, release)
    }

    /// The version that an add-on must have, as pip and conda write it after a name.
    pub(super) fn specifier(&self) -> String {
        self.version.map(Requirement::specifier).unwrap_or_default()
    }
}

/// Makes remedies for one machine and prefix. It reads the disk only when it is asked for one.
#[derive(Clone, Copy)]
pub struct Installer<'a> {
    /// The shell whose package managers are used.
    pub host: &'a Host,
    /// Where packages go, if they can.
    pub prefix: Option<&'a Prefix>,
    /// What a printed `cuda-shim fix` has to repeat.
    pub request: &'a Request,
    /// Whether to use conda-forge's packages in a plain prefix, where the system's would need root.
    pub avoids_root: bool,
}

impl<'a> Installer<'a> {
    /// An installer that leaves a system's toolkit to the system's package manager, unless the prefix has one.
    pub fn new(host: &'a Host, prefix: Option<&'a Prefix>, request: &'a Request) -> Self {
        Self { host, prefix, request, avoids_root: false }
    }

    /// The remedy that meets `needs` for a toolkit of `release`. `source` is the install that falls short, if there is one.
    pub fn provide(&self, needs: &[Need], release: &Version, source: Option<&Source>) -> Remedy {
        let mut remedy = Remedy::default();
        let mut packaged = Vec::new();
        for need in needs {
            match without_package(need, release) {
                Some(advice) => remedy.add(Step::Manual { text: advice }),
                None => packaged.push(*need),
            }
        }
        if packaged.is_empty() {
            return remedy;
        }
        let provided = self.provide_packaged(&packaged, release, source);
        Remedy { note: provided.note.clone(), ..Remedy::merged([&provided, &remedy]) }
    }

    /// As [`Self::provide`], for missing libraries. An add-on is held to the versions that have the SONAME.
    pub fn provide_libraries(&self, libraries: &[&CudaLibrary], release: &Version, source: Option<&Source>) -> Remedy {
        let versions: Vec<Option<Requirement>> =
            libraries.iter().map(|library| library.wheel_versions().filter(|_| library.is_addon())).collect();
        let mut needs = Vec::new();
        for (library, version) in libraries.iter().zip(&versions) {
            needs.push(Need { version: version.as_ref(), ..Need::new(library.component, Reason::Missing) });
        }
        self.provide(&needs, release, source)
    }

    fn provide_packaged(&self, needs: &[Need], release: &Version, source: Option<&Source>) -> Remedy {
        let is_repair = needs.iter().all(|need| need.reason != Reason::Missing);
        let outside = source.filter(|source| self.prefix.is_none_or(|prefix| !is_in_prefix(source, prefix)));
        // The prefix's packages are joined with any toolkit of their release, so they need no root.
        let fills_in = |prefix: &&Prefix| has_package_manager(prefix) || outside.is_none() || self.avoids_root;
        match (self.prefix.filter(fills_in), outside) {
            (_, Some(outside)) if is_repair && !self.avoids_root => self.in_other_install(needs, release, outside),
            (Some(prefix), _) => self.in_prefix(prefix, needs, release, source.filter(|_| outside.is_none())),
            (None, Some(outside)) => self.in_other_install(needs, release, outside),
            (None, None) => self.in_compiler_dir(needs, release),
        }
    }

    /// `own` is the prefix's install that falls short, if it has one.
    fn in_prefix(&self, prefix: &Prefix, needs: &[Need], release: &Version, own: Option<&Source>) -> Remedy {
        let is_compiler_dir = own.is_some_and(|own| own.path.starts_with(prefix.path.join(COMPILER_DIR)));
        if is_compiler_dir && needs.iter().all(|need| need.reason != Reason::Missing) {
            return self.in_compiler_dir(needs, release);
        }
        let has_wheels = match own.filter(|_| !is_compiler_dir) {
            Some(own) => locate::packager(own.layout) == Packager::Pip,
            None => wheels::are_in(prefix),
        };
        // PyTorch pins the wheels of its own minor release, so another minor has to come from conda-forge.
        let is_pinned =
            prefix.torch_cuda().is_some_and(|torch| torch.major() == release.major() && torch.release() != *release);
        let is_of_toolkit = needs.iter().any(|need| need.component.addon.is_none());
        if has_wheels && is_pinned && is_of_toolkit && (own.is_none() || is_compiler_dir) {
            return self.in_compiler_dir(needs, release);
        }
        match prefix.kind {
            PrefixKind::Conda | PrefixKind::Pixi if !has_wheels => self.with_conda(prefix, needs, release),
            PrefixKind::Plain if !has_wheels && !has_package_manager(prefix) => self.in_compiler_dir(needs, release),
            _ => self.with_wheels(prefix, needs, release),
        }
    }

    fn in_other_install(&self, needs: &[Need], release: &Version, source: &Source) -> Remedy {
        let packager = locate::packager(source.layout);
        if matches!(packager, Packager::Nvidia | Packager::Distribution) {
            return system_packages::provide(self.host, needs, release, Some(packager));
        }
        let environment = source.path.ancestors().find(|folder| is_environment(folder));
        match environment.and_then(|folder| Prefix::open(folder).ok()) {
            Some(owner) => Installer { prefix: Some(&owner), ..*self }.in_prefix(&owner, needs, release, Some(source)),
            None => Remedy::manual(format!(
                "install the wheels of {} for CUDA {release} beside {}",
                titles(needs),
                source.path
            )),
        }
    }

    fn with_wheels(&self, prefix: &Prefix, needs: &[Need], release: &Version) -> Remedy {
        let (mut with_wheel, without): (Vec<Need>, Vec<Need>) =
            needs.iter().partition(|need| wheels::name(need, release).is_some());
        if release.major() >= FIRST_ON_CONDA_FORGE && without.iter().any(|need| need.component.name == "nvcc") {
            with_wheel.retain(|need| need.reason != Reason::Missing || !conda_forge::comes_with_nvcc(need));
        }
        let mut remedy = wheels::provide(&managers::for_wheels(self.host, prefix), prefix, &with_wheel, release);
        if !without.is_empty() {
            let rest = self.in_compiler_dir(&without, release);
            remedy = Remedy { note: rest.note.clone(), ..Remedy::merged([&remedy, &rest]) };
        }
        remedy
    }

    fn with_conda(&self, prefix: &Prefix, needs: &[Need], release: &Version) -> Remedy {
        let (on_conda_forge, others) = split_by_conda_forge(needs, release);
        let remedy = conda_forge::provide(&managers::for_conda(self.host, prefix), prefix, &on_conda_forge, release);
        self.with_system_for(&others, release, &remedy)
    }

    fn in_compiler_dir(&self, needs: &[Need], release: &Version) -> Remedy {
        let (on_conda_forge, others) = split_by_conda_forge(needs, release);
        let mut remedy = Remedy::default();
        let packages = conda_forge::for_compiler_dir(&on_conda_forge, release);
        remedy.add(Step::InstallCompiler { packages, command: self.fix_command() });
        self.with_system_for(&others, release, &remedy)
    }

    /// `remedy`, and then the system's packages for what nothing else has.
    fn with_system_for(&self, needs: &[Need], release: &Version, remedy: &Remedy) -> Remedy {
        if needs.is_empty() {
            return remedy.clone();
        }
        let system = system_packages::provide(self.host, needs, release, None);
        let merged = Remedy { note: system.note.clone(), ..Remedy::merged([remedy, &system]) };
        merged.with_note(format!("conda-forge has no {} for CUDA {release}", titles(needs)))
    }

    /// The remedy that installs a library other than CUDA: into the prefix if that is conda's, else into the system.
    pub fn provide_other(&self, packages: &Packages) -> Remedy {
        match self.prefix.filter(|prefix| prefix.is_conda()) {
            Some(prefix) => install_step(managers::for_conda(self.host, prefix), &packages.conda).into(),
            None => system_packages::provide_other(self.host, packages),
        }
    }

    /// The remedy that installs a host compiler. Any prefix can take conda-forge's.
    pub fn provide_host_compiler(&self, packages: &Packages) -> Remedy {
        if self.prefix.is_none_or(Prefix::is_conda) {
            return self.provide_other(packages);
        }
        let packages = packages.conda.split(' ').map(Package::parse).collect();
        Step::InstallCompiler { packages, command: self.fix_command() }.into()
    }

    /// The manager of the prefix's wheels.
    pub fn wheel_manager(&self) -> Option<Manager> {
        self.prefix.map(|prefix| managers::for_wheels(self.host, prefix))
    }

    /// `cuda-shim fix` for this prefix and request. With no prefix, it names a folder in the user's home.
    pub fn fix_command(&self) -> CommandLine {
        let fallback = || self.host.home().unwrap_or_default().join(".local");
        let prefix = self.prefix.map_or_else(fallback, |prefix| prefix.path.clone());
        CommandLine::new(["cuda-shim", "fix", "--prefix", prefix.as_str()]).with(selection_flags(self.request))
    }
}

/// The flags that ask for what `request` does. A described library is found again through the config file.
pub fn selection_flags(request: &Request) -> Vec<String> {
    let addon = |name: &str| request.addons.get(name).map(ToString::to_string);
    let flags = [
        ("--cuda", request.cuda.as_ref().map(ToString::to_string)),
        ("--cudnn", addon("cudnn")),
        ("--nccl", addon("nccl")),
        ("--require", Some(request.require.join(",")).filter(|names| !names.is_empty())),
        ("--target", request.target.map(|target| target.to_string())),
    ];
    flags.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten().collect()
}

/// What to tell the user where no package can meet the need.
fn without_package(need: &Need, release: &Version) -> Option<String> {
    let spec = need.component;
    if spec.addon.as_ref().is_some_and(|addon| addon.is_described) {
        return Some(format!("install {}, or give its `root` in cuda-shim.toml", spec.name));
    }
    if spec.addon.is_none() && spec.packages.conda.is_none() {
        return Some(format!("{} is no longer part of CUDA; use a toolkit that has it", spec.title));
    }
    let first = catalog::releases().iter().find(|first| first.adds.contains(&spec.name) && first.name > *release)?;
    Some(format!("{} began with CUDA {}; pass --cuda '>={}'", spec.title, first.name, first.name))
}

/// A plain folder has a package manager only if it is the prefix of a Python that already uses CUDA.
fn has_package_manager(prefix: &Prefix) -> bool {
    prefix.kind != PrefixKind::Plain || (prefix.standalone_python.is_some() && prefix.uses_cuda())
}

fn is_in_prefix(source: &Source, prefix: &Prefix) -> bool {
    // A venv may share its base's packages.
    source.origin == crate::Origin::Prefix || source.path.starts_with(&prefix.path)
}

fn split_by_conda_forge<'n>(needs: &[Need<'n>], release: &Version) -> (Vec<Need<'n>>, Vec<Need<'n>>) {
    needs.iter().partition(|need| {
        let is_released = need.component.addon.is_some() || release.major() >= FIRST_ON_CONDA_FORGE;
        is_released && need.component.packages.conda.is_some()
    })
}

/// A step that installs the packages which `names` lists with spaces between.
pub(super) fn install_step(manager: Manager, names: &str) -> Step {
    Step::Install { manager, packages: names.split(' ').map(Package::parse).collect(), keep: Vec::new() }
}

pub(super) fn titles(needs: &[Need]) -> String {
    let mut titles: Vec<&str> = needs.iter().map(|need| need.library.unwrap_or(&need.component.title)).collect();
    titles.dedup();
    titles.join(", ")
}
