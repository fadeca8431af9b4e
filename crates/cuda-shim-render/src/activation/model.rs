//! One activation, as the stack in the shell's variables records it.

use camino::Utf8Path;

use super::{Operation, bytes};

/// What starts an activation. One prefix can have an activation from each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Activator {
    /// `cuda-shim env` or `run`.
    Env,
    /// A venv's activate script.
    Venv,
    /// A conda hook.
    Conda,
    /// The Python hook.
    Python,
}

impl Activator {
    pub(super) const ALL: [Self; 4] = [Self::Env, Self::Venv, Self::Conda, Self::Python];

    pub(super) fn name(self) -> &'static str {
        self.into()
    }

    /// Whether it started the activation called `key`.
    pub(super) fn started(self, key: &str) -> bool {
        key.split('_').next().is_some_and(|name| name.eq_ignore_ascii_case(self.name()))
    }

    /// The name of its activation of `prefix`. The hash is FNV-1a, because it must never change between releases.
    pub(super) fn key(self, prefix: &Utf8Path) -> String {
        let hash = prefix
            .as_str()
            .bytes()
            .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        format!("{}_{hash:08X}", self.name().to_uppercase())
    }
}

/// How a variable takes its value. The names are part of the exported state.
pub(super) mod kind {
    pub const SET: &str = "set";
    pub const DEFAULT: &str = "default";
    pub const LIST: &str = "list";
    /// `PATH`. A higher activation leaves our folders on it, because conda and venvs write their own copy of it back.
    pub const PATH: &str = "path";
    /// A value that is only recorded with the activation, and sets no variable.
    pub const NOTE: &str = "note";
}

/// All that an activation does to one variable.
#[derive(Clone, Debug)]
pub(super) struct Change {
    pub name: String,
    pub kind: &'static str,
    /// For a list, our elements with the separator between them.
    pub value: String,
}

/// An activation that is ready to be pushed.
#[derive(Clone, Debug)]
pub(super) struct Activation {
    pub key: String,
    /// One for each variable.
    pub changes: Vec<Change>,
}

impl Activation {
    pub fn new(key: String, operations: &[Operation]) -> Self {
        let mut changes: Vec<Change> = Vec::new();
        for operation in operations {
            let (name, kind, value) = match operation {
                Operation::Set { name, value } => (name, kind::SET, value),
                Operation::SetIfUnset { name, value } => (name, kind::DEFAULT, value),
                Operation::Prepend { name, value } if name == "PATH" => (name, kind::PATH, value),
                Operation::Prepend { name, value } => (name, kind::LIST, value),
            };
            let value = bytes::encode(value);
            match changes.iter_mut().find(|change| change.name == *name) {
                None => changes.push(Change { name: name.clone(), kind, value }),
                Some(_) if kind == kind::DEFAULT => {}
                Some(earlier) if kind == kind::SET => *earlier = Change { name: name.clone(), kind, value },
                Some(earlier) => earlier.value = [value.as_str(), &earlier.value].join(separator(name)),
            }
        }
        Self { key, changes }
    }
}

/// What stands between the folders of a search path.
pub(super) const SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };

/// The lists whose elements have spaces between them.
pub(crate) const SPACED_LISTS: [&str; 2] = ["XLA_FLAGS", "NVCC_APPEND_FLAGS"];

/// What stands between the elements of the list variable `name`.
pub(super) fn separator(name: &str) -> &'static str {
    if SPACED_LISTS.contains(&name) { " " } else { SEPARATOR }
}

/// Whether every shell takes `name` for the name of a variable. No other name may reach a script.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
