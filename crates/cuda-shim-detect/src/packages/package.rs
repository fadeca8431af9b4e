//! One package that uses CUDA: the major that it is built for, and which of its needs are optional.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use super::scan::{EntryPoint, Link, Scan};
use crate::Version;
use crate::catalog::python::{PythonPackageSpec, named_major, package_spec};
use crate::catalog::{CudaLibrary, is_cuda_itself};
use crate::formats::elf::Dynamic;
use crate::formats::fatbin::GpuCode;
use crate::machine::distributions::Distribution;

/// An installed Python package that uses CUDA.
#[derive(Debug)]
pub struct CudaPackage {
    /// Its name in lower case, with `-` between the words.
    pub name: String,
    /// Its version as written.
    pub version: String,
    /// The one CUDA major that it is built for. `None` if nothing tells, or if it has a build for each of several.
    pub major: Option<u32>,
    /// Its record.
    pub distribution: Distribution,
    pub(super) spec: Option<&'static PythonPackageSpec>,
    scan: Scan,
}

/// Libraries that are of use only together: those of one entry point, or all that the package opens by name.
pub(super) struct NeedGroup {
    pub(super) needs: Vec<DirectNeed>,
    /// Whether the package works without them.
    pub(super) is_optional: bool,
}

/// A library that the package itself asks for.
pub(super) struct DirectNeed {
    pub(super) library: CudaLibrary,
    pub(super) how: Asked,
    /// The file that asks, then each that led to it. It is empty where only the catalog knows of the need.
    pub(super) needers: Vec<(Utf8PathBuf, Dynamic)>,
}

/// How a package asks for a library.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Asked {
    /// Through the loader, by `NEEDED` or by `dlopen` with a bare name.
    ByName,
    /// The package holds a renamed copy, which asks the loader only for the sublibraries.
    ForSublibraries,
    /// By the package's own search.
    ByPath,
}

impl CudaPackage {
    /// `None` for a package that has nothing to do with CUDA, or is a piece of it.
    pub(super) fn new(package: &Distribution, scan: &Scan) -> Option<Self> {
        let spec = package_spec(&package.name, &package.version);
        let linked = linked_majors(scan);
        let stated = spec
            .and_then(|spec| spec.cuda)
            .filter(|_| !scan.is_cpu_build)
            .or_else(|| named_major(&package.name, &package.version))
            .or(scan.release.as_ref().map(Version::major));
        let major = match linked.len() {
            0 => stated.or(scan.required_major),
            1 => linked.first().copied(),
            _ => stated,
        };
        let uses_cuda = major.is_some() || spec.is_some() || scan.has_cuda_code();
        (uses_cuda && !is_cuda_itself(&package.name)).then(|| Self {
            name: package.name.clone(),
            version: package.version.clone(),
            major,
            distribution: package.clone(),
            spec,
            scan: scan.clone(),
        })
    }

    /// The top-level names whose import leads to its libraries.
    pub fn imports(&self) -> &[String] {
        &self.scan.imports
    }

    /// Whether it chooses its libraries itself.
    pub fn loads_its_own(&self) -> bool {
        self.spec.is_some_and(|spec| spec.loads_its_own)
    }

    /// Whether it requires or links to a package that loads its own libraries. Those may then be loaded already.
    pub fn builds_on_loader(&self) -> bool {
        self.scan.builds_on_loader
    }

    /// Whether it links to PyTorch's libraries.
    pub fn extends_torch(&self) -> bool {
        self.scan.extends_torch
    }

    /// Whether it is an extension that does not work with a PyTorch for this CUDA release.
    pub(super) fn rejects_torch(&self, torch: &Version) -> bool {
        match &self.scan.release {
            Some(release) if self.spec.is_some_and(|spec| spec.needs_torchs_release) => *release != torch.release(),
            _ => self.scan.extends_torch && self.major.is_some_and(|major| major != torch.major()),
        }
    }

    /// The CUDA release that it is built for, or only the major where nothing tells more.
    pub fn built_for(&self) -> Option<Version> {
        self.scan.release.clone().or(self.major.map(|major| Version::new([major])))
    }

    /// Each of its own libraries that has kernels, with what those are built for.
    pub fn gpu_code(&self) -> impl Iterator<Item = (Utf8PathBuf, &GpuCode)> {
        self.scan.gpu_code.iter().map(|(path, code)| (self.site_packages().join(path), code))
    }

    /// The folders that it tries for the runtime's headers before `CUDA_HOME`. `None` if it runs without headers.
    pub fn header_folders(&self) -> Option<Vec<Utf8PathBuf>> {
        let folders = self.spec?.header_folders.as_ref()?;
        Some(folders.iter().map(|folder| self.site_packages().join(folder)).collect())
    }

