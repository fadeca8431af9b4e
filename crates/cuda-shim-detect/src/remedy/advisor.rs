//! The command that installs a missing component, for each kind of environment.

use camino::{Utf8Path, Utf8PathBuf};

use crate::catalog::{self, ComponentSpec, Tie};
use crate::formats::text;
use crate::locate::records::{UNIFIED_WHEELS, wheel_name};
use crate::locate::{self, Packager};
use crate::{Host, Prefix, PrefixKind, Requirement, Source, Version};

/// The releases that are suggested where a request names none, the best first.
const SUGGESTED_RELEASES: [[u32; 2]; 3] = [[13, 0], [12, 9], [11, 8]];

/// One piece of software, as each package manager names it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Packages {
    /// On conda-forge.
    pub conda: String,
    /// In Debian and Ubuntu.
    pub apt: String,
    /// In Fedora.
    pub dnf: String,
    /// In Arch.
    pub pacman: String,
}

impl Packages {
    /// The names for conda, apt, dnf and pacman.
    pub fn new(names: [&str; 4]) -> Self {
        let [conda, apt, dnf, pacman] = names.map(str::to_owned);
        Self { conda, apt, dnf, pacman }
    }
}

/// Words install commands for one machine and prefix.
#[derive(Clone, Debug)]
pub struct Advisor {
    prefix: Option<(Utf8PathBuf, PrefixKind)>,
    is_active: bool,
    conda: String,
    system: System,
    /// The version that an add-on must have.
    wanted: Option<Requirement>,
    /// The packager that has a broken copy on record, and so must be told to write it again.
    mends: Option<Packager>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum System {
    Apt,
    Dnf,
    Pacman,
    Installer,
}

impl Advisor {
    /// An advisor for this machine and prefix.
    pub fn new(host: &Host, prefix: Option<&Prefix>) -> Self {
        let program = ["CONDA_EXE", "MAMBA_EXE"].into_iter().find_map(|name| host.variable(name));
        let program = program.and_then(|path| Utf8Path::new(path).file_stem()).map(str::to_owned);
        let known = [("/etc/arch-release", System::Pacman), ("/etc/redhat-release", System::Dnf)];
        let system =
            known.into_iter().find(|(file, _)| host.system_path(file).exists()).map_or(System::Apt, |found| found.1);
        let active = Prefix::active(host).zip(prefix);
        Self {
            prefix: prefix.map(|prefix| (prefix.path.clone(), prefix.kind)),
            is_active: active.is_some_and(|(active, prefix)| crate::machine::same_file(&active, &prefix.path)),
            conda: program.or_else(|| creator(prefix?)).unwrap_or("conda".into()),
            system: if host.platform().is_windows() { System::Installer } else { system },
            wanted: None,
            mends: None,
        }
    }

    /// The command that adds these components (by their `--require` names) to the toolkit at `source`.
    ///
    /// With no `source`, or for an add-on, it adds them to the prefix. `release` may be a major alone.
    pub fn install(&self, components: &[&str], release: Option<&Version>, source: Option<&Source>) -> String {
        let release = release.cloned().unwrap_or(Version::new(SUGGESTED_RELEASES[0]));
        let wanted = |name: &str| catalog::built_in().iter().find(|spec| spec.answers_to(name)).map(|spec| &**spec);
        let specs: Vec<&ComponentSpec> = components.iter().filter_map(|name| wanted(name)).collect();
        if specs.is_empty() {
            return format!("install {}, or give its `root` in cuda-shim.toml", components.join(" and "));
        }
        let of_prefix = self.prefix.as_ref().and_then(|(_, kind)| match kind {
            PrefixKind::Conda | PrefixKind::Pixi => Some(Packager::Conda),
            PrefixKind::Venv | PrefixKind::Uv => Some(Packager::Pip),
            PrefixKind::Plain => None,
        });
        let of_toolkit = source.map(|source| locate::packager(source.layout));
        let are_addons = specs.iter().all(|spec| spec.addon.is_some());
        // An add-on in the prefix needs no root, and wheels keep their add-ons with them.
        let packager = if are_addons && of_toolkit != Some(Packager::Pip) {
            of_prefix.or(of_toolkit)
        } else {
            of_toolkit.or(of_prefix)
        };
        let elsewhere = source.filter(|source| !are_addons && source.origin != crate::Origin::Prefix);
        let command = match packager.unwrap_or(Packager::Nvidia) {
            Packager::Conda => self.with_conda(&specs, &release, elsewhere),
            Packager::Pip => {
                let needs = specs.iter().flat_map(|spec| &spec.needs).filter_map(|name| wanted(name));
                self.with_pip(&specs.iter().copied().chain(needs).collect::<Vec<_>>(), &release, elsewhere)
            }
            Packager::Distribution if self.system == System::Apt => Some(self.with_debian(&specs)),
            _ => None,
        };
        command.unwrap_or_else(|| self.with_nvidia(&specs, &release, packager == Some(Packager::Pip)))
    }

