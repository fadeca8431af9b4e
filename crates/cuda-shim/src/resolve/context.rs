//! What a command starts from: the machine, the prefix, the config file and any earlier install.

use std::cell::OnceCell;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::machine::real_path;
use cuda_shim_detect::packages::{InstalledPackages, PackageNeeds};
use cuda_shim_detect::{Choice, Host, Prefix};
use cuda_shim_render::Choices;
use cuda_shim_render::apply::manifest::{Manifest, Record};

use super::prefix::{self, PrefixSource};
use super::request::typed_path;
use crate::config::Config;
use crate::probe::trust::Trust;
use crate::remedy::prefix_flag;
use crate::ui::Notice;
use crate::ui::failure::{Failure, Result};

pub struct CommandContext {
    pub host: Host,
    pub prefix: Option<Prefix>,
    pub config: Option<Config>,
    /// Whether the working folder was searched for a config file.
    pub has_sought_config: bool,
    /// What the last install recorded.
    pub recorded: Option<Record>,
    /// The times of the prefix's package folders, taken before anything in them is read.
    pub package_times: Vec<(Utf8PathBuf, SystemTime)>,
    /// What the prefix's Python packages need of CUDA.
    pub packages: InstalledPackages,
    pub trust: Trust,
    /// Whether conda-forge has failed this command, so that wheels are taken where they exist.
    pub avoids_conda_forge: bool,
    prefix_source: Option<PrefixSource>,
    needs_without_toolkit: OnceCell<Vec<PackageNeeds>>,
}

impl CommandContext {
    /// The context of a command that a user typed. What it has to say about its choices is added to `notices`.
    pub fn open(named_prefix: Option<&Utf8Path>, notices: &mut Vec<Notice>) -> Result<Self> {
        let host = Host::current();
        let config = Config::find(&host, notices)?;
        notices.extend(config.iter().map(|config| Notice::Note(format!("using {}", config.path))));
        let chosen = prefix::choose(&host, named_prefix, config.as_ref(), notices)?;
        Ok(Self { config, has_sought_config: true, ..Self::new(host, chosen)? })
    }

    /// The context of a command that ignores the working folder and its config file.
    pub fn without_config(named_prefix: &Utf8Path, notices: &mut Vec<Notice>) -> Result<Self> {
        let host = Host::current();
        let chosen = prefix::choose(&host, Some(named_prefix), None, notices)?;
        Self::new(host, chosen)
    }

    fn new(host: Host, chosen: Option<(Prefix, PrefixSource)>) -> Result<Self> {
        let (prefix, prefix_source) = chosen.unzip();
        Ok(Self {
            recorded: prefix.as_ref().map(|prefix| Manifest::recorded(&prefix.path)).transpose()?.flatten(),
            package_times: modification_times(prefix.iter().flat_map(Prefix::package_folders)),
            packages: InstalledPackages::of(prefix.as_ref()),
            config: None,
            has_sought_config: false,
            trust: Trust::default(),
            avoids_conda_forge: false,
            needs_without_toolkit: OnceCell::new(),
            host,
            prefix,
            prefix_source,
        })
    }

    /// The same context, with the prefix at `path` as that is now.
    pub fn with_prefix(self, path: &Utf8Path) -> Result<Self> {
        let chosen = (prefix::open(&self.host, path)?, self.prefix_source.unwrap_or(PrefixSource::Flag));
        Ok(Self {
            config: self.config,
            has_sought_config: self.has_sought_config,
            avoids_conda_forge: self.avoids_conda_forge,
            ..Self::new(self.host, Some(chosen))?
        })
    }

    /// The prefix, for the commands that write to one.
    pub fn needed_prefix(&self, command: &str) -> Result<&Prefix> {
        let Some(prefix) = &self.prefix else {
            prefix::refuse_python_project(&self.host, command)?;
            return Err(Failure::usage("no prefix: no venv or conda environment is active, and --prefix is not given")
                .with_fix(format!("activate one, or name any folder: cuda-shim {command} --prefix DIR")));
        };
        if prefix.standalone_python.is_some() && self.prefix_source == Some(PrefixSource::Python) {
            let message =
                format!("{} is in no environment, so `{command}` changes it only if it is named", prefix.python());
            return Err(Failure::usage(message).with_fix(format!("cuda-shim {command}{}", prefix_flag(Some(prefix)))));
        }
        Ok(prefix)
    }

    /// The prefix, or an empty path. It identifies an activation, and the folder of `env` and `run`.
    pub fn prefix_path(&self) -> &Utf8Path {
        self.prefix.as_ref().map_or("".into(), |prefix| &prefix.path)
    }

    /// What the packages need, where there is no toolkit to take libraries from.
    pub fn needs_without_toolkit(&self) -> &[PackageNeeds] {
        self.needs_without_toolkit.get_or_init(|| self.packages.needs(&self.host, None))
    }

    /// From now on, runs no program from a place that only the working folder chose. `flags` are the command's own.
    pub fn restrict_to_trusted(&mut self, flags: &Choices) -> Result<()> {
        let is_prefix_from_folder = matches!(self.prefix_source, Some(PrefixSource::Config | PrefixSource::Project))
            && self.prefix.as_ref().is_some_and(|prefix| !prefix::is_in_use(&self.host, prefix));
        let configured = self.config.as_ref().and_then(|config| config.choices.cuda.as_ref());
        let is_toolkit_from_folder = matches!(configured, Some(Choice::Path(_))) && flags.cuda.is_none();
        if !is_prefix_from_folder && !is_toolkit_from_folder {
            return Ok(());
        }
        let mut named = Vec::new();
        if let Some(Choice::Path(path)) = &flags.cuda {
            named.extend(real_path(&typed_path(path, &self.host)?));
        }
        if !is_prefix_from_folder {
            named.extend(self.prefix.iter().map(|prefix| prefix.path.clone()));
        }
        self.trust = Trust::only(&self.host, named);
        Ok(())
    }
}

/// Each folder that exists, with its modification time.
fn modification_times(folders: impl IntoIterator<Item = Utf8PathBuf>) -> Vec<(Utf8PathBuf, SystemTime)> {
    folders.into_iter().filter_map(|folder| Some((folder.clone(), folder.metadata().ok()?.modified().ok()?))).collect()
}
