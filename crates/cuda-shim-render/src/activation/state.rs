//! The stack of activations in a process's variables, for the callers that have no shell to work it out.
//!
//! | Variable | Holds |
//! | --- | --- |
//! | `_CUDA_SHIM_STACK` | the frames' keys, top first, with spaces between |
//! | `_CUDA_SHIM_<key>` | `<name>.<kind>` for each variable of that frame |
//! | `_CUDA_SHIM_<key>_<name>` | the frame's value; gone once the user has taken the variable over |
//! | `_CUDA_SHIM_OLD_<name>` | what the top frame replaced; absent if the variable was unset |

use std::collections::BTreeMap;

use camino::Utf8Path;
use cuda_shim_detect::Host;

use super::Operation;
use super::frame::{self, Frame, Maker, kind};

/// How the name of every variable of the state starts.
pub(super) const LEAD: &str = "_CUDA_SHIM_";
const STACK: &str = "_CUDA_SHIM_STACK";

/// The variables that `run` changes, of which `None` unsets. `prefix` keys the saved state, as for [`super::script`].
pub fn variables(prefix: &Utf8Path, operations: &[Operation], host: &Host) -> BTreeMap<String, Option<String>> {
    let mut state = State::of(host);
    state.push(&Frame::for_env(prefix, operations, host));
    state.changes
}

/// Whether this shell has `prefix` activated by us.
pub fn is_active(prefix: &Utf8Path, host: &Host) -> bool {
    State::of(host).newest_key(prefix).is_some()
}

/// A host's variables, with changes on top.
pub(super) struct State<'a> {
    host: &'a Host,
    /// `None` unsets.
    pub changes: BTreeMap<String, Option<String>>,
}

/// One variable of a frame on the stack.
struct Slot {
    name: String,
    kind: String,
    /// The variable that holds `value`.
    holder: String,
    value: String,
}

impl<'a> State<'a> {
    pub fn of(host: &'a Host) -> Self {
        Self { host, changes: BTreeMap::new() }
    }

    /// The keys of the frames, top first.
    pub fn stack(&self) -> Vec<String> {
        self.get(STACK).unwrap_or_default().split_whitespace().map(str::to_owned).collect()
    }

    /// The key of the highest frame for `prefix`.
    pub fn newest_key(&self, prefix: &Utf8Path) -> Option<String> {
        self.stack().into_iter().find(|key| Maker::ALL.iter().any(|maker| maker.key(prefix) == *key))
    }

    /// A frame's value for `name`.
    pub fn recorded(&self, key: &str, name: &str) -> Option<String> {
        self.get(&format!("{LEAD}{key}_{name}"))
    }

    /// Covers the top frame with `frame`, which replaces any earlier one of the same key.
    pub fn push(&mut self, frame: &Frame) {
        let key = &frame.key;
        self.revert_top();
        self.forget(key);
        self.set_stack([vec![key.clone()], self.stack()].concat());
        self.put(&format!("{LEAD}{key}"), Some(frame.entries.clone()));
        for change in &frame.changes {
            self.put(&format!("{LEAD}{key}_{}", change.name), Some(change.value.clone()));
        }
        self.apply_top(false);
    }

    /// Takes a frame off the stack, wherever it is.
    pub fn remove(&mut self, key: &str) {
        if self.get(&format!("{LEAD}{key}")).is_some() {
            self.revert_top();
            self.forget(key);
            self.apply_top(true);
        }
    }

    /// A frame that is `resumed` may be in a list already: virtualenv writes its own copy of `PKG_CONFIG_PATH` back.
    fn apply_top(&mut self, resumed: bool) {
        let separator = self.separator();
        let enclosed = |list: &str| format!("{separator}{list}{separator}");
        for Slot { name, kind, holder, value } in self.top_slots() {
            match (kind.as_str(), self.get(&name)) {
                (kind::DEFAULT, Some(_)) => self.put(&holder, None),
                (kind::SET | kind::DEFAULT, now) => {
                    self.put(&old(&name), now);
                    self.put(&name, Some(value));
                }
                (kind::PATH, _) if resumed => {}
                (kind::LIST, Some(now)) if resumed && enclosed(&now).contains(&enclosed(&value)) => {}
                (kind::LIST | kind::PATH, _) => self.prepend(&name, &value),
                _ => {}
            }
        }
    }

    fn revert_top(&mut self) {
        for Slot { name, kind, holder, value } in self.top_slots() {
            match kind.as_str() {
                kind::SET | kind::DEFAULT => {
                    if self.get(&name) == Some(value) {
                        self.put(&name, self.get(&old(&name)));
                    } else {
                        self.put(&holder, None);
                    }
                    self.put(&old(&name), None);
                }
                kind::LIST => self.withdraw(&name, &value),
                _ => {}
            }
        }
    }

    fn forget(&mut self, key: &str) {
        for slot in self.slots(key) {
            if slot.kind == kind::PATH {
                self.withdraw(&slot.name, &slot.value);
            }
            self.put(&slot.holder, None);
        }
        self.put(&format!("{LEAD}{key}"), None);
        self.set_stack(self.stack().into_iter().filter(|other| other != key).collect());
    }

    fn prepend(&mut self, name: &str, ours: &str) {
        let now = self.get(name);
        let list = match now.as_deref() {
            None | Some("") => ours.to_owned(),
            Some(rest) => format!("{ours}{}{rest}", self.separator()),
        };
        self.put(&old(name), now.filter(String::is_empty));
        self.put(name, Some(list));
    }

    fn withdraw(&mut self, name: &str, ours: &str) {
        let separator = self.separator();
        if let Some(now) = self.get(name).filter(|now| !now.is_empty()) {
            let mut elements: Vec<_> = now.split(separator).collect();
            for element in ours.split(separator) {
                if let Some(index) = elements.iter().position(|other| *other == element) {
                    elements.remove(index);
                }
            }
            let rest = elements.join(&separator.to_string());
            self.put(name, if rest.is_empty() { self.get(&old(name)) } else { Some(rest) });
        }
        self.put(&old(name), None);
    }

    fn top_slots(&self) -> Vec<Slot> {
        self.stack().first().map(|key| self.slots(key)).unwrap_or_default()
    }

    fn slots(&self, key: &str) -> Vec<Slot> {
        let slot = |entry: &str| {
            let (name, kind) = entry.rsplit_once('.')?;
            let holder = format!("{LEAD}{key}_{name}");
            Some(Slot { name: name.to_owned(), kind: kind.to_owned(), value: self.get(&holder)?, holder })
        };
        self.get(&format!("{LEAD}{key}")).unwrap_or_default().split_whitespace().filter_map(slot).collect()
    }

    fn set_stack(&mut self, keys: Vec<String>) {
        self.put(STACK, (!keys.is_empty()).then(|| keys.join(" ")));
    }

    fn separator(&self) -> char {
        frame::separator(self.host.platform().is_windows())
    }

    /// A variable's value after the changes.
    pub fn get(&self, name: &str) -> Option<String> {
        self.changes.get(name).cloned().unwrap_or_else(|| self.host.raw_variable(name).map(str::to_owned))
    }

    fn put(&mut self, name: &str, value: Option<String>) {
        if value.as_deref() == self.host.raw_variable(name) {
            self.changes.remove(name);
        } else {
            self.changes.insert(name.to_owned(), value);
        }
    }
}

fn old(name: &str) -> String {
    format!("{LEAD}OLD_{name}")
}
