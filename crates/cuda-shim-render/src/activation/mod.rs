//! Puts a list of operations into effect in a shell, and takes it back.
//!
//! Activations form a stack that lives in exported variables, so any shell can undo what another did. Only the top one
//! is in effect, which keeps two toolkits from mixing. `state` is the one state machine. A hook starts the binary,
//! which runs it (`transition`), and the shell evaluates the flat assignments that come back (`statement`).

mod bytes;
mod editors;
mod file;
mod format;
mod guard;
mod hooks;
mod language;
mod leftover;
mod model;
mod modulefile;
mod python;
mod script;
mod state;
mod statement;
mod transition;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use file::ActivationFile;
pub(crate) use file::keyword_file;
pub use format::Format;
pub use guard::{MISSING_NVCC_DIR, nvcc_guard};
pub use hooks::ShellHooks;
pub(crate) use hooks::add_hooks;
pub(crate) use leftover::{leftover_hook_plan, leftover_hooks};
pub(crate) use model::SPACED_LISTS;
pub use model::{Activator, is_identifier};

pub(crate) use python::{python_changes, python_key, shell_keys};
pub use script::EnvScript;
pub use state::{is_active, os_variables, uncovered_host};
pub use transition::{enter, leave, push};

/// The comment on the first line of each file.
const HEADING: &str = "Written by cuda-shim. `cuda-shim uninstall` removes it.";

/// One change to a variable. As text it is `<action>:<name>=<value>`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Operation {
    /// Replaces the variable.
    Set {
        /// The variable.
        name: String,
        /// Its new value.
        value: String,
    },
    /// Gives the variable a value unless it has one, even an empty one.
    SetIfUnset {
        /// The variable.
        name: String,
        /// Its new value.
        value: String,
    },
    /// Puts one element in front of a list. Of several for one variable, the last ends up first.
    Prepend {
        /// The variable.
        name: String,
        /// The element.
        value: String,
    },
}

impl Operation {
    /// The variable that it changes.
    pub fn name(&self) -> &str {
        let (Self::Set { name, .. } | Self::SetIfUnset { name, .. } | Self::Prepend { name, .. }) = self;
        name
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Set { name, value } => write!(f, "set:{name}={value}"),
            Self::SetIfUnset { name, value } => write!(f, "set_if_unset:{name}={value}"),
            Self::Prepend { name, value } => write!(f, "prepend:{name}={value}"),
        }
    }
}

impl FromStr for Operation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || format!("`{text}` is not an operation such as set:NAME=value");
        let (action, assignment) = text.split_once(':').ok_or_else(malformed)?;
        let (name, value) = assignment.split_once('=').filter(|(name, _)| is_identifier(name)).ok_or_else(malformed)?;
        let (name, value) = (name.to_owned(), value.to_owned());
        match action {
            "set" => Ok(Self::Set { name, value }),
            "set_if_unset" => Ok(Self::SetIfUnset { name, value }),
            "prepend" => Ok(Self::Prepend { name, value }),
            _ => Err(malformed()),
        }
    }
}
