//! What `cuda-shim env` prints.

use std::collections::BTreeMap;

use camino::Utf8Path;
use cuda_shim_detect::Host;
use serde_json::json;

use super::frame::{self, Frame, Maker};
use super::language::Language;
use super::state::{LEAD, State};
use super::{Format, Operation};
use crate::{Result, engine};

/// What `cuda-shim env` prints. `prefix` keys the saved state wherever the files are, and is empty if there is none.
pub fn script(format: Format, prefix: &Utf8Path, operations: &[Operation], host: &Host) -> Result<String> {
    if format == Format::Modulefile {
        return engine::render("shell/data/module.tcl", json!({ "operations": operations }));
    }
    let frame = Frame::for_env(prefix, operations, host);
    if let Some(language) = language(format) {
        return Ok(for_pipe(format, language.render("push", &frame)?));
    }
    let mut state = State::of(host);
    state.push(&frame);
    // A file may be read where our variables are not set yet, so it names them all, changed or not.
    let ours = frame.changes.iter().filter(|change| state.recorded(&frame.key, &change.name).is_some());
    let mut values: BTreeMap<_, _> = ours.map(|change| (change.name.clone(), state.get(&change.name))).collect();
    values.extend(state.changes);
    listing(format, operations, values)
}

/// What takes back the latest `env`, if this shell has one.
pub fn undo_latest_script(format: Format, host: &Host) -> Result<Option<String>> {
    let key = State::of(host).stack().into_iter().find(|key| Maker::Env.made(key));
    key.map(|key| removal(format, &key, host)).transpose()
}

/// What takes back the activation of `prefix`. It needs no file, since the state lives in exported variables.
pub fn undo_script(format: Format, prefix: &Utf8Path, host: &Host) -> Result<String> {
    removal(format, &State::of(host).newest_key(prefix).unwrap_or_else(|| Maker::Env.key(prefix)), host)
}

fn removal(format: Format, key: &str, host: &Host) -> Result<String> {
    if let Some(language) = language(format) {
        let separator = frame::separator(host.platform().is_windows());
        return Ok(for_pipe(format, language.render("remove", json!({ "key": key, "separator": separator }))?));
    }
    let mut state = State::of(host);
    state.remove(key);
    listing(format, &[], state.changes)
}

/// The language of a format whose script reads the variables when it runs, and so can be saved for later.
fn language(format: Format) -> Option<Language> {
    match format {
        Format::Sh => Some(Language::SH),
        Format::Fish => Some(Language::FISH),
        Format::Csh => Some(Language::CSH),
        Format::Powershell => Some(Language::POWERSHELL),
        _ => None,
    }
}

/// `Invoke-Expression` runs each line of a pipe alone, so PowerShell gets one line.
fn for_pipe(format: Format, script: String) -> String {
    if format == Format::Powershell {
        script.lines().map(str::trim).collect::<Vec<_>>().join(" ") + "\n"
    } else {
        script
    }
}

/// Finished values, of which `None` unsets.
fn listing(format: Format, operations: &[Operation], mut values: BTreeMap<String, Option<String>>) -> Result<String> {
    // Only a shell has a use for the state.
    values.retain(|name, _| format == Format::Cmd || !name.starts_with(LEAD));
    let template = match format {
        Format::Json => {
            return Ok(format!("{:#}\n", json!({ "format": 1, "operations": operations, "variables": values })));
        }
        Format::Cmd => "shell/data/values.bat",
        Format::Github => "shell/data/values.github",
        _ => "shell/data/values.env",
    };
    engine::render(template, json!({ "values": values }))
}
