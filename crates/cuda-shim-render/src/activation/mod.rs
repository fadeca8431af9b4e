//! Puts a list of operations into effect in a shell, and takes it back.
//!
//! Each activation is a *frame* on a stack that lives in exported variables, so any shell can undo what another did.
//! Only the top frame is in effect, which keeps two toolkits from mixing. `state` describes the variables, and each
//! folder under `templates/shell` implements the same steps in one shell's language.

mod format;
mod frame;
mod hooks;
mod language;
mod parting;
mod script;
mod state;

use serde::{Deserialize, Serialize};

pub use format::Format;
pub(crate) use hooks::{Hooks, add_hooks};
pub(crate) use parting::{parting_leftovers, parting_plan};
pub use script::{script, undo_latest_script, undo_script};
pub use state::{is_active, variables};

/// One change to a variable.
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
