//! What ends a problem, as data: the packages, versions and steps. `managers` and `shell` spell them.

mod conda_forge;
mod installer;
mod managers;
mod releases;
mod second_major;
mod shell;
mod system_packages;
mod wheels;

use std::fmt;

use camino::Utf8PathBuf;
pub use installer::{Installer, Need, Reason, selection_flags};
pub use managers::{Manager, conda_program};
pub use releases::{known_releases, release_for};
use serde::Serialize;
pub use shell::{CommandLine, quoted};
pub use system_packages::Packages;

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
    /// Add packages, or change their version.
    Install {
        /// Who does it.
        manager: Manager,
        /// What to add.
        packages: Vec<Package>,
        /// Installed packages that must keep their version, and whose own pins must hold.
        keep: Vec<Package>,
    },
    /// Write installed packages' files again.
    Reinstall {
        /// Who does it.
        manager: Manager,
        /// Each at its installed version.
        packages: Vec<Package>,
    },
    /// Put conda-forge's packages in the prefix's `lib/cuda-shim/compiler`.
    InstallCompiler {
        /// What to add.
        packages: Vec<Package>,
        /// The `cuda-shim fix` that does it, since no package manager has a command for it.
        command: CommandLine,
    },
    /// Run a command.
    Run {
        /// The command.
        command: CommandLine,
    },
    /// Take variables out of the shell.
    Unset {
        /// Their names.
        names: Vec<String>,
    },
    /// Give a variable of the shell a value.
    Set {
        /// Its name.
        name: String,
        /// The whole value.
        value: String,
    },
    /// Delete files or folders.
    Delete {
        /// Their paths.
        paths: Vec<Utf8PathBuf>,
        /// Whether they are the system's.
        needs_root: bool,
    },
    /// Anything else: a sentence, or text that only a shell can run.
    Manual {
        /// What to do.
        text: String,
    },
}

/// A package, in the terms of the manager that installs it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Package {
    /// Its name.
    pub name: String,
    /// A Python package's extras.
    pub extras: Vec<String>,
    /// What follows the name, such as `==13.0.*`. Empty for any version.
    pub version: String,
}

impl Package {
    /// A package without extras.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        Self { name: name.into(), extras: Vec::new(), version: version.into() }
    }

    /// Reads `name` or `name=version`.
    pub fn parse(text: &str) -> Self {
        let (name, version) = text.split_at(text.find(['=', '<', '>', '!']).unwrap_or(text.len()));
        Self::new(name, version)
    }
}

impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extras = if self.extras.is_empty() { String::new() } else { format!("[{}]", self.extras.join(",")) };
        write!(f, "{}{extras}{}", self.name, self.version)
    }
}

/// Adds each of `more` that `packages` does not name yet, and the extras of each that it does.
fn add_packages(packages: &mut Vec<Package>, more: impl IntoIterator<Item = Package>) {
    for package in more {
        let Some(known) = packages.iter_mut().find(|known| known.name == package.name) else {
            packages.push(package);
            continue;
        };
        for extra in package.extras {
            if !known.extras.contains(&extra) {
                known.extras.push(extra);
            }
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

    /// Takes these variables out of the shell.
    pub fn unset(names: &[&str]) -> Self {
        Step::Unset { names: names.iter().map(|name| (*name).to_owned()).collect() }.into()
    }

    /// Gives a variable a value.
    pub fn set(name: &str, value: impl Into<String>) -> Self {
        Step::Set { name: name.to_owned(), value: value.into() }.into()
    }

    /// The same remedy, with one more remark.
    pub fn with_note(self, note: impl Into<String>) -> Self {
        let note = self.note.map(|earlier| earlier + "; ").unwrap_or_default() + &note.into();
        Self { note: Some(note), steps: self.steps }
    }

    /// One remedy for several problems, with one step for each package manager and action. Notes are left out.
    pub fn merged<'a>(remedies: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut merged = Self::default();
        for step in remedies.into_iter().flat_map(|remedy| &remedy.steps) {
            merged.add(step.clone());
        }
        merged
    }

    /// Adds a step, or merges it into one of the same action and manager. A step without packages is dropped.
    pub fn add(&mut self, step: Step) {
        if step.packages().is_some_and(<[Package]>::is_empty) {
            return;
        }
        if !self.steps.iter_mut().any(|known| known.absorb(&step)) {
            self.steps.push(step);
        }
        // A reinstall comes last, since an install may overwrite files that two packages share.
        self.steps.sort_by_key(|step| matches!(step, Step::Reinstall { .. }));
    }

    /// Whether it prints as a `cuda-shim fix`, which is the only command for a [`Step::InstallCompiler`].
    pub fn is_fix_command(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::InstallCompiler { .. }))
    }

    /// Whether `cuda-shim fix` can take every step.
    pub fn is_automatic(&self) -> bool {
        !self.steps.is_empty() && self.steps.iter().all(Step::is_automatic)
    }
}

impl Step {
    /// The packages, for a step that installs some.
    pub fn packages(&self) -> Option<&[Package]> {
        match self {
            Self::Install { packages, .. }
            | Self::Reinstall { packages, .. }
            | Self::InstallCompiler { packages, .. } => Some(packages),
            _ => None,
        }
    }

    /// Whether `cuda-shim fix` can take it: it installs packages, and needs no root.
    pub fn is_automatic(&self) -> bool {
        match self {
            Self::Install { manager, .. } | Self::Reinstall { manager, .. } => !manager.needs_root(),
            Self::InstallCompiler { .. } => true,
            _ => false,
        }
    }

    /// Makes this step do `other`'s work too, if the two are alike.
    fn absorb(&mut self, other: &Self) -> bool {
        match (self, other) {
            (
                Self::Install { manager, packages, keep },
                Self::Install { manager: theirs, packages: more, keep: kept },
            ) if manager == theirs => {
                add_packages(packages, more.iter().cloned());
                add_packages(keep, kept.iter().cloned());
                keep.retain(|kept| packages.iter().all(|package| package.name != kept.name));
            }
            (Self::Reinstall { manager, packages }, Self::Reinstall { manager: theirs, packages: more })
                if manager == theirs =>
            {
                add_packages(packages, more.iter().cloned());
            }
            (Self::InstallCompiler { packages, .. }, Self::InstallCompiler { packages: more, .. }) => {
                add_packages(packages, more.iter().cloned());
            }
            (this, _) => return this == other,
        }
        true
    }
}
