//! Decides how a shortfall is met: by a repair, by a fetch into cuda-shim's own folders, or by the user.

use camino::Utf8PathBuf;
use cuda_shim_detect::catalog;
use cuda_shim_detect::locate::{Packager, compiler_folder, packager};
use cuda_shim_detect::machine::distributions::Distribution;
use cuda_shim_detect::machine::interpreter::is_environment;
use cuda_shim_detect::own_folders::fetched_into;
use cuda_shim_detect::{Cpu, Defect, Host, Need, Platform, Prefix, PrefixKind, Problem, Request, Requirement};
use cuda_shim_detect::{Shortfall, Source, Version};
use itertools::Itertools;

use super::fetch::{CUDA_VERSION, Fetch};
use super::{Manager, Package, Remedy, Software, Step, Task, TaskKind, WheelPurpose, damage, system_packages};
use crate::probe::compiler::Verdict;
use crate::probe::driver::Driver;
use crate::ui::CommandLine;
use crate::ui::failure::Failure;

/// Makes remedies for one machine and prefix. It reads the disk only when it is asked for one.
#[derive(Clone)]
pub struct Installer<'a> {
    pub host: &'a Host,
    pub prefix: Option<&'a Prefix>,
    pub request: &'a Request,
    /// What the driver said, if it was asked. It decides the release where nothing else does.
    pub driver: Option<&'a Driver>,
    /// The flags that a printed `cuda-shim fix` has to repeat.
    pub flags: Vec<String>,
    pub avoids_conda_forge: bool,
}

