//! The state machine: the stack of activations in a process's variables.
//!
//! | Variable | Holds |
//! | --- | --- |
//! | `_CUDA_SHIM_STACK` | the activations' keys, top first, with spaces between |
//! | `_CUDA_SHIM_<key>` | `<name>.<kind>` for each variable of that activation |
//! | `_CUDA_SHIM_<key>_<name>` | the activation's value; gone once the user has taken the variable over |
//! | `_CUDA_SHIM_OLD_<name>` | what the top activation replaced; absent if the variable was unset |

use std::collections::BTreeMap;
use std::ffi::OsString;

use camino::Utf8Path;
use cuda_shim_detect::Host;

use super::model::{Activation, Activator, SEPARATOR, is_identifier, kind, separator};
use super::{Operation, bytes};
use crate::paths::ROOT;

/// How the name of every variable of the state starts.
pub(super) const STATE_PREFIX: &str = "_CUDA_SHIM_";
pub(super) const STACK: &str = "_CUDA_SHIM_STACK";
/// A note in a venv's activation: the list elements of lower activations that ended while the venv was active.
const ENDED_NOTE: &str = "ENDED";

/// The variables that `run` changes, of which `None` unsets. `prefix` keys the saved state.
pub fn os_variables(prefix: &Utf8Path, operations: &[Operation], host: &Host) -> BTreeMap<String, Option<OsString>> {
    let mut state = State::of(host);
    state.push(&Activation::new(Activator::Env.key(prefix), operations));
    state.changes.into_iter().map(|(name, value)| (name, value.as_deref().map(bytes::decode_os))).collect()
}

/// Whether this shell has `prefix` activated by us.
pub fn is_active(prefix: &Utf8Path, host: &Host) -> bool {
    State::of(host).newest_key(prefix).is_some()
}

/// The host as the next activation finds it: with the user's own values in place of the present activation's.
pub fn uncovered_host(host: &Host) -> Host {
    let mut state = State::of(host);
    state.revert_top();
    state.into_host()
}

/// A host's variables, with changes on top. Values are in the encoding of [`bytes`].
pub(super) struct State<'a> {
    host: &'a Host,
    /// `None` unsets.
    pub changes: BTreeMap<String, Option<String>>,
}

/// One variable of an activation on the stack.
pub(super) struct Slot {
    pub name: String,
    kind: String,
    /// The variable that holds `value`.
    value_variable: String,
    pub value: String,
}

impl Slot {
    pub fn is_list(&self) -> bool {
        [kind::LIST, kind::PATH].contains(&self.kind.as_str())
    }
}

impl<'a> State<'a> {
    pub fn of(host: &'a Host) -> Self {
        Self { host, changes: BTreeMap::new() }
    }

    /// The host with the changes made.
    pub fn into_host(self) -> Host {
        let mut host = self.host.clone();
        for (name, value) in &self.changes {
            host.set_variable(name, value.as_deref().map(bytes::decode_os));
        }
        host
    }

    /// The keys of the activations, top first. A shell that left one without the binary may have dropped only its
    /// record, so keys without a record are skipped.
    pub fn stack(&self) -> Vec<String> {
        let has_record = |key: &&str| is_identifier(key) && self.get(&record_variable(key)).is_some();
        self.get(STACK).unwrap_or_default().split_whitespace().filter(has_record).map(str::to_owned).collect()
    }

    /// The key of the highest activation of `prefix`.
    pub fn newest_key(&self, prefix: &Utf8Path) -> Option<String> {
        self.stack().into_iter().find(|key| Activator::ALL.iter().any(|activator| activator.key(prefix) == *key))
    }

    /// An activation's value for `name`.
    pub fn recorded(&self, key: &str, name: &str) -> Option<String> {
        self.get(&value_variable(key, name))
    }

    /// Covers the top activation with `activation`, which replaces any earlier one of the same key.
    pub fn push(&mut self, activation: &Activation) {
        let key = &activation.key;
        self.revert_top();
        self.forget(key);
        self.set_stack([vec![key.clone()], self.stack()].concat());
        self.put(&record_variable(key), Some(String::new()));
        for change in &activation.changes {
            self.add_slot(key, &change.name, change.kind, change.value.clone());
        }
        self.apply_top(false);
    }

