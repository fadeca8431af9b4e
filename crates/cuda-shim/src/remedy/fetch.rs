//! Which wheel or conda-forge package meets a need.

use cuda_shim_detect::catalog::{self, ComponentSpec, METAPACKAGE, Packages, Tie};
use cuda_shim_detect::{Defect, Need, Requirement, Version};

use super::{Package, Task, TaskKind, WheelPurpose};

/// Every CUDA package of conda-forge depends on this one, so one pin keeps them all to a release.
pub const CUDA_VERSION: &str = "cuda-version";
/// nvcc without a host compiler and without activation hooks.
const BARE_NVCC: &str = "cuda-nvcc-impl";
/// What conda-forge's nvcc brings along. From wheels these are fetched together, since they work only as one build.
const WITH_NVCC: [&str; 5] = ["crt", "nvvm", "cccl", "cudart", "driver"];
/// The first CUDA major whose compiler and headers conda-forge has.
const FIRST_ON_CONDA_FORGE: u32 = 12;

/// Turns needs into tasks for one set of releases.
pub(super) struct Fetch<'a> {
    /// Of one major, the best first.
    pub releases: &'a [Version],
    pub prefers_wheels: bool,
    /// The versions that the request allows the toolkit.
    pub wanted: Option<&'a Requirement>,
}

impl Fetch<'_> {
    /// The tasks for `needs`, and the needs that neither source can meet. `present` names the components that are there.
    pub fn tasks(&self, needs: &[Need], present: &[String]) -> (Vec<Task>, Vec<Need>) {
        let mut needs = needs.to_vec();
        // A piece of a compiler that is there cannot be replaced alone.
        let is_compilers = |need: &Need| self.spec(need).is_some_and(|spec| spec.release == Some(Tie::Compiler));
        if present.iter().any(|name| name == "nvcc") && needs.iter().any(|it| it.library.is_none() && is_compilers(it))
        {
            needs.insert(0, Need::new("nvcc", Defect::WrongVersion));
        }
        let fetches_nvcc = needs.iter().any(|need| is_nvcc(need) && self.task(need, present).is_some());
        let (mut tasks, mut unmet) = (Vec::new(), Vec::new());
        for need in needs {
            if fetches_nvcc && need.library.is_none() && WITH_NVCC.contains(&need.component.as_str()) {
                continue;
            }
            match self.task(&need, present) {
                Some(more) => tasks.extend(more),
                None => unmet.push(need),
            }
        }
        (tasks, unmet)
    }

    fn task(&self, need: &Need, present: &[String]) -> Option<Vec<Task>> {
        let spec = self.spec(need)?;
        // Only a wheel takes the place of a library that the toolkit has.
        let replaces_library = need.defect != Defect::Missing && spec.addon.is_none() && !is_nvcc(need);
        let wheels = || self.as_wheels(need, present, WheelPurpose::Toolkit);
        if self.prefers_wheels || replaces_library {
            wheels().or_else(|| self.as_conda_packages(need))
        } else {
            self.as_conda_packages(need).or_else(wheels)
        }
    }

    pub fn as_wheels(&self, need: &Need, present: &[String], purpose: WheelPurpose) -> Option<Vec<Task>> {
        let spec = self.spec(need)?;
        let own = Package::new(self.wheel_name(need)?, self.version_of(need));
        let mut of_release = Vec::new();
        let mut tasks = Vec::new();
        if spec.addon.is_some() {
            let kind = TaskKind::InstallWheels { purpose: WheelPurpose::Standalone };
            tasks.push(Task { kind, packages: vec![own], releases: Vec::new() });
        } else {
            of_release.push(own);
        }
        if need.library.is_none() {
            let kept = if is_nvcc(need) { &[] } else { present };
            for name in dependencies(spec).into_iter().filter(|name| !kept.iter().any(|it| it == name)) {
                let dependency = Need::new(name, Defect::Missing);
                of_release
                    .extend(self.wheel_name(&dependency).map(|name| Package::new(name, self.version_of(&dependency))));
            }
        }
        if of_release.is_empty() {
            return Some(tasks);
        }
        if purpose == WheelPurpose::Toolkit {
            // Only the runtime's wheel tells which release the others belong to.
            of_release.extend(self.wheel_name(&Need::new("cudart", Defect::Missing)).map(|it| Package::new(it, "")));
            let update = self.wanted.and_then(Requirement::updates);
            of_release.extend(update.map(|update| Package::new(METAPACKAGE, update.specifier())));
        }
        let mut packages = Vec::new();
        super::add_packages(&mut packages, &of_release);
        tasks.push(Task { kind: TaskKind::InstallWheels { purpose }, packages, releases: self.releases.to_vec() });
        Some(tasks)
    }

    fn as_conda_packages(&self, need: &Need) -> Option<Vec<Task>> {
        let is_addon = self.spec(need)?.addon.is_some();
        let name = if is_nvcc(need) { BARE_NVCC } else { self.conda_name(need)? };
        if !is_addon && self.release().major() < FIRST_ON_CONDA_FORGE {
            return None;
        }
        let mut packages = vec![Package::new(name, self.version_of(need))];
        if !is_addon && !is_nvcc(need) {
            // Only the runtime tells which release the folder's other packages belong to.
            super::add_packages(&mut packages, &[Package::new("cuda-cudart-dev", "")]);
        }
        Some(vec![Task { kind: TaskKind::InstallCompiler, packages, releases: self.releases.to_vec() }])
    }

    pub fn wheel_name(&self, need: &Need) -> Option<String> {
        let packages = self.packages(need)?;
        let first = packages.wheel_since.as_ref().or(catalog::first_release_with(&need.component));
        if first.is_some_and(|first| first > self.release()) {
            return None;
        }
        packages.wheel_name(self.spec(need)?.addon.is_some(), self.release().major())
    }

    pub fn conda_name(&self, need: &Need) -> Option<&'static str> {
        self.packages(need)?.conda.as_deref()
    }

    /// An add-on's version, or the compiler's build if the request names one. The release decides all others.
    fn version_of(&self, need: &Need) -> String {
        let is_compiler = need.library.is_none() && self.spec(need).is_some_and(|it| it.release == Some(Tie::Compiler));
        let version = if is_compiler { self.wanted.and_then(Requirement::builds) } else { need.version.clone() };
        version.map(|version| version.specifier()).unwrap_or_default()
    }

    fn packages(&self, need: &Need) -> Option<&'static Packages> {
        let separate = need.library.as_ref().and_then(|library| catalog::separate_package(library, self.release()));
        separate.or(Some(&self.spec(need)?.packages))
    }

    fn spec(&self, need: &Need) -> Option<&'static ComponentSpec> {
        catalog::component(&need.component)
    }

    fn release(&self) -> &Version {
        &self.releases[0]
    }
}

fn is_nvcc(need: &Need) -> bool {
    need.component == "nvcc" && need.library.is_none()
}

/// The components that `spec` does not work without, at any depth.
fn dependencies(spec: &'static ComponentSpec) -> Vec<&'static str> {
    let direct = spec.needs.iter().filter_map(|name| catalog::component(name));
    direct.flat_map(|needed| [vec![needed.name.as_str()], dependencies(needed)].concat()).collect()
}
