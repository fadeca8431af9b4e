//! What a command starts from: the machine, the prefix, the config file and any earlier install.

use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::locate::package_prefix;
use cuda_shim_detect::machine::{real_path, same_file};
use cuda_shim_detect::{Choice, Host, Prefix};
use cuda_shim_render::apply::manifest::{Manifest, Record};

pub use super::request::EffectiveRequest;
use super::request::typed_path;
use super::trust::Trust;
use crate::cli::args::{PrefixArg, Selection};
use crate::cli::config::Config;
use crate::cli::failure::{Failure, Result};
use crate::cli::report;

pub struct CommandContext {
    pub host: Host,
    pub prefix: Option<Prefix>,
    pub config: Option<Config>,
    /// What the last install recorded.
    pub recorded: Option<Record>,
    /// The times of the prefix's package folders, taken before anything in them is read.
    pub package_times: Vec<(Utf8PathBuf, SystemTime)>,
    pub trust: Trust,
    /// Whether only the working folder chose the prefix.
    is_prefix_from_folder: bool,
}

impl CommandContext {
    /// The context of a command that a user typed.
    pub fn open(prefix: &PrefixArg) -> Result<Self> {
        let host = Host::current();
        let config = Config::find(&host)?;
        if let Some(config) = &config {
            report::message("note", &format!("using {}", config.path), None);
        }
        Self::with_config(host, prefix, config)
    }

    /// The context of a command that owes nothing to the working folder.
    pub fn without_config(prefix: &PrefixArg) -> Result<Self> {
        Self::with_config(Host::current(), prefix, None)
    }

    fn with_config(host: Host, flag: &PrefixArg, config: Option<Config>) -> Result<Self> {
        let prefix = prefix(&host, flag, config.as_ref())?;
        let recorded = prefix.as_ref().map(|prefix| Manifest::recorded(&prefix.path)).transpose()?.flatten();
        let package_times = times(prefix.iter().flat_map(Prefix::package_folders));
        let is_active = |prefix: &Prefix| Prefix::active(&host).is_some_and(|active| same_file(&active, &prefix.path));
        let is_configured = flag.prefix.is_none() && config.as_ref().is_some_and(|config| config.prefix.is_some());
        let is_prefix_from_folder = is_configured && !prefix.as_ref().is_some_and(is_active);
        Ok(Self { host, prefix, config, recorded, package_times, trust: Trust::default(), is_prefix_from_folder })
    }

    /// The prefix, for the commands that cannot do without one.
    pub fn needed_prefix(&self, command: &str) -> Result<&Prefix> {
        self.prefix.as_ref().ok_or_else(|| {
            Failure::usage("no prefix: no venv or conda environment is active, and --prefix is not given")
                .with_fix(format!("activate one, or name any folder: cuda-shim {command} --prefix ~/.local"))
        })
    }

    /// The prefix, or an empty path. It names a cache folder and an activation.
    pub fn prefix_path(&self) -> &Utf8Path {
        self.prefix.as_ref().map_or("".into(), |prefix| &prefix.path)
    }

    /// Reads the prefix again, after its packages have changed.
    pub fn reread_prefix(&mut self) -> Result<()> {
        self.prefix = self.prefix.as_ref().map(|prefix| open_prefix(&prefix.path)).transpose()?;
        self.package_times = times(self.prefix.iter().flat_map(Prefix::package_folders));
        Ok(())
    }

    /// From now on, runs no program from a place that only the working folder chose. `flags` are the command's own.
    pub fn only_look(&mut self, flags: &Selection) -> Result<()> {
        let configured = self.config.as_ref().and_then(|config| config.selection.cuda.as_ref());
        let names_toolkit = matches!(configured, Some(Choice::Path(_))) && flags.cuda.is_none();
        if !self.is_prefix_from_folder && !names_toolkit {
            return Ok(());
        }
        let mut named = Vec::new();
        if let Some(Choice::Path(path)) = &flags.cuda {
            named.extend(real_path(&typed_path(path, &self.host)?));
        }
        if !self.is_prefix_from_folder {
            named.extend(self.prefix.iter().map(|prefix| prefix.path.clone()));
        }
        self.trust = Trust::only(&self.host, named);
        Ok(())
    }
}

fn prefix(host: &Host, flag: &PrefixArg, config: Option<&Config>) -> Result<Option<Prefix>> {
    let named = flag.prefix.as_ref().map(|path| typed_path(path, host)).transpose()?.or_else(|| config?.prefix.clone());
    let Some(mut path) = named.or_else(|| Prefix::active(host)) else { return Ok(None) };
    // Whatever is written to a conda build's PREFIX ends up in the package.
    if package_prefix(host).is_some_and(|package| same_file(&package, &path)) {
        let tools = Prefix::active(host).filter(|tools| !same_file(tools, &path));
        path = tools.ok_or_else(|| {
            Failure::machine(format!("{path} is the package being built, and cuda-shim's files would end up in it"))
                .with_fix("give the recipe separate build and host requirements, or pass --prefix \"$SRC_DIR/cuda\"")
        })?;
        report::message(
            "note",
            &format!("this is a conda build, so the files go to {path} and not into the package"),
            None,
        );
    }
    open_prefix(&path).map(Some)
}

fn open_prefix(path: &Utf8Path) -> Result<Prefix> {
    Prefix::open(path).map_err(|error| Failure::machine(format!("the prefix {path} cannot be used: {error}")))
}

/// Each folder that exists, with its modification time.
pub fn times(folders: impl IntoIterator<Item = Utf8PathBuf>) -> Vec<(Utf8PathBuf, SystemTime)> {
    folders.into_iter().filter_map(|folder| Some((folder.clone(), folder.metadata().ok()?.modified().ok()?))).collect()
}