    /// Takes an activation off the stack, wherever it is.
    pub fn remove(&mut self, key: &str) {
        if self.get(&record_variable(key)).is_none() {
            return;
        }
        let lists: Vec<Slot> = self.slots(key).into_iter().filter(Slot::is_list).collect();
        let ended = self.recorded(key, ENDED_NOTE).unwrap_or_default();
        self.clean_backups(key);
        self.note_ended_in_venvs_above(key, &lists);
        self.revert_top();
        self.forget(key);
        for list in &lists {
            if self.get(&list.name).is_some_and(|now| without(&list.name, &now, &ended) != now) {
                self.withdraw(&list.name, &ended);
            }
        }
        self.apply_top(true);
    }

    /// Takes an activation's values out of the backups that conda and its packages' hooks restore when they leave.
    fn clean_backups(&mut self, key: &str) {
        let is_backup = |name: &&str| is_identifier(name) && (name.contains("BACKUP") || name.starts_with("__CONDA_"));
        let is_top = self.stack().first().is_some_and(|top| top == key);
        let slots = self.slots(key);
        for backup in self.host.variables().map(|(name, _)| name).filter(is_backup) {
            for slot in slots.iter().filter(|slot| slot.kind != kind::NOTE) {
                let Some(saved) = self.get(backup) else { break };
                let is_of_this_variable = backup.contains(&slot.name);
                if is_of_this_variable && saved == slot.value {
                    self.put(backup, self.get(&old_value_variable(&slot.name)).filter(|_| is_top));
                } else if is_of_this_variable && slot.is_list() {
                    self.put(backup, Some(without(&slot.name, &saved, &slot.value)));
                }
            }
            // A variable that a package's hook overwrote has no slot any more, but only we can have set it to our root.
            let is_our_root = |slot: &Slot| Utf8Path::new(&slot.value).ends_with(ROOT);
            if slots.iter().any(|slot| is_our_root(slot) && self.get(backup).as_ref() == Some(&slot.value)) {
                self.put(backup, None);
            }
        }
    }

    /// A venv does not export its backups of `PATH` and `PKG_CONFIG_PATH`, so they cannot be cleaned now. The note has
    /// these elements removed after the venv has restored them.
    fn note_ended_in_venvs_above(&mut self, key: &str, lists: &[Slot]) {
        let above = self.stack().into_iter().take_while(|other| other != key);
        for venv in above.filter(|other| Activator::Venv.started(other)) {
            let mut ended: Vec<String> = lists.iter().map(|list| list.value.clone()).collect();
            ended.extend(self.recorded(&venv, ENDED_NOTE));
            self.add_slot(&venv, ENDED_NOTE, kind::NOTE, ended.join(SEPARATOR));
        }
    }

    fn add_slot(&mut self, key: &str, name: &str, kind: &str, value: String) {
        let entries = self.get(&record_variable(key)).unwrap_or_default();
        let entry = format!("{name}.{kind}");
        if !entries.split(' ').any(|other| other == entry) {
            self.put(&record_variable(key), Some(format!("{entries} {entry}").trim_start().to_owned()));
        }
        self.put(&value_variable(key, name), Some(value));
    }

    /// Puts the top activation into effect. It is `resumed` if a higher one has just left, and its elements may then be
    /// in a list already: virtualenv writes its own copy of `PKG_CONFIG_PATH` back.
    fn apply_top(&mut self, resumed: bool) {
        for Slot { name, kind, value_variable, value } in self.top_slots() {
            let enclosed = |list: &str| format!("{0}{list}{0}", separator(&name));
            match (kind.as_str(), self.get(&name)) {
                (kind::DEFAULT, Some(_)) => self.put(&value_variable, None),
                (kind::SET | kind::DEFAULT, now) => {
                    self.put(&old_value_variable(&name), now);
                    self.put(&name, Some(value));
                }
                (kind::PATH, _) if resumed => {}
                (kind::LIST, Some(now)) if resumed && enclosed(&now).contains(&enclosed(&value)) => {}
                (kind::LIST | kind::PATH, _) => self.prepend(&name, &value),
                _ => {}
            }
        }
    }