impl Installer<'_> {
    pub fn remedy(&self, problem: &Problem) -> Remedy {
        let mut remedy = match (&problem.variable, &problem.fix) {
            (Some(name), _) => Remedy::unset(&[name]),
            (_, Some(advice)) if problem.shortfalls.is_empty() => Remedy::manual(advice),
            _ => Remedy::default(),
        };
        problem.shortfalls.iter().for_each(|shortfall| remedy.extend(self.provide(shortfall)));
        match &problem.alternative {
            Some(alternative) if !remedy.steps.is_empty() => remedy.with_note(alternative),
            _ => remedy,
        }
    }

    /// The failure of a command that cannot go on with this problem.
    pub fn failure(&self, problem: &Problem) -> Failure {
        let fix = Some(self.remedy(problem).to_string()).filter(|fix| !fix.is_empty());
        let details =
            Some(format!("looked in {}", problem.searched.join("; "))).filter(|_| !problem.searched.is_empty());
        Failure { fix, details, ..Failure::machine(&problem.message) }
    }

    pub fn provide(&self, shortfall: &Shortfall) -> Remedy {
        let releases = self.acceptable_releases(&shortfall.releases);
        let Some(release) = releases.first() else { return Remedy::default() };
        let source = shortfall.source.as_ref();
        if let Some(owner) = source.filter(|_| self.prefix.is_none()).and_then(environment_of) {
            return Installer { prefix: Some(&owner), ..self.clone() }.provide(shortfall);
        }
        let fetch = Fetch {
            releases: &releases,
            prefers_wheels: self.prefers_wheels(source),
            wanted: self.request.cuda_versions(),
        };
        let (mut remedy, mut to_fetch) = (Remedy::default(), Vec::new());
        for need in &shortfall.needs {
            match self.without_fetching(need, &fetch) {
                Some(other) => remedy.extend(other),
                None => to_fetch.push(need.clone()),
            }
        }
        // With no prefix to add to, the system's toolkit is its own manager's to complete.
        let system = source
            .map(|source| packager(source.layout))
            .filter(|it| matches!(it, Packager::Nvidia | Packager::Distribution));
        let (tasks, unmet) = match (self.prefix, system) {
            (None, Some(_)) => (Vec::new(), to_fetch),
            _ => fetch.tasks(&to_fetch, &shortfall.present),
        };
        let is_of_conda = |task: &Task| task.kind == TaskKind::InstallCompiler;
        if shortfall.source.is_none()
            && tasks.iter().any(is_of_conda)
            && fetch.wanted.and_then(Requirement::updates).is_some()
        {
            return Remedy::manual(format!(
                "conda-forge's nvcc states no update's number; pass --cuda {release}, or a build of nvcc"
            ));
        }
        // Without a compiler the rest is of no use, and the system's whole toolkit brings it along.
        if source.is_some() || unmet.iter().all(|need| need.component != "nvcc") {
            remedy.extend(self.fixing(tasks));
        }
        if !unmet.is_empty() {
            remedy.extend(system_packages::provide(self.host, &unmet, release, system));
            // Only a typed command takes a new toolkit from outside the prefix.
            if self.prefix.is_some() && matches!(remedy.steps.last(), Some(Step::Install { .. })) {
                remedy.add(Step::Run { command: self.fix_command() });
            }
            if self.prefix.is_some() || system.is_none() {
                remedy =
                    remedy.with_note(format!("neither PyPI nor conda-forge has {} for CUDA {release}", titles(&unmet)));
            }
        }
        remedy
    }

    /// Libraries that Python packages load, which are wheels as those packages are. `None` if one has no wheel.
    pub fn provide_libraries(&self, shortfall: &Shortfall) -> Option<Remedy> {
        let releases = self.acceptable_releases(&shortfall.releases);
        releases.first()?;
        let fetch = Fetch { releases: &releases, prefers_wheels: true, wanted: self.request.cuda_versions() };
        let mut remedy = Remedy::default();
        for need in &shortfall.needs {
            let fetched = || Some(self.fixing(fetch.as_wheels(need, &shortfall.present, WheelPurpose::Toolkit)?));
            remedy.extend(self.without_fetching(need, &fetch).or_else(fetched)?);
        }
        Some(remedy)
    }

    /// The same, for packages that are built for another major than the toolkit.
    pub fn provide_other_major(&self, needs: &[Need], releases: &[Version]) -> Option<Remedy> {
        let releases = self.acceptable_releases(releases);
        releases.first()?;
        let fetch = Fetch { releases: &releases, prefers_wheels: true, wanted: None };
        let tasks = needs.iter().map(|need| fetch.as_wheels(need, &[], WheelPurpose::OtherMajor));
        Some(self.fixing(tasks.collect::<Option<Vec<_>>>()?.concat()))
    }

    /// Of `releases`, the best that the machine runs, and then the earlier ones of its major.
    pub fn acceptable_releases(&self, releases: &[Version]) -> Vec<Version> {
        let mut suitable: Vec<&Version> = releases.iter().collect();
        if let Some(driver) =
            self.driver.filter(|it| it.cuda.is_some() && releases.iter().any(|release| it.runs(release)))
        {
            suitable.retain(|release| driver.runs(release));
            suitable.sort_by(|a, b| b.cmp(a));
        }
        let Some(best) = suitable.first().copied() else { return Vec::new() };
        suitable.into_iter().filter(|it| it.major() == best.major() && *it <= best).sorted().rev().cloned().collect()
    }

    /// The remedy for a need that no fetch meets: advice, a step of the user's, or a repair.
    fn without_fetching(&self, need: &Need, fetch: &Fetch) -> Option<Remedy> {
        let release = &fetch.releases[0];
        let Some(spec) = catalog::component(&need.component) else {
            return Some(Remedy::manual(format!("install {}, or give its `root` in cuda-shim.toml", need.component)));
        };
        if spec.addon.is_none() && spec.packages.conda.is_none() {
            return Some(Remedy::manual(format!(
                "{} is no longer part of CUDA; use a toolkit that has it",
                spec.title
            )));
        }
        if let Some(first) = catalog::first_release_with(&spec.name).filter(|first| *first > release) {
            return Some(Remedy::manual(format!("{} began with CUDA {first}; pass --cuda '>={first}'", spec.title)));
        }
        let prefix = self.prefix?;
        if need.defect == Defect::Conflicting {
            let packages =
                vec![Package::new(fetch.conda_name(need)?, ""), Package::new(CUDA_VERSION, format!("={release}"))];
            return Some(Step::Install { manager: Manager::of_conda(self.host, prefix), packages }.into());
        }

        Some(self.repairs(prefix, need, fetch)).filter(|remedy| !remedy.steps.is_empty())
    }

    /// Repairs those of the prefix's packages that should meet the need, and have lost files.
    fn repairs(&self, prefix: &Prefix, need: &Need, fetch: &Fetch) -> Remedy {
        let mut remedy = Remedy::default();
        let is_wanted = |version: &str| {
            need.version.as_ref().zip(Version::leading(version)).is_none_or(|(wanted, it)| wanted.accepts(&it))
        };
        let (wheels, name) = (damage::nvidia_wheels(prefix), fetch.wheel_name(need));
        for wheel in wheels.iter().filter(|it| Some(&it.name) == name.as_ref() && it.record.starts_with(&prefix.path)) {
            if is_wanted(&wheel.version) && !damage::differences(wheel, need.defect != Defect::Missing).is_empty() {
                remedy.extend(self.repair_wheel(wheel));
            }
        }
        let Some(name) = fetch.conda_name(need) else { return remedy };
        for environment in compiler_folder(&prefix.path).into_iter().chain([prefix.path.clone()]) {
            for record in damage::of_conda_package(&environment, name).into_iter().filter(|it| is_wanted(&it.version)) {
                remedy.extend(self.repair(Package::new(record.name, format!("={}", record.version)), record.path));
            }
        }
        remedy
    }

    /// A wheel that a venv only shares with its base is that Python's to repair.
    pub fn repair_wheel(&self, wheel: &Distribution) -> Remedy {
        let package = damage::at_installed_version(wheel);
        let is_own = |prefix: &Prefix| wheel.record.starts_with(&prefix.path);
        if self.prefix.is_some_and(is_own) {
            return self.repair(package, wheel.record.clone());
        }
        Remedy::manual(format!("install {package} again, with the Python that {} belongs to", wheel.site_packages()))
    }

    fn repair(&self, package: Package, record: Utf8PathBuf) -> Remedy {
        self.fixing([Task {
            kind: TaskKind::Repair { records: vec![record] },
            packages: vec![package],
            releases: Vec::new(),
        }])
    }

    /// A library other than CUDA, which only the system's manager or conda's can put in the loader's reach.
    pub fn provide_software(&self, software: &Software) -> Remedy {
        match self.prefix.filter(|prefix| prefix.is_conda()) {
            Some(prefix) => {
                Step::Install { manager: Manager::of_conda(self.host, prefix), packages: software.on_conda_forge() }
                    .into()
            }
            None => system_packages::provide_software(self.host, software),
        }
    }

    /// A host compiler that ends the verdict's problem. The remedy is empty if it has none.
    pub fn provide_host_compiler(&self, verdict: &Verdict, platform: Platform) -> Remedy {
        if platform.is_windows() && verdict.is_failure() {
            let toolset = if *verdict == Verdict::Missing { "C++ build tools" } else { "MSVC toolset of that range" };
            return Remedy::manual(format!("add the x64 {toolset} in the Visual Studio Installer"));
        }
        let Some(software) = host_compiler(verdict, platform) else { return Remedy::default() };
        match self.prefix {
            Some(_) => self.fetch_from_conda_forge(software.on_conda_forge()),
            None => system_packages::provide_software(self.host, &software),
        }
    }

    /// Replaces the compiler that conda's activation names, which another beside it would not.
    pub fn replace_condas_compiler(&self, verdict: &Verdict, platform: Platform) -> Remedy {
        host_compiler(verdict, platform).map(|software| self.provide_software(&software)).unwrap_or_default()
    }

    /// A build tool that both sources have under one name.
    pub fn provide_tool(&self, name: &str) -> Remedy {
        let packages = vec![Package::new(name, "")];
        if !self.prefers_wheels(None) {
            return self.fetch_from_conda_forge(packages);
        }
        self.fixing([Task {
            kind: TaskKind::InstallWheels { purpose: WheelPurpose::Standalone },
            packages,
            releases: Vec::new(),
        }])
    }

    /// A compatibility driver that runs `release`. One of a later major than needed may have dropped the GPU.
    pub fn provide_compat(&self, release: Option<&Version>) -> Remedy {
        let lowest = release.into_iter().chain(self.driver.and_then(|driver| driver.cuda.as_ref())).max();
        let version = lowest.map(|lowest| format!("={}", lowest.major())).unwrap_or_default();
        self.fixing([Task {
            kind: TaskKind::InstallDriver,
            packages: vec![Package::new("cuda-compat", version)],
            releases: Vec::new(),
        }])
    }

    pub fn fetch_from_conda_forge(&self, packages: Vec<Package>) -> Remedy {
        self.fixing([Task { kind: TaskKind::InstallCompiler, packages, releases: Vec::new() }])
    }

    /// `cuda-shim fix` for this prefix and request.
    pub fn fix_command(&self) -> CommandLine {
        let prefix = self.prefix.into_iter().flat_map(|prefix| ["--prefix", prefix.path.as_str()]);
        CommandLine::new(["cuda-shim", "fix"]).with(prefix).with(&self.flags)
    }

    /// The same installer, with further flags for the `cuda-shim fix` that it prints.
    pub fn with_flags(mut self, flags: &[&str]) -> Self {
        self.flags.extend(flags.iter().map(|flag| (*flag).to_owned()));
        self
    }

    fn fixing(&self, tasks: impl IntoIterator<Item = Task>) -> Remedy {
        let mut remedy = Remedy::default();
        tasks.into_iter().for_each(|task| remedy.add(Step::Fix { task, command: self.fix_command() }));
        remedy
    }

    /// A component comes from the source that the prefix already uses.
    fn prefers_wheels(&self, source: Option<&Source>) -> bool {
        let Some(prefix) = self.prefix else { return false };
        let own = source.filter(|source| source.path.starts_with(&prefix.path) && !source.is_fetched());
        match (prefix.kind, own) {
            _ if self.avoids_conda_forge => true,
            (PrefixKind::Venv | PrefixKind::Uv, _) => true,
            (PrefixKind::Plain, None) if !prefix.site_packages.is_empty() => true,
            (_, Some(own)) => packager(own.layout) == Packager::Pip,
            (_, None) => damage::nvidia_wheels(prefix)
                .iter()
                .any(|wheel| wheel.installer() != "conda" && fetched_into(&wheel.record).is_none()),
        }
    }
}

