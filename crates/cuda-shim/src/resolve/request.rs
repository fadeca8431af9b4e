//! The one owner of what a command asks for, and of whether the shell or the last install decides the toolkit.
//!
//! `install` and `fix` choose, and record their choice. Every other command repeats that choice for as long as it asks
//! for the same thing. Until there is a record, every command chooses as `install` would.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::machine::{active_output_dir, expand_home, served_prefix};
use cuda_shim_detect::{Choice, DetectOptions, Detection, Host, ProblemKind, Request, ShellInstalls, detect_with};
use cuda_shim_render::apply::manifest::{Manifest, Record, Sources};
use cuda_shim_render::{Choices, Options};

use super::context::CommandContext;
use crate::remedy::Installer;
use crate::ui::CommandLine;
use crate::ui::failure::{Failure, Result};

/// A request and its options, after the config file, the recorded flags and the new flags have been merged.
#[derive(Clone)]
pub struct EffectiveRequest {
    pub request: Request,
    pub options: Options,
    /// Where those two come from.
    pub sources: Sources,
    /// This command's own flags, which a printed command has to repeat.
    pub flags: Choices,
    /// Whether this repeats the prefix's install, so that the shell has no say in the toolkit.
    pub repeats_install: bool,
    /// Whether `--arch` comes from the record, which also has what it stood for.
    pub keeps_architectures: bool,
}

impl EffectiveRequest {
    pub fn requires_compat(&self) -> bool {
        self.sources.configured.requires_compat() || self.sources.typed.requires_compat()
    }

    /// Whether the user has asked for a toolkit or a component by name.
    pub fn names_components(&self) -> bool {
        !self.request.flags().is_empty()
    }
}

impl CommandContext {
    /// What a command asks for that does not choose. Inside `run`, the flags of that command count too.
    pub fn effective_request(&self, flags: &Choices) -> Result<EffectiveRequest> {
        let of_run = self.record_of_enclosing_run();
        let inherited = of_run.as_ref().and_then(|record| record.sources.as_ref()).map(|sources| &sources.typed);
        // What was chosen for one toolkit need not fit another.
        let inherited = inherited.filter(|typed| flags.cuda.is_none() || flags.cuda == typed.cuda);
        let flags = inherited.map_or(flags.clone(), |typed| typed.with(flags));
        let mut effective = self.merge(self.recorded.as_ref(), &flags)?;
        effective.repeats_install = self
            .recorded
            .as_ref()
            .is_some_and(|record| record.request == effective.request && record.options == effective.options);
        let earlier =
            if effective.repeats_install { self.recorded.clone() } else { of_run.or_else(|| self.last_choice()) };
        effective.request.remembered = remembered(earlier.as_ref(), &effective.request);
        Ok(effective)
    }

    /// What `fix`, or an `install` with flags, asks for. The toolkit stays unless the choices now call for another.
    pub fn request_adding(&self, flags: &Choices) -> Result<EffectiveRequest> {
        let mut effective = self.merge(self.recorded.as_ref(), flags)?;
        effective.request.remembered = remembered(self.last_choice().as_ref(), &effective.request);
        Ok(effective)
    }

    /// What a plain `install`, or any `--reset`, asks for. It lets the shell choose the toolkit again.
    pub fn request_choosing_again(&self, flags: &Choices, resets: bool) -> Result<EffectiveRequest> {
        let mut effective = self.merge(if resets { None } else { self.recorded.as_ref() }, flags)?;
        effective.request.remembered = remembered(self.active_record().as_ref(), &effective.request);
        Ok(effective)
    }

    /// Lays the flags over the recorded ones, and both over the config file. A key that has changed there wins.
    fn merge(&self, earlier: Option<&Record>, flags: &Choices) -> Result<EffectiveRequest> {
        let flags = anchor_paths(flags, &self.host)?;
        let before = earlier.map(Record::sources).unwrap_or_default();
        let (config, configured) = self.configured(&before);
        let typed = before.typed.without_changed(&before.configured, &configured).with(&flags);
        let merged = configured.with(&typed);
        let (request, options) = (merged.request(), merged.options());
        request.validate().map_err(|cause| Failure::usage(format!("--require: {cause}")))?;
        Ok(EffectiveRequest {
            keeps_architectures: flags.arch.is_none()
                && earlier.is_some_and(|record| record.options.arch == options.arch),
            sources: Sources { config, configured, typed },
            repeats_install: false,
            request,
            options,
            flags,
        })
    }

    /// The config file and what it says. Away from the project, the one that the last install read still counts.
    fn configured(&self, before: &Sources) -> (Option<Utf8PathBuf>, Choices) {
        if let Some(config) = &self.config {
            return (Some(config.path.clone()), config.choices.clone());
        }
        let project = before.config.as_deref().and_then(Utf8Path::parent);
        let is_in_project = project.is_some_and(|project| self.host.working_folder().starts_with(project));
        let is_deleted = before.config.as_ref().is_some_and(|path| !path.exists());
        if self.has_sought_config && is_in_project && is_deleted {
            return (None, Choices::default());
        }
        (before.config.clone(), before.configured.clone())
    }

