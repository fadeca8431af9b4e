//! One activation, as the stack in the shell's variables records it.

use camino::Utf8Path;
use cuda_shim_detect::Host;
use serde::Serialize;

use super::Operation;

/// What made a frame. One prefix can have a frame from each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Maker {
    Env,
    Venv,
    Conda,
}

impl Maker {
    pub const ALL: [Self; 3] = [Self::Env, Self::Venv, Self::Conda];

    pub fn name(self) -> &'static str {
        match self {
            Self::Env => "env",
            Self::Venv => "venv",
            Self::Conda => "conda",
        }
    }

    /// Whether this maker made the frame called `key`.
    pub fn made(self, key: &str) -> bool {
        key.split('_').next().is_some_and(|maker| maker.eq_ignore_ascii_case(self.name()))
    }

    /// The name of this maker's frame for `prefix`. The hash is FNV-1a, because it must never change between releases.
    pub fn key(self, prefix: &Utf8Path) -> String {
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
    /// `PATH`. It stays as it is while a frame is covered, because conda and venvs write their own copy of it back.
    pub const PATH: &str = "path";
    /// No variable: something to remember about the frame.
    pub const NOTE: &str = "note";
}

/// All that a frame does to one variable.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Change {
    pub name: String,
    pub kind: &'static str,
    /// For a list, our elements with the separator between them.
    pub value: String,
}

/// An activation that is ready to be pushed.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Frame {
    pub key: String,
    pub separator: char,
    pub changes: Vec<Change>,
    /// `<name>.<kind>` for each change, with spaces between.
    pub entries: String,
}

impl Frame {
    /// The frame of `env` and `run`.
    pub fn for_env(prefix: &Utf8Path, operations: &[Operation], host: &Host) -> Self {
        let windows = host.platform().is_windows();
        Self::new(Maker::Env.key(prefix), Change::list(operations, windows), windows)
    }

    pub fn new(key: String, changes: Vec<Change>, windows: bool) -> Self {
        let entries: Vec<_> = changes.iter().map(|change| format!("{}.{}", change.name, change.kind)).collect();
        Self { key, separator: separator(windows), entries: entries.join(" "), changes }
    }
}

impl Change {
    /// One change for each variable that `operations` name.
    pub fn list(operations: &[Operation], windows: bool) -> Vec<Self> {
        let separator = separator(windows);
        let mut changes: Vec<Change> = Vec::new();
        for operation in operations {
            let (name, kind, value) = match operation {
                Operation::Set { name, value } => (name, kind::SET, value),
                Operation::SetIfUnset { name, value } => (name, kind::DEFAULT, value),
                Operation::Prepend { name, value } if name == "PATH" => (name, kind::PATH, value),
                Operation::Prepend { name, value } => (name, kind::LIST, value),
            };
            match changes.iter_mut().find(|change| change.name == *name) {
                None => changes.push(Change { name: name.clone(), kind, value: value.clone() }),
                Some(_) if kind == kind::DEFAULT => {}
                Some(earlier) if kind == kind::SET => (earlier.kind, earlier.value) = (kind, value.clone()),
                Some(earlier) => earlier.value = format!("{value}{separator}{}", earlier.value),
            }
        }
        changes
    }
}

/// What stands between the elements of a list variable.
pub(super) fn separator(windows: bool) -> char {
    if windows { ';' } else { ':' }
}
