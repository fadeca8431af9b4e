//! The user's package managers. cuda-shim prints their commands and never runs them.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::formats::text;
use cuda_shim_detect::{Host, Prefix, PrefixKind};
use serde::Serialize;

use super::Package;
use crate::ui::CommandLine;

/// The quickest first.
const CONDA_PROGRAMS: [&str; 3] = ["micromamba", "mamba", "conda"];

/// A package manager, and the environment that it is to change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
pub enum Manager {
    /// conda, mamba or micromamba.
    Conda {
        program: String,
        environment: Utf8PathBuf,
    },
    Pixi {
        project: Utf8PathBuf,
    },
    Apt,
    Dnf,
    Zypper,
    Pacman,
}

impl Manager {
    /// The manager of a conda environment's own packages.
    pub(super) fn of_conda(host: &Host, prefix: &Prefix) -> Self {
        // pixi keeps its environments in `<project>/.pixi/envs`.
        match prefix.path.ancestors().nth(3) {
            Some(project) if prefix.kind == PrefixKind::Pixi => Self::Pixi { project: project.to_owned() },
            _ => {
                let program = conda_program(host, Some(prefix)).unwrap_or("conda".into());
                Self::Conda { program, environment: prefix.path.clone() }
            }
        }
    }

    pub(super) fn install(&self, packages: &[Package]) -> CommandLine {
        let words: &[&str] = match self {
            Self::Conda { program, environment } => {
                &[program, "install", "-p", environment.as_str(), "-c", "conda-forge"]
            }
            Self::Pixi { project } => &["pixi", "add", "--manifest-path", project.as_str()],
            Self::Apt => &["sudo", "apt", "install"],
            Self::Dnf => &["sudo", "dnf", "install"],
            Self::Zypper => &["sudo", "zypper", "install"],
            Self::Pacman => &["sudo", "pacman", "-S"],
        };
        // dnf joins a version pattern to the name with a hyphen.
        let spell = |package: &Package| {
            if *self == Self::Dnf { package.to_string().replace('=', "-") } else { package.to_string() }
        };
        CommandLine::new(words).with(packages.iter().map(spell))
    }

    pub(super) fn reinstall(&self, packages: &[Package]) -> CommandLine {
        match self {
            Self::Dnf => CommandLine::new(["sudo", "dnf", "reinstall"]).with(packages.iter().map(|it| &it.name)),
            Self::Zypper => self.install(packages).with(["--force"]),
            Self::Apt => self.install(packages).with(["--reinstall"]),
            _ => self.install(packages),
        }
    }
}

/// The user's conda program, by its name if `PATH` has it: the shell's, else the one that made the prefix, else any.
pub fn conda_program(host: &Host, prefix: Option<&Prefix>) -> Option<String> {
    let is_on_path = |name: &&str| host.programs(name).next().is_some();
    let usable = |path: Utf8PathBuf| {
        let name = path.file_stem().filter(|name| CONDA_PROGRAMS.contains(name))?;
        if is_on_path(&name) {
            Some(name.to_owned())
        } else {
            (path.is_absolute() && path.is_file()).then(|| path.to_string())
        }
    };
    let of_shell = ["CONDA_EXE", "MAMBA_EXE"].into_iter().filter_map(|name| host.variable(name)).map(Utf8PathBuf::from);
    let mut named = of_shell.chain(prefix.and_then(|prefix| creator(&prefix.path)));
    named.find_map(usable).or_else(|| CONDA_PROGRAMS.into_iter().find(is_on_path).map(str::to_owned))
}

/// The program of the first command in a prefix's history.
fn creator(prefix: &Utf8Path) -> Option<Utf8PathBuf> {
    let history = text::read_start(&prefix.join("conda-meta/history"), 1024).ok()?;
    let history = String::from_utf8_lossy(&history);
    history.split_once("# cmd: ")?.1.split(' ').next().map(Utf8PathBuf::from)
}
