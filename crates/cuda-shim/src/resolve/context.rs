//! What a command starts from: the machine, the prefix, the config file and any earlier install.

use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::locate::package_prefix;
use cuda_shim_detect::machine::same_file;
use cuda_shim_detect::{Choice, Detection, Host, Prefix, ProblemKind, Request, detect};
use cuda_shim_render::Options;
use cuda_shim_render::apply::manifest::{Manifest, Record};
use cuda_shim_render::paths::ROOT;

use crate::cli::args::{PrefixArg, Presentation, Selection};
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
}

/// A request and its options.
pub struct EffectiveRequest {
    pub request: Request,
    pub options: Options,
    /// Whether this repeats the prefix's install, and so ignores the caller's variables.
    pub repeats_install: bool,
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
        Ok(Self { host, prefix, config, recorded, package_times })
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

    /// What `install` asks for: the config file, then the flags.
    pub fn request_for_install(&self, selection: &Selection, presentation: &Presentation) -> Result<EffectiveRequest> {
        let mut effective = self.overlaid(Record::default(), selection, presentation)?;
        effective.request.remembered = remembered(self.behind_activation().as_ref(), &effective.request);
        Ok(effective)
    }

    /// What the other commands ask for: the last install, then the config file, then the flags.
    pub fn effective_request(&self, selection: &Selection) -> Result<EffectiveRequest> {
        let mut effective =
            self.overlaid(self.recorded.clone().unwrap_or_default(), selection, &Presentation::default())?;
        let recorded = self.recorded.as_ref();
        effective.repeats_install =
            recorded.is_some_and(|record| record.request == effective.request && record.options == effective.options);
        effective.request.remembered =
            remembered(recorded.cloned().or_else(|| self.behind_activation()).as_ref(), &effective.request);
        Ok(effective)
    }

    pub fn detect(&self, effective: &EffectiveRequest) -> Detection {
        let host = if effective.repeats_install { &self.host.without_choices() } else { &self.host };
        let mut detection = detect(host, self.prefix.as_ref(), &effective.request);
        let outside =
            self.recorded.as_ref().map(|record| &record.result).filter(|result| result.outside.contains(&result.path));
        // The usual words would claim that the caller's variables were tried.
        if let Some((problem, result)) = detection.toolkit.as_mut().err().zip(outside)
            && effective.repeats_install
            && problem.kind == ProblemKind::NoToolkit
        {
            problem.message = format!("the toolkit that `install` chose, {}, is gone", result.path);
            problem.fix = Some("cuda-shim install  # to choose again".into());
        }
        detection
    }

    fn overlaid(&self, base: Record, selection: &Selection, presentation: &Presentation) -> Result<EffectiveRequest> {
        let Record { mut request, mut options, .. } = base;
        let configured = self.config.iter().map(|config| (&config.selection, &config.presentation));
        for (selection, presentation) in configured.chain([(selection, presentation)]) {
            let anchored =
                |choice: &Option<Choice>| choice.clone().map(|choice| choice.anchored(self.host.working_folder()));
            request.cuda = anchored(&selection.cuda).or(request.cuda);
            for (name, choice) in [("cudnn", &selection.cudnn), ("nccl", &selection.nccl)] {
                request.addons.extend(anchored(choice).map(|choice| (name.to_owned(), choice)));
            }
            if !selection.require.is_empty() {
                request.require = selection.require.iter().map(|name| name.trim().to_owned()).collect();
            }
            request.target = selection.target.or(request.target);
            options.arch = presentation.arch.clone().or(options.arch);
            options.library_path = presentation.library_path.unwrap_or(options.library_path);
            options.toolchain_file &= !presentation.no_toolchain_file;
        }
        if let Some(config) = self.config.as_ref().filter(|config| !config.libraries.is_empty()) {
            request.libraries.clone_from(&config.libraries);
        }
        request.validate().map_err(|cause| Failure::usage(format!("--require: {cause}")))?;
        Ok(EffectiveRequest { request, options, repeats_install: false })
    }

    /// Activation overrides the variables that chose a toolkit, so the active root's manifest stands in for them.
    fn behind_activation(&self) -> Option<Record> {
        let root = self.host.variable("CUDA_HOME").map(Utf8Path::new).filter(|root| root.ends_with(ROOT));
        let home = root.and_then(|root| root.ancestors().nth(ROOT.split('/').count()));
        Manifest::recorded(home?).ok()?
    }
}

/// The outside installs that an earlier result used, if that was for the same choice of toolkit.
fn remembered(earlier: Option<&Record>, request: &Request) -> Vec<Utf8PathBuf> {
    earlier
        .filter(|record| record.request.cuda == request.cuda)
        .map(|record| record.result.outside.clone())
        .unwrap_or_default()
}

fn prefix(host: &Host, flag: &PrefixArg, config: Option<&Config>) -> Result<Option<Prefix>> {
    let named = flag.prefix.as_ref().map(|path| host.absolute(path)).or_else(|| config?.prefix.clone());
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
    Prefix::open(&path)
        .map(Some)
        .map_err(|error| Failure::machine(format!("the prefix {path} cannot be used: {error}")))
}

/// Each folder that exists, with its modification time.
pub fn times(folders: impl IntoIterator<Item = Utf8PathBuf>) -> Vec<(Utf8PathBuf, SystemTime)> {
    folders.into_iter().filter_map(|folder| Some((folder.clone(), folder.metadata().ok()?.modified().ok()?))).collect()
}