    /// An advisor whose commands ask for this version of an add-on.
    pub(crate) fn wanting(&self, version: &Requirement) -> Self {
        Self { wanted: Some(version.clone()), ..self.clone() }
    }

    /// An advisor whose commands replace a broken component at `source`, although its package counts as installed.
    pub fn mending(&self, source: &Source) -> Self {
        Self { mends: Some(locate::packager(source.layout)), ..self.clone() }
    }

    /// What makes `packager` write an installed package again, if it has to.
    fn force(&self, packager: Packager) -> &'static str {
        match (packager, self.mends) {
            (Packager::Pip, Some(Packager::Pip)) => " --force-reinstall --no-deps",
            (Packager::Conda, Some(Packager::Conda)) => " --force-reinstall",
            (Packager::Distribution, Some(Packager::Distribution | Packager::Nvidia)) => " --reinstall",
            _ => "",
        }
    }

    /// The toolkit release to suggest for a request.
    pub(crate) fn release_for(wanted: &Requirement) -> Option<Version> {
        let suggested = SUGGESTED_RELEASES.map(Version::new).into_iter().find(|release| wanted.accepts(release));
        suggested.or_else(|| wanted.lowest().cloned())
    }

    /// A package's name with the wanted version, as pip and conda take it.
    fn pinned(&self, name: &str) -> String {
        quoted(&format!("{name}{}", self.wanted.as_ref().map(Requirement::specifier).unwrap_or_default()))
    }

    /// The command that unsets these variables. On Windows it is PowerShell's.
    pub fn unset(&self, names: &[&str]) -> String {
        match self.system {
            System::Installer => format!("Remove-Item env:{}", names.join(", env:")),
            _ => format!("unset {}", names.join(" ")),
        }
    }

    /// The user's conda program: `conda`, `mamba` or `micromamba`.
    pub fn conda_program(&self) -> &str {
        &self.conda
    }

    /// The command that installs these conda packages into the prefix, if it is conda's.
    pub fn conda_command(&self, packages: &str) -> Option<String> {
        let (path, _) =
            self.prefix.as_ref().filter(|(_, kind)| matches!(kind, PrefixKind::Conda | PrefixKind::Pixi))?;
        Some(self.conda_into(path, packages))
    }

    /// The command that installs something other than CUDA: into the prefix if it is conda's, else into the system.
    pub fn install_other(&self, packages: &Packages) -> String {
        self.conda_command(&packages.conda).unwrap_or_else(|| match self.system {
            System::Dnf => format!("sudo dnf install {}", packages.dnf),
            System::Pacman => format!("sudo pacman -S {}", packages.pacman),
            _ => self.apt_command(&packages.apt),
        })
    }

    /// The start of a pip command for the prefix, such as `uv pip install`. `verb` is `install` or `uninstall`.
    pub fn pip_command(&self, verb: &str) -> String {
        let program = match &self.prefix {
            _ if !cfg!(windows) => "bin/python",
            Some((_, PrefixKind::Conda | PrefixKind::Pixi)) => "python",
            _ => r"Scripts\python",
        };
        let python = |path: &Utf8PathBuf| quoted(path.join(program).as_str());
        match &self.prefix {
            Some((_, PrefixKind::Uv)) if self.is_active => format!("uv pip {verb}"),
            Some((path, PrefixKind::Uv)) => format!("uv pip {verb} --python {}", python(path)),
            Some((path, kind)) if !self.is_active && *kind != PrefixKind::Plain => {
                format!("{} -m pip {verb}", python(path))
            }
            _ => format!("pip {verb}"),
        }
    }

    fn conda_into(&self, path: &Utf8PathBuf, packages: &str) -> String {
        match &self.prefix {
            Some((own, PrefixKind::Pixi)) if own == path => format!("pixi add {packages}"),
            _ => {
                let (path, force) = (quoted(path.as_str()), self.force(Packager::Conda));
                format!("{} install -p {path} -c conda-forge {packages}{force}", self.conda)
            }
        }
    }

    fn with_conda(&self, specs: &[&ComponentSpec], release: &Version, elsewhere: Option<&Source>) -> Option<String> {
        let path = elsewhere.map(|source| &source.path).or(self.prefix.as_ref().map(|(path, _)| path))?;
        let packages = words(
            specs.iter().map(|spec| Some(self.pinned(spec.packages.conda.as_ref()?))).collect::<Option<Vec<_>>>()?,
        );
        Some(if release.major() < 12 && specs.iter().any(|spec| spec.addon.is_none()) {
            format!("{}  # or move to CUDA 12, which has {packages}", self.conda_into(path, "cudatoolkit-dev"))
        } else {
            self.conda_into(path, &format!("{packages} cuda-version={}", short(release)))
        })
    }

