//! Brings a prefix's files up to date by repeating its recorded request.

use std::time::Duration;

use camino::Utf8Path;
use cuda_shim_detect::{Host, Prefix};
use cuda_shim_render::Choices;
use cuda_shim_render::activation::ActivationFile;
use cuda_shim_render::apply::manifest::{Outcome, Record};
use cuda_shim_render::apply::{Installation, Lock, can_keep_owner};
use cuda_shim_render::generate::Rendered;
use cuda_shim_render::paths::MANIFEST;

use super::context::CommandContext;
use super::files::{hooks_only, read_activation};
use super::request::EffectiveRequest;
use super::resolution::Resolution;

use crate::ui::Notice;
use crate::ui::failure::{Failure, Result};

/// Names the seconds to wait for another cuda-shim that is changing the prefix.
const WAIT_VARIABLE: &str = "CUDA_SHIM_LOCK_TIMEOUT";
/// A refresh takes milliseconds. The rest is for a slow file server.
const DEFAULT_WAIT: Duration = Duration::from_secs(20);

/// Whether this process may change a prefix.
pub enum Access {
    Write(Lock),
    /// Another process still has the prefix.
    Busy,
    /// The prefix is another user's, or the command never writes to it.
    ReadOnly,
}

impl Access {
    /// Waits a bounded time for any change under way. Other users wait too, since its result serves them as well.
    pub fn wait(prefix: &Utf8Path, host: &Host) -> Result<Self> {
        let lock = Lock::wait_within(prefix, host.duration(WAIT_VARIABLE).unwrap_or(DEFAULT_WAIT));
        if !can_keep_owner(&prefix.join(MANIFEST)) {
            return Ok(Self::ReadOnly);
        }
        Ok(lock?.map_or(Self::Busy, Self::Write))
    }
}

/// Whether a prefix's files are up to date.
pub enum Freshness {
    Current(Rendered),
    /// They are out of date, and this is why they stay so.
    Stale(Failure),
}

/// The activation of a prefix, after a refresh if anything has changed. `path` has its links resolved.
pub fn activation(path: &Utf8Path, host: &Host, notices: &mut Vec<Notice>) -> Result<ActivationFile> {
    if let Some(file) = ActivationFile::read_if_current(path) {
        return Ok(file);
    }
    let access = Access::wait(path, host)?;
    // Of many activations at once, the first has done the work for all.
    if let Some(file) = ActivationFile::read_if_current(path) {
        return Ok(file);
    }
    let context = CommandContext::without_config(path, &mut Vec::new())?;
    let prefix = context.needed_prefix("refresh")?;
    let effective = context.effective_request(&Choices::default())?;
    if prefix.path != path {
        return Err(Failure::machine("it is the package being built").with_fix("cuda-shim env"));
    }
    if !effective.repeats_install {
        return Err(Failure::machine("its install did not finish"));
    }
    let resolution = resolve_or_withdraw(&context, prefix, &effective, &access)?;
    match update(&context, prefix, &resolution, &access, notices)? {
        Freshness::Current(_) => read_activation(path),
        Freshness::Stale(failure) => Err(failure),
    }
}

/// Resolves the recorded request. If that fails, the files that builds would still find are taken away.
pub fn resolve_or_withdraw(
    context: &CommandContext,
    prefix: &Prefix,
    effective: &EffectiveRequest,
    access: &Access,
) -> Result<Resolution> {
    let resolution = Resolution::new(context, effective);
    if let (Err(_), Access::Write(lock)) = (&resolution, access) {
        // A failure here must not hide the missing toolkit, and the next activation tries again.
        drop(withdraw(context, prefix, lock));
    }
    resolution
}

/// The hooks and the record stay, so that CUDA returns when its packages do.
fn withdraw(context: &CommandContext, prefix: &Prefix, lock: &Lock) -> Result<()> {
    let installation = Installation::read(&prefix.path)?;
    let record = installation.manifest().map(|manifest| manifest.record_for(&prefix.path));
    // Another command may have installed or uninstalled since this one began.
    if let Some(record) = record.filter(|record| Some(record) == context.recorded.as_ref()) {
        let plan = hooks_only(context, prefix, &record)?;
        installation.install(&plan, &installation.changes(&plan, &record, false)?, lock)?;
    }
    Ok(())
}

/// Makes the prefix's files those of `resolution`, as far as `access` allows.
pub fn update(
    context: &CommandContext,
    prefix: &Prefix,
    resolution: &Resolution,
    access: &Access,
    notices: &mut Vec<Notice>,
) -> Result<Freshness> {
    let rendered = resolution.for_prefix(context, prefix)?;
    let installation = Installation::read(&prefix.path)?;
    // Only `install` and `fix` record where a choice came from.
    let sources = context.recorded.as_ref().and_then(|record| record.sources.clone());
    let changes = installation.changes(&rendered.plan, &Record { sources, ..resolution.record.clone() }, false)?;
    // Another command may have installed or uninstalled since this one began.
    let recorded = installation.manifest().map(|manifest| manifest.record_for(&prefix.path));
    let recorded = recorded
        .filter(|record| record.request == resolution.record.request && record.options == resolution.record.options);
    let written = match (access, &recorded) {
        (Access::Write(lock), Some(_)) => installation.install(&rendered.plan, &changes, lock).map_err(Failure::from),
        (Access::ReadOnly, _) => Err(Failure::machine("only its owner may refresh it")
            .with_fix("ask them to activate it, or use `cuda-shim env`")),
        _ => Err(Failure::machine("another cuda-shim is changing it").with_fix("activate again in a moment")),
    };
    match (written, recorded) {
        (Ok(()), Some(earlier)) => {
            notices.extend(change_of_toolkit(prefix, &earlier.result, &resolution.record.result))
        }
        (Err(failure), _) if !changes.files_are_current() => return Ok(Freshness::Stale(failure)),
        _ => {}
    }
    Ok(Freshness::Current(rendered))
}

fn change_of_toolkit(prefix: &Prefix, earlier: &Outcome, now: &Outcome) -> Option<Notice> {
    let (old, new) = (earlier.version.as_ref()?, now.version.as_ref()?);
    // A prefix's own toolkit has another path after a move, and is still the same.
    let outside = |result: &Outcome| result.outside.contains(&result.path).then(|| result.path.clone());
    let change = if old != new {
        format!("from {old} to {new}")
    } else if outside(earlier) != outside(now) {
        format!("from {} to {}", earlier.path, now.path)
    } else {
        return None;
    };
    Some(Notice::Signed(format!(
        "the CUDA toolkit of {} has changed {change}; delete your build folders, which remember the old one",
        prefix.path
    )))
}
