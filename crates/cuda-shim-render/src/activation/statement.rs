//! What a shell evaluates: flat statements, and the call of the binary that prints them.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::Host;
use serde::Serialize;

use super::language::Language;
use super::model::{Activation, SEPARATOR, kind, separator};
use super::state::{self, STACK, STATE_PREFIX, State};
use crate::paths::{PROGRAM, ROOT, base_of};

/// One change to one variable.
#[derive(Serialize)]
pub(super) struct Statement {
    /// `set`, `unset`, `prepend` or `remove`. The last two are only for a shell that has lost the binary.
    action: &'static str,
    name: String,
    value: String,
    /// What stands between the variable's elements, if it is a list.
    separator: &'static str,
    /// Variables, and the values that they must have for the statement to run. An unset one counts as empty.
    conditions: Vec<(String, String)>,
}

impl Statement {
    fn new(action: &'static str, name: &str, value: &str) -> Self {
        Self {
            action,
            name: name.to_owned(),
            value: value.to_owned(),
            separator: separator(name),
            conditions: Vec::new(),
        }
    }

    /// `None` unsets.
    fn assign(name: &str, value: Option<&str>) -> Self {
        Self::new(if value.is_some() { "set" } else { "unset" }, name, value.unwrap_or_default())
    }

    fn only_if(mut self, name: &str, value: &str) -> Self {
        self.conditions.push((name.to_owned(), value.to_owned()));
        self
    }
}

/// The context of a language's `assign` template.
#[derive(Serialize)]
pub(super) struct Statements {
    statements: Vec<Statement>,
}

impl Statements {
    fn new(statements: Vec<Statement>) -> Self {
        Self { statements }
    }

    pub fn assigning(values: &BTreeMap<String, Option<String>>) -> Self {
        Self::new(values.iter().map(|(name, value)| Statement::assign(name, value.as_deref())).collect())
    }

    /// Gives the variables their values, and records nothing for leaving.
    fn for_entering(activation: &Activation) -> Self {
        let statements = activation.changes.iter().map(|change| match change.kind {
            kind::SET => Statement::new("set", &change.name, &change.value),
            kind::DEFAULT => Statement::new("set", &change.name, &change.value).only_if(&change.name, ""),
            _ => Statement::new("prepend", &change.name, &change.value),
        });
        Self::new(statements.collect())
    }

    /// What leaving would do to `host`, under conditions that spare whatever has changed by the time that it runs.
    fn for_leaving(key: &str, host: &Host) -> Self {
        let mut state = State::of(host);
        let (stack, slots) = (state.get(STACK).unwrap_or_default(), state.slots(key));
        state.remove(key);
        let mut statements = Vec::new();
        for (name, value) in state.changes.iter().filter(|(name, _)| *name != STACK) {
            let mut statement = Statement::assign(name, value.as_deref());
            // Under a higher activation, dropping the record is all that leaving takes.
            if !name.starts_with(&state::record_variable(key)) {
                statement = statement.only_if(STACK, &stack);
            }
            if !name.starts_with(STATE_PREFIX) {
                statement = statement.only_if(name, &state.original(name).unwrap_or_default());
            }
            statements.push(statement);
        }
        // A search path that the user has changed still loses our elements.
        for list in slots.iter().filter(|slot| slot.is_list() && separator(&slot.name) == SEPARATOR) {
            let restored = state.get(&list.name).unwrap_or_default();
            for element in list.value.split(SEPARATOR) {
                if !restored.split(SEPARATOR).any(|other| other == element) {
                    statements.push(Statement::new("remove", &list.name, element).only_if(STACK, &stack));
                }
            }
        }
        if let Some(rest) = state.changes.get(STACK) {
            statements.push(Statement::assign(STACK, rest.as_deref()).only_if(STACK, &stack));
        }
        Self::new(statements)
    }
}

/// The context of a language's `call` template: has the first program that works print statements, and evaluates them.
#[derive(Serialize)]
pub(super) struct Call {
    key: String,
    programs: Vec<Utf8PathBuf>,
    arguments: Vec<String>,
    /// What runs if no program does.
    #[serde(flatten)]
    fallback: Statements,
}

impl Call {
    /// `arguments` are those of `hook push` that follow the key.
    pub fn push(language: Language, activation: &Activation, arguments: Vec<String>, programs: &[Utf8PathBuf]) -> Self {
        let mut call = Self::new(language, "push", &activation.key, programs, Statements::for_entering(activation));
        call.arguments.extend(arguments);
        call
    }

    /// The fallback statements undo the activation as `host` has it.
    pub fn leave(language: Language, key: &str, programs: &[Utf8PathBuf], host: &Host) -> Self {
        let state = State::of(host);
        let roots = state.stack().into_iter().filter_map(|key| state.recorded(&key, "CUDA_HOME"));
        let mut programs = programs.to_vec();
        // Every activation's files come with a copy of the binary, and any copy serves.
        for program in roots.filter_map(|root| program_beside(root.as_ref())) {
            if !programs.contains(&program) {
                programs.push(program);
            }
        }
        Self::new(language, "leave", key, &programs, Statements::for_leaving(key, host))
    }

    fn new(language: Language, action: &str, key: &str, programs: &[Utf8PathBuf], fallback: Statements) -> Self {
        let programs = [programs, &["cuda-shim".into()]].concat();
        let arguments = ["hook", &language.format().to_string(), action, key].map(str::to_owned).into();
        Self { key: key.to_owned(), programs, arguments, fallback }
    }
}

fn program_beside(root: &Utf8Path) -> Option<Utf8PathBuf> {
    if !root.is_absolute() || !root.ends_with(ROOT) {
        return None;
    }
    Some(base_of(root, ROOT)?.join(PROGRAM).components().collect())
}