    fn with_pip(&self, specs: &[&ComponentSpec], release: &Version, elsewhere: Option<&Source>) -> Option<String> {
        let pin = format!("=={}.*", short(release));
        let requirement = |spec: &&ComponentSpec| {
            let name = wheel_name(spec, release.major())?;
            let has_metapackage = spec.addon.is_none() && release.major() >= UNIFIED_WHEELS;
            Some(match spec.release {
                // These have versions of their own; the metapackage knows which goes with the release.
                None | Some(Tie::Loose) if has_metapackage => format!("{name} 'cuda-toolkit[{}]{pin}'", spec.name),
                Some(_) => quoted(&format!("{name}{pin}")),
                None => self.pinned(&name),
            })
        };
        let requirements =
            words(specs.iter().map(requirement).collect::<Option<Vec<_>>>()?) + self.force(Packager::Pip);
        Some(match elsewhere {
            Some(source) => format!("pip install {requirements}  # in the environment of {}", source.path),
            None => format!("{} {requirements}", self.pip_command("install")),
        })
    }

    fn apt_command(&self, packages: &str) -> String {
        format!("sudo apt install {packages}{}", self.force(Packager::Distribution))
    }

    fn with_debian(&self, specs: &[&ComponentSpec]) -> String {
        let package = |spec: &&ComponentSpec| spec.packages.debian.clone().unwrap_or("nvidia-cuda-dev".into());
        self.apt_command(&words(specs.iter().map(package)))
    }

    fn with_nvidia(&self, specs: &[&ComponentSpec], release: &Version, for_want_of_a_wheel: bool) -> String {
        let major = release.major().to_string();
        // Only cuDNN's packages are named for their own major.
        let own_major = self.wanted.as_ref().and_then(Requirement::lowest).map_or(9, Version::major).to_string();
        let suffix = short(release).replace('.', "-");
        let package = |spec: &&ComponentSpec| match &spec.packages.nvidia {
            Some(name) if spec.addon.is_some() => name.replace("{major}", &major).replace("{own}", &own_major),
            // Only a complete toolkit stands in for the wheels, and only that has a package for a major alone.
            Some(name) if !for_want_of_a_wheel && suffix.contains('-') => format!("{name}-{suffix}"),
            _ => format!("cuda-toolkit-{suffix}"),
        };
        let packages = words(specs.iter().map(package));
        let titles = specs.iter().map(|spec| spec.title.as_str()).collect::<Vec<_>>().join(", ");
        let why =
            if for_want_of_a_wheel { format!("; no CUDA {major} wheel has {}", specs[0].title) } else { String::new() };
        match self.system {
            System::Apt => format!("{}  # from NVIDIA's repository{why}", self.apt_command(&packages)),
            System::Dnf => {
                format!("sudo dnf install {}  # from NVIDIA's repository{why}", packages.replace("-dev", "-devel"))
            }
            System::Pacman => {
                let package =
                    |spec: &&ComponentSpec| if spec.addon.is_some() { spec.name.clone() } else { "cuda".into() };
                format!("sudo pacman -S {}", words(specs.iter().map(package)))
            }
            System::Installer => format!("add {titles} for CUDA {} with NVIDIA's installer{why}", short(release)),
        }
    }
}

/// The program that made a conda prefix, if it is one of conda's stand-ins.
fn creator(prefix: &Prefix) -> Option<String> {
    let history = text::read_start(&prefix.path.join("conda-meta/history"), 1024).ok()?;
    let command = String::from_utf8_lossy(&history).split_once("# cmd: ")?.1.split(' ').next()?.to_owned();
    Utf8Path::new(&command).file_stem().filter(|name| name.ends_with("mamba")).map(str::to_owned)
}

/// The major, and the minor if the version has one.
fn short(version: &Version) -> String {
    version.to_string().split('.').take(2).collect::<Vec<_>>().join(".")
}

fn words(words: impl IntoIterator<Item = String>) -> String {
    let mut kept: Vec<String> = Vec::new();
    for word in words {
        if !kept.contains(&word) {
            kept.push(word);
        }
    }
    kept.join(" ")
}

/// `text` as one word of a command to paste into a POSIX shell, or on Windows into cmd or PowerShell.
pub fn quoted(text: &str) -> String {
    let marks = if cfg!(windows) { r"_-./:\" } else { "_-./" };
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c)) {
        text.to_owned()
    } else if cfg!(windows) {
        format!("\"{text}\"")
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
