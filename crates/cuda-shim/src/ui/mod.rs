//! What the user reads: errors, notices, tables and commands to paste. Only `report` prints.

mod command_line;
pub mod failure;
mod notice;
pub mod report;
mod table;

pub use command_line::{CommandLine, Syntax};
pub use notice::Notice;
pub use table::{components_table, source_text, summary, table};

/// The version of every JSON output.
pub const JSON_FORMAT: u32 = 1;
