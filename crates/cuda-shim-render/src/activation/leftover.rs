//! The deactivate hook that outlives `uninstall`, so that a shell which is still active is restored when it leaves.

use std::collections::BTreeSet;

use camino::Utf8Path;
use cuda_shim_detect::Host;
use cuda_shim_detect::formats::text;
use serde::Serialize;

use super::bytes;
use super::hooks::deactivate_hook;
use super::language::Language;
use super::model::Activator;
use super::state::State;
use super::statement::Call;
use super::transition::LANGUAGE_NOTE;
use crate::Result;
use crate::plan::Plan;

/// Follows the comment sign on a leftover hook's first line. The folders that it will remove come after it.
const MARKER: &str = "cuda-shim was uninstalled. This hook restores the shell and removes itself, then:";

#[derive(Serialize)]
struct LeftoverContext<'a> {
    marker: &'static str,
    hook: &'a str,
    folders: Vec<&'a str>,
    #[serde(flatten)]
    leave: Call,
}

/// The hook that this shell needs after `uninstall`, if any. It also removes those of `folders` that hold it.
pub(crate) fn leftover_hook_plan(prefix: &Utf8Path, folders: &[String], host: &Host) -> Result<Plan> {
    let mut plan = Plan::default();
    // pixi never deactivates, so there the hook would stay for ever.
    if host.variable("PIXI_ENVIRONMENT_NAME").is_some() && prefix.join("conda-meta/pixi").exists() {
        return Ok(plan);
    }
    let key = Activator::Conda.key(prefix);
    let Some(language) = language_of_activation(&key, host) else { return Ok(plan) };

    let hook = deactivate_hook(language);
    let own_folders = parents(&hook).filter(|parent| folders.iter().any(|folder| folder == parent)).collect();
    let leave = Call::leave(language, &key, &[], host);
    let context = LeftoverContext { marker: MARKER, hook: &hook, folders: own_folders, leave };
    plan.add_file(&hook, bytes::decode(&language.render("conda-leftover", context)?));
    Ok(plan)
}

/// The language of the conda hook that started this activation, if this shell has it.
fn language_of_activation(key: &str, host: &Host) -> Option<Language> {
    let extension = State::of(host).recorded(key, LANGUAGE_NOTE)?;
    Language::ALL.into_iter().find(|language| language.extension == extension)
}

/// The leftover hooks now in the prefix, and the folders that they would remove, as paths from the prefix.
pub(crate) fn leftover_hooks(prefix: &Utf8Path) -> (Vec<String>, Vec<String>) {
    let (mut files, mut folders) = (Vec::new(), BTreeSet::new());
    for hook in Language::ALL.map(deactivate_hook) {
        let script = text::read(&prefix.join(&hook)).unwrap_or_default();
        let first_line = script.lines().next().unwrap_or_default();
        let Some((_, listed)) = first_line.split_once(MARKER) else { continue };
        // Only the hook's own parents count, whatever the line says.
        let listed: Vec<&str> = listed.split_whitespace().collect();
        folders.extend(parents(&hook).filter(|parent| listed.contains(parent)).map(str::to_owned));
        files.push(hook);
    }
    (files, folders.into_iter().collect())
}

/// The folders above `path`, innermost first.
fn parents(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(index, _)| &path[..index])
}
