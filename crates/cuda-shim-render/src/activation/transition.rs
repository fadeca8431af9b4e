//! What `cuda-shim hook` prints: the assignments that take this shell into or out of an activation.

use camino::Utf8Path;
use cuda_shim_detect::Host;

use super::language::Language;
use super::model::{Activation, Activator, Change, kind};
use super::state::State;
use super::statement::{Call, Statements};
use super::{Format, Operation, bytes};
use crate::Result;

/// The note in a conda activation that names the language of its hook.
pub(super) const LANGUAGE_NOTE: &str = "HOOK";

/// Activates `prefix`. For a venv, it also makes `deactivate` leave.
pub fn enter(
    shell: Format,
    activator: Activator,
    prefix: &Utf8Path,
    operations: &[Operation],
    host: &Host,
) -> Result<Vec<u8>> {
    let language = language(shell)?;
    let mut activation = Activation::new(activator.key(prefix), operations);
    let mut state = State::of(host);
    if activator == Activator::Conda {
        // Conda writes its own copy of PATH back after a deactivate hook, so our folder would leak.
        activation.changes.retain(|change| change.kind != kind::PATH);
        activation.changes.push(Change {
            name: LANGUAGE_NOTE.into(),
            kind: kind::NOTE,
            value: language.extension.into(),
        });
    }
    if activator == Activator::Venv && language == Language::CMD {
        // activate.bat takes the place of another venv without calling its deactivate.bat.
        for key in state.stack().iter().filter(|key| Activator::Venv.started(key)) {
            state.remove(key);
        }
    }
    state.push(&activation);
    let mut script = assignments(language, &state)?;
    if activator == Activator::Venv && language != Language::CMD {
        // This stays in the shell's memory, so it works after `uninstall` and after the venv is deleted.
        let leave = Call::leave(language, &activation.key, &[], &state.into_host());
        script.extend(bytes::decode(&language.render("venv-leave", leave)?));
    }
    Ok(script)
}

/// Puts operations into effect under a key, for the output of `env`.
pub fn push(shell: Format, key: &str, operations: &[Operation], host: &Host) -> Result<Vec<u8>> {
    let mut state = State::of(host);
    state.push(&Activation::new(key.to_owned(), operations));
    assignments(language(shell)?, &state)
}

/// Ends the activation called `key`, if this shell has it. It reads no file.
pub fn leave(shell: Format, key: &str, host: &Host) -> Result<Vec<u8>> {
    let mut state = State::of(host);
    state.remove(key);
    assignments(language(shell)?, &state)
}

fn assignments(language: Language, state: &State) -> Result<Vec<u8>> {
    let statements = Statements::assigning(&state.changes);
    let script = match language {
        // cmd has no `eval`, so its hooks hand each line to `set`.
        Language::CMD => crate::text::render("shell/bat/lines.txt", statements)?,
        _ => language.render("assign", statements)?,
    };
    Ok(bytes::decode(&script))
}

fn language(shell: Format) -> Result<Language> {
    Ok(Language::of_format(shell).ok_or_else(|| std::io::Error::other(format!("{shell} is not a shell")))?)
}
