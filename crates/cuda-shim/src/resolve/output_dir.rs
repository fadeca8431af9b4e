//! Where `env` and `run` get their files: the prefix if its install fits, else a folder of the user's.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::Prefix;
use cuda_shim_detect::machine::served_prefix;
use cuda_shim_detect::own_folders::SERVED_PREFIX_FILE;
use cuda_shim_render::activation::ActivationFile;
use cuda_shim_render::apply::manifest::{Record, Sources};
use cuda_shim_render::apply::{Installation, Lock};
use cuda_shim_render::generate::Rendered;
use cuda_shim_render::plan::hash;

use super::context::CommandContext;
use super::files::read_activation;
use super::refresh::{self, Access, Freshness};
use super::request::EffectiveRequest;
use super::resolution::Resolution;

use crate::ui::Notice;
use crate::ui::failure::{Failure, Result};

/// Whether the prefix may be written to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refresh {
    Allowed,
    Never,
}

/// What `env` and `run` put into effect.
pub struct Activation {
    pub file: ActivationFile,
    /// The toolkit, if it was chosen just now. Nobody has then been told of its problems.
    pub newly_chosen: Option<Resolution>,
}

/// What to activate. A prefix in which nothing has changed since its install needs no detection.
pub fn activation(
    context: &CommandContext,
    effective: &EffectiveRequest,
    refresh: Refresh,
    notices: &mut Vec<Notice>,
) -> Result<Activation> {
    let Some(prefix) = installed_prefix(context, effective) else {
        let resolution = Resolution::new(context, effective)?;
        let file = read_activation(&outside_prefix(context, effective, &resolution)?.0)?;
        return Ok(Activation { file, newly_chosen: Some(resolution) });
    };
    let as_installed = |file| Activation { file, newly_chosen: None };
    if let Some(file) = ActivationFile::read_if_current(&prefix.path) {
        return Ok(as_installed(file));
    }
    let access = access(context, prefix, refresh)?;
    if let Some(file) = ActivationFile::read_if_current(&prefix.path) {
        return Ok(as_installed(file));
    }
    let resolution = refresh::resolve_or_withdraw(context, prefix, effective, &access)?;
    let freshness = refresh::update(context, prefix, &resolution, &access, notices)?;
    drop(access);
    let folder = match freshness {
        Freshness::Current(_) => prefix.path.clone(),
        // Files made here could not serve a build any better.
        Freshness::Usable if refresh::lacks_compilers(&resolution.record.result) => prefix.path.clone(),
        Freshness::Usable => outside_prefix(context, effective, &resolution).map_or(prefix.path.clone(), |it| it.0),
        Freshness::Stale(_) => outside_prefix(context, effective, &resolution)?.0,
    };
    read_activation(&folder).map(as_installed)
}

/// The files for a toolkit that is already resolved: the prefix's where they serve, else those of a folder of the user's.
pub fn prepare(context: &CommandContext, effective: &EffectiveRequest, resolution: &Resolution) -> Result<Rendered> {
    if let Some(prefix) = installed_prefix(context, effective)
        && let Freshness::Current(rendered) =
            refresh::update(context, prefix, resolution, &Access::ReadOnly, &mut Vec::new())?
    {
        return Ok(rendered);
    }
    Ok(outside_prefix(context, effective, resolution)?.1)
}

fn installed_prefix<'a>(context: &'a CommandContext, effective: &EffectiveRequest) -> Option<&'a Prefix> {
    context.prefix.as_ref().filter(|_| effective.repeats_install)
}

fn access(context: &CommandContext, prefix: &Prefix, refresh: Refresh) -> Result<Access> {
    match refresh {
        Refresh::Allowed => Access::wait(&prefix.path, &context.host),
        Refresh::Never => Ok(Access::ReadOnly),
    }
}

/// Writes the files into a folder of the user's.
fn outside_prefix(
    context: &CommandContext,
    effective: &EffectiveRequest,
    resolution: &Resolution,
) -> Result<(Utf8PathBuf, Rendered)> {
    let mut record = resolution.record.clone();
    record.request.require.clear();
    record.options.no_python_hook = false;
    record.result.replaced.clear();
    // A command that runs inside `run` repeats these flags.
    record.sources = Some(Sources { typed: effective.flags.clone(), ..Sources::default() });
    let name = folder_name(context, resolution, &record)?;

    let cache = context.host.cache_folder();
    let data = context.host.data_folder();
    let Some(parent) = data.into_iter().chain(cache).find(|parent| can_make(&parent.join(&name))) else {
        return Err(Failure::machine("cuda-shim has no folder of its own that it can write to")
            .with_fix("set XDG_DATA_HOME to a folder that you can write to"));
    };

    write(context, resolution, &record, &parent.join(&name))
}

/// Machines and containers share a home folder, and programs and build folders remember the path. So the name stands
/// for the contents: a folder is never given other files, and nothing here removes one.
fn folder_name(context: &CommandContext, resolution: &Resolution, record: &Record) -> Result<String> {
    let choices = serde_json::to_string(&(&record.request, &record.options)).map_err(std::io::Error::from)?;
    let contents = resolution.for_run_folder(context, "/nonexistent".into())?.plan.digest();
    Ok(hash([context.prefix_path().as_str(), &choices, &contents]))
}

/// Makes the folder, and tells whether it exists. One that cannot be written may still hold the right files.
fn can_make(folder: &Utf8Path) -> bool {
    fs_err::create_dir_all(folder).is_ok()
}

fn write(
    context: &CommandContext,
    resolution: &Resolution,
    record: &Record,
    folder: &Utf8Path,
) -> Result<(Utf8PathBuf, Rendered)> {
    let path = Prefix::open(folder)?.path;
    let rendered = resolution.for_run_folder(context, &path)?;
    let lock = Lock::wait(&path)?;
    if let Some(prefix) = &context.prefix
        && served_prefix(&path).as_ref() != Some(&prefix.path)
    {
        fs_err::write(path.join(SERVED_PREFIX_FILE), format!("{}\n", prefix.path))?;
    }
    let installation = Installation::read(&path)?;
    installation.install(&rendered.plan, &installation.changes(&rendered.plan, record, true)?, &lock)?;
    Ok((path, rendered))
}
