//! Brings a prefix's files up to date by repeating its recorded request.

use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::formats::text;
use cuda_shim_detect::{Host, Prefix, Version};
use cuda_shim_render::Choices;
use cuda_shim_render::activation::ActivationFile;
use cuda_shim_render::apply::manifest::{Outcome, Record};
use cuda_shim_render::apply::{Installation, Lock, can_keep_owner};
use cuda_shim_render::generate::Rendered;
use cuda_shim_render::paths::{JOURNAL, MANIFEST, WATCHED};
use cuda_shim_render::watch::WatchList;

use super::context::CommandContext;
use super::files::{hooks_only, read_activation};
use super::python_hook;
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
        let lock = Lock::wait_to_refresh(prefix, host.duration(WAIT_VARIABLE).unwrap_or(DEFAULT_WAIT));
        if !can_keep_owner(&prefix.join(MANIFEST)) {
            return Ok(Self::ReadOnly);
        }
        Ok(lock?.map_or(Self::Busy, Self::Write))
    }
}

/// Whether a prefix's files are up to date.
pub enum Freshness {
    Current(Rendered),
    /// They stay out of date, and still present the right toolkit.
    Usable,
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
        Freshness::Current(_) | Freshness::Usable => read_activation(path),
        Freshness::Stale(failure) => Err(failure),
    }
}

/// Resolves the recorded request. If the prefix's own packages no longer meet it, its activation is taken away.
pub fn resolve_or_withdraw(
    context: &CommandContext,
    prefix: &Prefix,
    effective: &EffectiveRequest,
    access: &Access,
) -> Result<Resolution> {
    let earlier = context.recorded.as_ref().map(|record| record.result.clone()).unwrap_or_default();
    let not_visible = |what: &Utf8Path| {
        Failure::machine(format!("the toolkit that `install` chose, {what}, is gone or not on this machine"))
            .with_fix(format!("{}  # to choose again", context.install_command(&effective.flags)))
    };
    // Other machines that share the prefix may still have the toolkit, so its absence here changes no file.
    let absent = earlier.outside_files.iter().chain(only_named_folder(&earlier, prefix)).find(|path| !path.exists());
    match (Resolution::new(context, effective), absent) {
        (Ok(resolution), _) if is_self_contained(&resolution) => Ok(resolution),
        (_, Some(absent)) => Err(not_visible(absent)),
        (Ok(resolution), None) if is_other_outside_toolkit(&earlier, &resolution.record.result) => {
            Err(not_visible(&earlier.path))
        }
        (Err(failure), None) => {
            if let Access::Write(lock) = access
                && has_changed_inside(prefix)
            {
                // A failure here must not hide the missing toolkit, and the next activation tries again.
                drop(withdraw(context, prefix, lock));
            }
            Err(failure)
        }
        (resolution, None) => resolution,
    }
}

/// The folder of an outside toolkit, for a manifest that lists none of its files.
fn only_named_folder<'a>(result: &'a Outcome, prefix: &Prefix) -> Option<&'a Utf8PathBuf> {
    let is_outside = result.outside.contains(&result.path) && !prefix.contains(&result.path);
    let is_list = result.path.as_str().contains(';');
    (result.outside_files.is_empty() && is_outside && !is_list).then_some(&result.path)
}

fn is_self_contained(resolution: &Resolution) -> bool {
    resolution.toolkit.nvcc.is_some() && resolution.record.result.outside_files.is_empty()
}

/// Whether `now` takes from outside the prefix what no `install` chose. One path can hold two releases on two machines.
fn is_other_outside_toolkit(earlier: &Outcome, now: &Outcome) -> bool {
    let release = |result: &Outcome| result.version.as_ref().map(Version::release);
    let is_recorded = |file: &Utf8PathBuf| earlier.outside.iter().any(|install| file.starts_with(install));
    let is_known = |file: &Utf8PathBuf| earlier.outside_files.contains(file) || is_recorded(file);
    let is_same_place = earlier.path == now.path || now.outside_files.iter().all(is_known);
    !now.outside_files.is_empty() && (release(earlier) != release(now) || !is_same_place)
}

/// Whether anything is different in the prefix or its package folders, as opposed to on this machine.
fn has_changed_inside(prefix: &Prefix) -> bool {
    let list = text::read(&prefix.path.join(WATCHED)).ok().and_then(|text| WatchList::parse(&text));
    ActivationFile::read(&prefix.path).is_none() || list.is_none_or(|it| !it.is_current_where(|it| prefix.contains(it)))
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
    let is_usable =
        recorded.as_ref().is_some_and(|earlier| is_same_toolkit(&earlier.result, &resolution.record.result))
            && ActivationFile::read(&prefix.path).is_some()
            && !prefix.path.join(JOURNAL).exists();
    // A machine that cannot compile must not take the host compiler away from those that can.
    if is_usable && lacks_compilers(&resolution.record.result) && !has_changed_inside(prefix) {
        return Ok(if changes.files_are_current() { Freshness::Current(rendered) } else { Freshness::Usable });
    }
    let written = match (access, &recorded) {
        (Access::Write(lock), Some(_)) => installation.install(&rendered.plan, &changes, lock).map_err(Failure::from),
        (Access::ReadOnly, _) => Err(Failure::machine("only its owner may refresh it")
            .with_fix("ask them to activate it, or use `cuda-shim env`")),
        _ => Err(Failure::machine("another cuda-shim is changing it").with_fix("activate again in a moment")),
    };
    match (written, recorded) {
        (Ok(()), Some(earlier)) => {
            python_hook::write_bytecode(prefix, &changes);
            notices.extend(change_of_toolkit(prefix, &earlier.result, &resolution.record.result));
        }
        (Err(failure), _) if !changes.files_are_current() => {
            return Ok(if is_usable { Freshness::Usable } else { Freshness::Stale(failure) });
        }
        _ => {}
    }
    Ok(Freshness::Current(rendered))
}

fn is_same_toolkit(earlier: &Outcome, now: &Outcome) -> bool {
    let parts = |it: &Outcome| (it.version.clone(), it.path.clone(), it.outside.clone(), it.components.clone());
    parts(earlier) == parts(now)
}

/// Whether none of the folders that `install` took a compiler from has one on this machine.
pub fn lacks_compilers(result: &Outcome) -> bool {
    let has_compiler = |folder: &Utf8PathBuf| ["gcc", "g++", "cl.exe"].iter().any(|name| folder.join(name).is_file());
    !result.compiler_folders.is_empty() && !result.compiler_folders.iter().any(has_compiler)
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