/// The environment that an install belongs to, if it is in one.
fn environment_of(source: &Source) -> Option<Prefix> {
    let folder = fetched_into(&source.path).or_else(|| source.path.ancestors().find(|it| is_environment(it)))?;
    Prefix::open(folder).ok()
}

fn host_compiler(verdict: &Verdict, platform: Platform) -> Option<Software> {
    let newest = match verdict {
        Verdict::Accepted | Verdict::Replace { .. } => return None,
        Verdict::Missing => None,
        Verdict::Rejected { limits, .. } => limits.gcc,
    };
    let conda = match platform.cpu {
        Cpu::Aarch64 => "gxx_linux-aarch64",
        Cpu::Ppc64le => "gxx_linux-ppc64le",
        _ => "gxx_linux-64",
    };
    // conda-forge's nvcc may take fewer versions than the header does, so its solver gets the choice.
    let conda = newest.map_or(conda.to_owned(), |major| format!("{conda}<{}", major.saturating_add(1)));
    let mut apt = newest.map_or("g++".to_owned(), |major| format!("g++-{major}"));
    if platform != Platform::current() {
        apt = format!("{apt}-{}", platform.multiarch().replace('_', "-"));
    }
    let gcc = format!("gcc{}", newest.map(|major| major.to_string()).unwrap_or_default());
    Some(Software::new([&conda, &apt, &format!("{gcc}-c++"), &gcc]))
}

pub(super) fn titles(needs: &[Need]) -> String {
    let title = |need: &Need| catalog::component(&need.component).map_or(need.component.clone(), |it| it.title.clone());
    needs.iter().map(|need| need.library.clone().unwrap_or_else(|| title(need))).unique().join(", ")
}
