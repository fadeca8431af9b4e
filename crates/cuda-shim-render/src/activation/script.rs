//! What `cuda-shim env` prints.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::{Host, Version};
use serde_json::json;

use super::language::Language;
use super::model::{Activation, Activator};
use super::state::{STATE_PREFIX, State};
use super::statement::Call;
use super::{Format, Operation, bytes, editors, modulefile, nvcc_guard};

use crate::{Result, text};

/// The output of `env` in one format. A shell's script calls the binary when it runs, so it can be saved for later.
pub struct EnvScript<'a> {
    /// The language to print.
    pub format: Format,
    /// The shell that it is for.
    pub host: &'a Host,
    /// The binaries that the script tries before the one on `PATH`.
    pub programs: Vec<Utf8PathBuf>,
    /// The release of a toolkit that has no nvcc. The script then decides on the `CUDACXX` guard whenever it runs.
    pub release_without_nvcc: Option<Version>,
}

impl<'a> EnvScript<'a> {
    /// A script that tries only the binary on `PATH`.
    pub fn new(format: Format, host: &'a Host) -> Self {
        Self { format, host, programs: Vec::new(), release_without_nvcc: None }
    }

    /// Puts `operations` into effect.
    ///
    /// `prefix` gives the activation its key, even if the files are in a cache folder. It is empty if there is none.
    pub fn activate(&self, prefix: &Utf8Path, operations: &[Operation]) -> Result<Vec<u8>> {
        match self.format {
            Format::Modulefile => return Ok(modulefile::render(operations)?.into()),
            Format::CmakePresets => return Ok(editors::cmake_presets(operations)?.into()),
            Format::Clangd => return Ok(editors::clangd(operations)?.into()),
            _ => {}
        }
        let activation = Activation::new(Activator::Env.key(prefix), operations);
        if let Some(language) = self.language() {
            let call = Call::push(language, &activation, self.push_arguments(operations), &self.programs);
            return call_script(language, &call);
        }
        let mut state = State::of(self.host);
        state.push(&activation);
        // A file may be read where our variables are not set yet, so it names them all, changed or not.
        let ours = activation.changes.iter().filter(|change| state.recorded(&activation.key, &change.name).is_some());
        let mut values: BTreeMap<_, _> = ours.map(|change| (change.name.clone(), state.get(&change.name))).collect();
        values.extend(state.changes);
        self.listing(operations, values)
    }

    /// Takes back the latest `env`, if this shell has one.
    pub fn undo_latest(&self) -> Result<Option<Vec<u8>>> {
        let key = State::of(self.host).stack().into_iter().find(|key| Activator::Env.started(key));
        key.map(|key| self.leave(&key)).transpose()
    }

    /// Takes back the activation of `prefix`. It needs no file, since the state lives in exported variables.
    pub fn undo(&self, prefix: &Utf8Path) -> Result<Vec<u8>> {
        self.leave(&State::of(self.host).newest_key(prefix).unwrap_or_else(|| Activator::Env.key(prefix)))
    }

    fn leave(&self, key: &str) -> Result<Vec<u8>> {
        if let Some(language) = self.language() {
            return call_script(language, &Call::leave(language, key, &self.programs, self.host));
        }
        let mut state = State::of(self.host);
        state.remove(key);
        self.listing(&[], state.changes)
    }

    /// The language of a format whose script reads the variables when it runs.
    fn language(&self) -> Option<Language> {
        Language::of_format(self.format).filter(|language| *language != Language::CMD)
    }

    fn push_arguments(&self, operations: &[Operation]) -> Vec<String> {
        let guard = self.release_without_nvcc.as_ref().map(nvcc_guard);
        let unconditional = operations.iter().filter(|operation| Some(*operation) != guard.as_ref());
        let mut arguments: Vec<_> = unconditional.map(|operation| bytes::encode(operation.to_string())).collect();
        if let Some(release) = &self.release_without_nvcc {
            arguments.push(format!("--without-nvcc={release}"));
        }
        arguments
    }

    /// The output of a format that lists each variable's final value. `None` unsets.
    fn listing(&self, operations: &[Operation], mut values: BTreeMap<String, Option<String>>) -> Result<Vec<u8>> {
        // Only a shell has a use for the state.
        values.retain(|name, _| self.format == Format::Cmd || !name.starts_with(STATE_PREFIX));
        let template = match self.format {
            Format::Json => {
                let listing = json!({ "format": 1, "operations": operations, "variables": values });
                return Ok(bytes::decode_lossy(&format!("{listing:#}\n")).into());
            }
            Format::Cmd => "shell/data/values.bat",
            Format::Github => "shell/data/values.github",
            _ => "shell/data/values.env",
        };
        Ok(bytes::decode(&text::render(template, json!({ "values": values }))?))
    }
}

fn call_script(language: Language, call: &Call) -> Result<Vec<u8>> {
    let mut script = language.render("call", call)?;
    if language == Language::POWERSHELL {
        // `Invoke-Expression` runs each line of a pipe alone.
        script = script.lines().map(str::trim).collect::<Vec<_>>().join(" ") + "\n";
    }
    Ok(bytes::decode(&script))
}