    /// Takes the top activation out of effect, and leaves it on the stack. A value that the user has changed stays.
    fn revert_top(&mut self) {
        for Slot { name, kind, value_variable, value } in self.top_slots() {
            match kind.as_str() {
                kind::SET | kind::DEFAULT => {
                    if self.get(&name) == Some(value) {
                        self.put(&name, self.get(&old_value_variable(&name)));
                    } else {
                        self.put(&value_variable, None);
                    }
                    self.put(&old_value_variable(&name), None);
                }
                kind::LIST => self.withdraw(&name, &value),
                _ => {}
            }
        }
    }

    /// Drops an activation's record, and takes its folders off `PATH`.
    fn forget(&mut self, key: &str) {
        for slot in self.slots(key) {
            if slot.kind == kind::PATH {
                self.withdraw(&slot.name, &slot.value);
            }
            self.put(&slot.value_variable, None);
        }
        self.put(&record_variable(key), None);
        self.set_stack(self.stack().into_iter().filter(|other| other != key).collect());
    }

    fn prepend(&mut self, name: &str, ours: &str) {
        let now = self.get(name);
        let list = match now.as_deref() {
            None | Some("") => ours.to_owned(),
            Some(rest) => [ours, rest].join(separator(name)),
        };
        // An empty variable is saved, so that `withdraw` can tell it from an unset one.
        self.put(&old_value_variable(name), now.filter(String::is_empty));
        self.put(name, Some(list));
    }

    fn withdraw(&mut self, name: &str, ours: &str) {
        if let Some(now) = self.get(name).filter(|now| !now.is_empty()) {
            let rest = without(name, &now, ours);
            self.put(name, if rest.is_empty() { self.get(&old_value_variable(name)) } else { Some(rest) });
        }
        self.put(&old_value_variable(name), None);
    }

    fn top_slots(&self) -> Vec<Slot> {
        self.stack().first().map(|key| self.slots(key)).unwrap_or_default()
    }

    pub fn slots(&self, key: &str) -> Vec<Slot> {
        let slot = |entry: &str| {
            let (name, kind) = entry.rsplit_once('.').filter(|(name, _)| is_identifier(name))?;
            let value_variable = value_variable(key, name);
            Some(Slot {
                name: name.to_owned(),
                kind: kind.to_owned(),
                value: self.get(&value_variable)?,
                value_variable,
            })
        };
        self.get(&record_variable(key)).unwrap_or_default().split_whitespace().filter_map(slot).collect()
    }

    fn set_stack(&mut self, keys: Vec<String>) {
        self.put(STACK, (!keys.is_empty()).then(|| keys.join(" ")));
    }

    /// A variable's value after the changes.
    pub fn get(&self, name: &str) -> Option<String> {
        self.changes.get(name).cloned().unwrap_or_else(|| self.original(name))
    }

    /// A variable's value before the changes.
    pub fn original(&self, name: &str) -> Option<String> {
        self.host.os_variable(name).map(bytes::encode)
    }

    fn put(&mut self, name: &str, value: Option<String>) {
        if value == self.original(name) {
            self.changes.remove(name);
        } else {
            self.changes.insert(name.to_owned(), value);
        }
    }
}

/// `list`, a value of the variable `name`, without the first occurrence of each element of `ours`.
pub(super) fn without(name: &str, list: &str, ours: &str) -> String {
    let separator = separator(name);
    let mut elements: Vec<_> = list.split(separator).collect();
    for element in ours.split(separator).filter(|element| !element.is_empty()) {
        if let Some(index) = elements.iter().position(|other| *other == element) {
            elements.remove(index);
        }
    }
    elements.join(separator)
}

/// The variable that lists an activation's variables.
pub(super) fn record_variable(key: &str) -> String {
    format!("{STATE_PREFIX}{key}")
}

/// The variable that holds an activation's value for `name`.
fn value_variable(key: &str, name: &str) -> String {
    format!("{STATE_PREFIX}{key}_{name}")
}

/// The variable that holds what the top activation replaced in `name`.
fn old_value_variable(name: &str) -> String {
    format!("{STATE_PREFIX}OLD_{name}")
}
