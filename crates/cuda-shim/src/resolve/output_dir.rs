//! Where `env` and `run` get their files: the prefix if its install fits, else the user's cache folder.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::{Host, Prefix};
use cuda_shim_render::Rendered;
use cuda_shim_render::apply::{Installation, Lock, hash, is_this_users};
use cuda_shim_render::paths::MANIFEST;

use crate::cli::failure::{Failure, Result};
use crate::resolve::context::{CommandContext, EffectiveRequest};
use crate::resolve::resolution::Resolution;

/// Whether the prefix may be written to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refresh {
    Allowed,
    Never,
}

/// The prefix where it serves, else a cache folder.
pub fn prepare(
    context: &CommandContext,
    effective: &EffectiveRequest,
    resolution: &Resolution,
    refresh: Refresh,
) -> Result<Rendered> {
    let installed = context.prefix.as_ref().filter(|_| effective.repeats_install);
    match installed.map(|prefix| in_prefix(context, prefix, resolution, refresh)).transpose()? {
        Some(Freshness::Current(rendered)) => Ok(rendered),
        _ => in_cache(context, resolution),
    }
}

/// Whether a prefix's files serve.
pub enum Freshness {
    Current(Rendered),
    /// They are out of date, and this is why they stay so.
    Stale(Failure),
}

/// The prefix, if its files are right or can be made so without waiting.
pub fn in_prefix(
    context: &CommandContext,
    prefix: &Prefix,
    resolution: &Resolution,
    refresh: Refresh,
) -> Result<Freshness> {
    let rendered = resolution.for_prefix(context, prefix)?;
    let may_write = refresh == Refresh::Allowed && is_this_users(&prefix.path.join(MANIFEST));
    let lock = if may_write { Lock::try_take(&prefix.path)? } else { None };
    let installation = Installation::read(&prefix.path)?;
    let changes = installation.changes(&rendered.plan, &resolution.record, false)?;
    // Another command may have installed or uninstalled since this one began.
    let recorded = installation.manifest().map(|manifest| manifest.record_for(&prefix.path));
    let is_same_install = recorded.is_some_and(|record| record.request == resolution.record.request);
    let written = match &lock {
        Some(lock) if is_same_install => installation.install(&rendered.plan, &changes, lock).map_err(Failure::from),
        _ if may_write => {
            Err(Failure::machine("another cuda-shim is changing it").with_fix("activate again in a moment"))
        }
        _ => Err(Failure::machine("only its owner may refresh it")
            .with_fix("ask them to activate it, or use `cuda-shim env`")),
    };
    Ok(match written {
        Err(failure) if !changes.files_are_current() => Freshness::Stale(failure),
        _ => Freshness::Current(rendered),
    })
}

/// Build folders remember the path, so it depends only on what would make their contents wrong.
fn in_cache(context: &CommandContext, resolution: &Resolution) -> Result<Rendered> {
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
    Ok(rendered)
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
