//! What ends a problem, as data. `installer` makes the steps, and `spelling` prints them.

mod activation;
pub mod damage;
mod fetch;
mod installer;
mod manager;
pub mod pytorch;
mod spelling;
mod system_packages;
pub mod wheel_manager;

use std::fmt;

use camino::Utf8PathBuf;
use cuda_shim_detect::Version;
use serde::Serialize;

pub use activation::{activation_command, env_command, prefix_flag};
pub use fetch::CUDA_VERSION;
pub use installer::Installer;
pub use manager::{Manager, conda_program};
pub use system_packages::Software;

use crate::ui::CommandLine;

/// The steps that end a problem. It prints as one line to paste into a shell.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Remedy {
    /// In the order that they are taken.
    pub steps: Vec<Step>,
    /// Another way out, or what the steps depend on.
    pub note: Option<String>,
}

/// One thing to do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Step {
    /// Add packages with the user's own manager. Only the user takes this step.
    Install {
        manager: Manager,
        packages: Vec<Package>,
    },
    /// Write the system's packages again.
    Reinstall {
        manager: Manager,
        packages: Vec<Package>,
    },
    Run {
        command: CommandLine,
    },
    /// Take variables out of the shell.
    Unset {
        names: Vec<String>,
    },
    /// Give a variable of the shell a value.
    Set {
        name: String,
        value: String,
    },
    Delete {
        paths: Vec<Utf8PathBuf>,
        needs_root: bool,
    },
    /// Anything else: a sentence, or text that only a shell can run.
    Manual {
        text: String,
    },
    /// Something that `command`, which is a `cuda-shim fix`, does.
    #[serde(untagged)]
    Fix {
        #[serde(flatten)]
        task: Task,
        command: CommandLine,
    },
}

/// What `cuda-shim fix` can do by itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Task {
    #[serde(flatten)]
    pub kind: TaskKind,
    pub packages: Vec<Package>,
    /// The CUDA releases that the packages may be of, the best first. It is empty where they belong to none.
    pub releases: Vec<Version>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum TaskKind {
    /// Put conda-forge's packages in the compiler folder.
    InstallCompiler,
    /// Put conda-forge's compatibility driver in a folder of its own.
    InstallDriver,
    /// Put wheels in the wheels folder.
    InstallWheels { purpose: WheelPurpose },
    /// Write the files of installed packages again.
    Repair { records: Vec<Utf8PathBuf> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum WheelPurpose {
    /// Components of the toolkit that builds use.
    Toolkit,
    /// Libraries of another CUDA major, for the packages that load them.
    OtherMajor,
    /// Add-ons and tools, each of which gets a folder of its own.
    Standalone,
}

/// A package, in the terms of the manager that installs it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Package {
    pub name: String,
    /// What follows the name, such as `==13.0.*`. Empty for any version.
    pub version: String,
}

impl Package {
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        Self { name: name.into(), version: version.into() }
    }

    /// Reads `name` or `name=version`.
    pub fn parse(text: &str) -> Self {
        let (name, version) = text.split_at(text.find(['=', '<', '>', '!']).unwrap_or(text.len()));
        Self::new(name, version)
    }
}

impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, self.version)
    }
}

/// Adds each of `more` that is new. A version replaces the same package without one.
fn add_packages(packages: &mut Vec<Package>, more: &[Package]) {
    for package in more {
        let covers = |known: &Package| known == package || (known.name == package.name && package.version.is_empty());
        if !packages.iter().any(covers) {
            packages.retain(|known| known.name != package.name || !known.version.is_empty());
            packages.push(package.clone());
        }
    }
}

impl From<Step> for Remedy {
    fn from(step: Step) -> Self {
        Self { steps: vec![step], note: None }
    }
}

impl From<CommandLine> for Remedy {
    fn from(command: CommandLine) -> Self {
        Step::Run { command }.into()
    }
}

impl Remedy {
    /// A remedy that is a sentence, or text that only a shell can run.
    pub fn manual(text: impl Into<String>) -> Self {
        Step::Manual { text: text.into() }.into()
    }

    pub fn unset(names: &[&str]) -> Self {
        Step::Unset { names: names.iter().map(|name| (*name).to_owned()).collect() }.into()
    }

    pub fn set(name: &str, value: impl Into<String>) -> Self {
        Step::Set { name: name.to_owned(), value: value.into() }.into()
    }

    /// The same remedy, with one more remark.
    pub fn with_note(self, note: impl Into<String>) -> Self {
        let note = self.note.map(|earlier| earlier + "; ").unwrap_or_default() + &note.into();
        Self { note: Some(note), steps: self.steps }
    }

    /// Adds a step, or merges it into one that is alike.
    pub fn add(&mut self, step: Step) {
        if !self.steps.iter_mut().any(|known| known.absorb(&step)) {
            self.steps.push(step);
        }
    }

    /// Adds the steps of `other`, and its note if this has none.
    pub fn extend(&mut self, other: Self) {
        other.steps.into_iter().for_each(|step| self.add(step));
        self.note = self.note.take().or(other.note);
    }

    /// The steps that `cuda-shim fix` takes.
    pub fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.steps.iter().filter_map(|step| if let Step::Fix { task, .. } = step { Some(task) } else { None })
    }

    /// Whether `cuda-shim fix` can take every step.
    pub fn is_automatic(&self) -> bool {
        !self.steps.is_empty() && self.tasks().count() == self.steps.len()
    }
}

impl Step {
    /// Makes this step do `other`'s work too, if the two are alike.
    fn absorb(&mut self, other: &Self) -> bool {
        match (self, other) {
            (Self::Install { manager, packages }, Self::Install { manager: theirs, packages: more })
            | (Self::Reinstall { manager, packages }, Self::Reinstall { manager: theirs, packages: more })
                if manager == theirs =>
            {
                add_packages(packages, more);
                true
            }
            (Self::Fix { task, .. }, Self::Fix { task: other, .. }) => task.absorb(other),
            (this, _) => this == other,
        }
    }
}

impl Task {
    fn absorb(&mut self, other: &Self) -> bool {
        match (&mut self.kind, &other.kind) {
            (TaskKind::Repair { records }, TaskKind::Repair { records: more }) => {
                records.extend(more.iter().cloned());
                records.sort();
                records.dedup();
            }
            // There is one compiler folder, and a host compiler belongs to no release.
            (TaskKind::InstallCompiler, TaskKind::InstallCompiler) if self.releases.is_empty() => {
                self.releases.clone_from(&other.releases);
            }
            (TaskKind::InstallCompiler, TaskKind::InstallCompiler) => {}
            (kind, theirs) if kind == theirs && self.releases == other.releases => {}
            _ => return false,
        }
        add_packages(&mut self.packages, &other.packages);
        true
    }
}
