//! The modulefile that `cuda-shim env` prints. The module system does its own undoing, so it has no activation record.

use serde::Serialize;
use serde_json::json;

use super::Operation;
use super::model::{SEPARATOR, separator};
use crate::{Result, text};

#[derive(Serialize)]
struct Command {
    #[serde(flatten)]
    operation: Operation,
    /// What stands between the elements of a list that is not a search path.
    delimiter: Option<&'static str>,
}

impl Command {
    fn of(operation: &Operation) -> Self {
        match operation {
            Operation::Prepend { name, value } if separator(name) != SEPARATOR => Self {
                // Lmod cannot load a `prepend-path` whose value has a double quote. XLA reads single quotes too.
                operation: Operation::Prepend { name: name.clone(), value: value.replace('"', "'") },
                delimiter: Some(separator(name)),
            },
            _ => Self { operation: operation.clone(), delimiter: None },
        }
    }
}

pub(super) fn render(operations: &[Operation]) -> Result<String> {
    let commands: Vec<Command> = operations.iter().map(Command::of).collect();
    text::render("shell/data/module.tcl", json!({ "commands": commands }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn xla_flags_are_joined_by_a_space_and_have_no_double_quote() {
        let operations = [r#"prepend:XLA_FLAGS=--dir="/an env""#, "prepend:PATH=/an env/bin"];
        let text = render(&operations.map(|text| text.parse().unwrap())).unwrap();
        let expected =
            [r#"prepend-path --delim " " XLA_FLAGS "--dir='/an env'""#, r#"prepend-path PATH "/an env/bin""#];
        assert_eq!(text.lines().skip(2).collect::<Vec<_>>(), expected);
    }
}