    /// The one answer to a request.
    pub fn detect(&self, effective: &EffectiveRequest) -> Detection {
        self.detect_with(effective, ShellInstalls::Ignored, DetectOptions::default())
    }

    /// The same answer, with every install that the shell leads to among the candidates.
    pub fn detect_all(&self, effective: &EffectiveRequest, options: DetectOptions) -> Detection {
        self.detect_with(effective, ShellInstalls::Listed, options)
    }

    /// `if_repeated` is what becomes of the shell's installs where the last install decides.
    fn detect_with(
        &self,
        effective: &EffectiveRequest,
        if_repeated: ShellInstalls,
        options: DetectOptions,
    ) -> Detection {
        let shell = if effective.repeats_install { if_repeated } else { ShellInstalls::Eligible };
        let options = DetectOptions { shell, packages: Some(&self.packages), ..options };
        let mut detection = detect_with(&self.host, self.prefix.as_ref(), &effective.request, options);
        if let Err(problem) = &mut detection.toolkit
            && problem.kind == ProblemKind::NoToolkit
            && effective.repeats_install
            && let Some(Record { result, .. }) = &self.recorded
            && result.outside.contains(&result.path)
        {
            problem.message = format!("the toolkit that `install` chose, {}, is gone", result.path);
            problem.fix = Some(format!("{}  # to choose again", self.install_command(&effective.flags)));
            problem.shortfalls.clear();
        }
        detection
    }

    /// The installer that makes remedies for this shell, prefix and request.
    pub fn installer<'a>(&'a self, effective: &'a EffectiveRequest) -> Installer<'a> {
        let (prefix, flags) = (self.prefix.as_ref(), as_flags(&effective.flags));
        Installer {
            host: &self.host,
            prefix,
            request: &effective.request,
            driver: None,
            flags,
            avoids_conda_forge: self.avoids_conda_forge,
        }
    }

    /// The `install` command that adds these choices to the recorded ones.
    pub fn install_command(&self, flags: &Choices) -> CommandLine {
        let prefix = self.prefix.iter().flat_map(|prefix| ["--prefix", prefix.path.as_str()]);
        CommandLine::new(["cuda-shim", "install"]).with(prefix).with(as_flags(flags))
    }

    fn last_choice(&self) -> Option<Record> {
        self.recorded.clone().or_else(|| self.active_record())
    }

    /// The record of the active root. It replaces the variables that chose a toolkit, which activation overrides.
    fn active_record(&self) -> Option<Record> {
        Manifest::recorded(active_output_dir(&self.host)?).ok()?
    }

    /// The same, if that root is in a folder that `env` or `run` keeps for this very prefix.
    fn record_of_enclosing_run(&self) -> Option<Record> {
        let folder = active_output_dir(&self.host)?;
        let is_for_this_prefix =
            folder != self.prefix_path() && served_prefix(folder).unwrap_or_default() == self.prefix_path();
        if is_for_this_prefix { self.active_record() } else { None }
    }
}

/// The flags that say what `choices` do.
pub fn as_flags(choices: &Choices) -> Vec<String> {
    let mut request = choices.request();
    request.require.clone_from(&choices.require);
    let mut flags = request.flags();
    flags.extend(choices.arch.iter().flat_map(|arch| ["--arch".to_owned(), arch.to_string()]));
    flags.extend(choices.library_path.iter().flat_map(|mode| ["--library-path".to_owned(), mode.to_string()]));
    flags.extend(choices.no_toolchain_file.then(|| "--no-toolchain-file".to_owned()));
    flags.extend(choices.no_python_hook.then(|| "--no-python-hook".to_owned()));
    flags
}

fn anchor_paths(flags: &Choices, host: &Host) -> Result<Choices> {
    let mut flags = flags.clone();
    for choice in [&mut flags.cuda, &mut flags.cudnn, &mut flags.nccl].into_iter().flatten() {
        *choice = anchored(choice, host)?;
    }
    Ok(flags)
}

/// A path that the user typed, made absolute. A shell leaves the `~` of `--prefix=~/x` as it is.
pub fn typed_path(path: &Utf8Path, host: &Host) -> Result<Utf8PathBuf> {
    Ok(host.absolute(expand_home(path, host.home().as_deref()).map_err(Failure::usage)?))
}

/// A choice whose path, or each path of whose `;` list, no longer depends on the working folder.
fn anchored(choice: &Choice, host: &Host) -> Result<Choice> {
    let Choice::Path(list) = choice else { return Ok(choice.clone()) };
    let paths = list.as_str().split(';').filter(|path| !path.is_empty());
    let paths: Vec<String> =
        paths.map(|path| Ok(typed_path(path.into(), host)?.into_string())).collect::<Result<_>>()?;
    // A closing `;` makes a list of one folder.
    let end = if paths.len() == 1 && list.as_str().contains(';') { ";" } else { "" };
    Ok(Choice::Path((paths.join(";") + end).into()))
}

/// The outside installs that an earlier result used, if that was for the same choice of toolkit.
fn remembered(earlier: Option<&Record>, request: &Request) -> Vec<Utf8PathBuf> {
    let same_choice = earlier.filter(|record| record.request.cuda == request.cuda);
    same_choice.map(|record| record.result.outside.clone()).unwrap_or_default()
}