    /// If it aborts where the runtimes of two majors can be opened, the first version that does not.
    pub fn aborts_on_two_runtimes_before(&self) -> Option<&'static Version> {
        let fixed = self.spec?.bears_two_runtimes_since.as_ref()?;
        (Version::leading(&self.version)? < *fixed).then_some(fixed)
    }

    fn site_packages(&self) -> &Utf8Path {
        self.distribution.site_packages()
    }

    /// Whether it asks for a library of this component, if only for a plug-in.
    pub(crate) fn uses(&self, component: &str) -> bool {
        let groups = self.need_groups(self.major);
        groups.iter().flat_map(|group| &group.needs).any(|need| need.library.component.name == component)
    }

    /// What it needs where CUDA `major` is the one that it uses. Its builds for other majors are left out.
    pub(super) fn need_groups(&self, major: Option<u32>) -> Vec<NeedGroup> {
        let has_several_builds = linked_majors(&self.scan).len() > 1;
        let is_used = |entry_point: &&EntryPoint| match major {
            Some(major) if has_several_builds || self.major.is_some() => {
                libraries(entry_point).all(|it| it.fits(major))
            }
            _ => !has_several_builds,
        };
        let used: Vec<&EntryPoint> = self.scan.entry_points.iter().filter(is_used).collect();
        let main = main_entry_points(&used);
        // A package that takes whichever CUDA it finds also runs without any.
        let mut groups = vec![NeedGroup { needs: self.needs_by_name(major), is_optional: self.fits_any_major() }];
        for entry_point in &used {
            let is_optional = libraries(entry_point).any(|library| self.is_optional(&library, &main));
            groups.push(NeedGroup {
                needs: entry_point.links.iter().filter_map(|link| self.need_of(link)).collect(),
                is_optional,
            });
        }
        groups
    }

    /// An add-on is optional if the package does not require it, and some `main` entry point does not link to it.
    fn is_optional(&self, library: &CudaLibrary, main: &[&EntryPoint]) -> bool {
        let component = &library.component.name;
        let is_required = self.scan.required_components.contains(component)
            || self.spec.is_some_and(|spec| spec.requires.contains(component));
        let needs_it = |entry_point: &&EntryPoint| libraries(entry_point).any(|it| it.component.name == *component);
        library.is_addon() && !is_required && !main.iter().all(needs_it)
    }

    fn need_of(&self, link: &Link) -> Option<DirectNeed> {
        let files = link.needers.iter().filter_map(|index| self.scan.files.get(*index));
        let needers = files.map(|file| (self.site_packages().join(&file.path), file.dynamic())).collect();
        Some(DirectNeed { library: CudaLibrary::named(&link.soname)?, how: Asked::ByName, needers })
    }

    fn fits_any_major(&self) -> bool {
        self.spec.is_some_and(|spec| spec.fits_any_major)
    }

    /// The needs that no `NEEDED` entry shows.
    fn needs_by_name(&self, in_use: Option<u32>) -> Vec<DirectNeed> {
        let mut needs = Vec::new();
        // A package that needs one major and states none is a CPU build.
        let major = if self.fits_any_major() { in_use } else { self.major };
        if let Some((spec, major)) = self.spec.zip(major) {
            let opener = self.scan.opener.as_ref().map(|file| (self.site_packages().join(&file.path), file.dynamic()));
            for (names, how) in [(&spec.opens, Asked::ByName), (&spec.locates, Asked::ByPath)] {
                let libraries = names.iter().filter_map(|name| CudaLibrary::of_catalog(name, major));
                needs.extend(libraries.map(|library| DirectNeed {
                    library,
                    how,
                    needers: Vec::from_iter(opener.clone()),
                }));
            }
        }
        // A build that has its own copy does not ask for another.
        needs.retain(|need| self.scan.provides.iter().all(|path| !path.ends_with(&need.library.soname)));
        for (soname, copy) in &self.scan.renamed {
            if let Some(library) = CudaLibrary::named(soname) {
                let needers = vec![(self.site_packages().join(copy), Dynamic::default())];
                needs.push(DirectNeed { library, how: Asked::ForSublibraries, needers });
            }
        }
        needs
    }
}

/// The extension modules or, if none of those needs CUDA, the plug-ins.
fn main_entry_points<'a>(all: &[&'a EntryPoint]) -> Vec<&'a EntryPoint> {
    let has_module = all.iter().any(|entry_point| entry_point.is_module);
    all.iter().copied().filter(|entry_point| entry_point.is_module || !has_module).collect()
}

/// The majors that the package has a build for, as far as SONAMEs tell.
fn linked_majors(scan: &Scan) -> BTreeSet<u32> {
    let all: Vec<&EntryPoint> = scan.entry_points.iter().collect();
    let of_main: BTreeSet<u32> = main_entry_points(&all).into_iter().filter_map(linked_major).collect();
    if of_main.is_empty() { all.into_iter().filter_map(linked_major).collect() } else { of_main }
}

/// The major that alone has every library of an entry point.
fn linked_major(entry_point: &EntryPoint) -> Option<u32> {
    let linked: Vec<CudaLibrary> = libraries(entry_point).collect();
    let mut majors: BTreeSet<u32> = linked.iter().flat_map(CudaLibrary::majors).collect();
    majors.retain(|major| linked.iter().all(|library| library.fits(*major)));
    majors.first().copied().filter(|_| majors.len() == 1)
}

fn libraries(entry_point: &EntryPoint) -> impl Iterator<Item = CudaLibrary> {
    entry_point.links.iter().filter_map(|link| CudaLibrary::named(&link.soname))
}
