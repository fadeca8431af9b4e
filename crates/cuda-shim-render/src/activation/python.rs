//! The Python hook's activations. It starts them by itself, with the same record as a shell's.

use camino::Utf8Path;

use super::model::{Activation, Activator, separator};
use super::{Operation, bytes};

/// The key of the hook's own activation of `prefix`.
pub(crate) fn python_key(prefix: &Utf8Path) -> String {
    Activator::Python.key(prefix)
}

/// The keys under which a shell or `run` activates `prefix`.
pub(crate) fn shell_keys(prefix: &Utf8Path) -> Vec<String> {
    let shells = Activator::ALL.into_iter().filter(|activator| *activator != Activator::Python);
    shells.map(|activator| activator.key(prefix)).collect()
}

/// What the hook does to each variable, as `<name> <kind> <separator><value>`.
pub(crate) fn python_changes(operations: &[Operation]) -> Vec<String> {
    let changes = Activation::new(String::new(), operations).changes.into_iter();
    changes
        .map(|change| {
            format!("{} {} {}{}", change.name, change.kind, separator(&change.name), bytes::decode_lossy(&change.value))
        })
        .collect()
}
