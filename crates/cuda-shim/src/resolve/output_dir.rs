//! Where `env` and `run` get their files: the prefix if its install fits, else the user's cache folder.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::{Host, Prefix};
use cuda_shim_render::Rendered;
use cuda_shim_render::activation::ActivationFile;
use cuda_shim_render::apply::{Installation, Lock, hash};

use super::context::{CommandContext, EffectiveRequest};
use super::files::read_activation;
use super::refresh::{self, Access, Freshness};
use super::resolution::Resolution;
use crate::cli::failure::{Failure, Result};
use crate::cli::report;
use crate::diagnose::Finding;

/// Whether the prefix may be written to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refresh {
    Allowed,
    Never,
}

/// What to activate. A prefix in which nothing has changed since its install needs no detection.
pub fn activation(context: &CommandContext, effective: &EffectiveRequest, refresh: Refresh) -> Result<ActivationFile> {
    let Some(prefix) = installed_prefix(context, effective) else {
        let resolution = Resolution::new(context, effective)?;
        let (folder, _) = in_cache(context, &resolution)?;
        let findings: Vec<_> = resolution.problems.iter().map(Finding::from).collect();
        report::findings(&findings, Some(context.installer(effective).fix_command()));
        return read_activation(&folder);
    };
    if let Some(file) = ActivationFile::read_if_current(&prefix.path) {
        return Ok(file);
    }
    let access = access(context, prefix, refresh)?;
    if let Some(file) = ActivationFile::read_if_current(&prefix.path) {
        return Ok(file);
    }
    let resolution = refresh::resolve_or_withdraw(context, prefix, effective, &access)?;
    if let Freshness::Current(_) = refresh::update(context, prefix, &resolution, &access)? {
        return read_activation(&prefix.path);
    }
    drop(access);
    read_activation(&in_cache(context, &resolution)?.0)
}

/// The files for a toolkit that is already resolved: the prefix's where they serve, else a cache folder's.
pub fn prepare(
    context: &CommandContext,
    effective: &EffectiveRequest,
    resolution: &Resolution,
    refresh: Refresh,
) -> Result<Rendered> {
    if let Some(prefix) = installed_prefix(context, effective) {
        let access = access(context, prefix, refresh)?;
        if let Freshness::Current(rendered) = refresh::update(context, prefix, resolution, &access)? {
            return Ok(rendered);
        }
    }
    Ok(in_cache(context, resolution)?.1)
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

/// Build folders remember the path, so it depends only on what would make their contents wrong.
fn in_cache(context: &CommandContext, resolution: &Resolution) -> Result<(Utf8PathBuf, Rendered)> {
    let prefix = context.prefix_path().as_str();
    let mut record = resolution.record.clone();
    record.request.require.clear();
    let choices = serde_json::to_string(&(&record.request, &record.options)).map_err(std::io::Error::from)?;
    let outside = record.result.outside.iter().map(|path| path.as_str());
    let folder = cache_folder(&context.host)?.join(hash([prefix, &choices].into_iter().chain(outside)));
    let path = Prefix::open(&folder)?.path;

    let rendered = resolution.for_cache(&path)?;
    let lock = Lock::wait(&path)
        .map_err(|error| Failure::from(error).with_fix("set XDG_CACHE_HOME to a folder that you can write to"))?;
    let installation = Installation::read(&path)?;
    installation.install(&rendered.plan, &installation.changes(&rendered.plan, &record, true)?, &lock)?;
    Ok((path, rendered))
}

fn cache_folder(host: &Host) -> Result<Utf8PathBuf> {
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"]
        .into_iter()
        .filter_map(|name| host.variable(name))
        .map(Utf8Path::new)
        .find(|path| path.is_absolute());
    let cache = named.map(Utf8Path::to_owned).or_else(|| Some(host.home()?.join(".cache")));
    cache.map(|cache| cache.join("cuda-shim")).ok_or_else(|| {
        Failure::machine("there is no cache folder, since HOME is not set").with_fix("set XDG_CACHE_HOME")
    })
}
