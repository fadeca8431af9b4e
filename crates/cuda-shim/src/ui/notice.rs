//! A remark of a lower layer, for the command to print.

use std::fmt;

#[derive(Clone, Debug)]
pub enum Notice {
    Note(String),
    Warning(String),
    /// A line amid the output of a shell or of another program, so it says who speaks.
    Signed(String),
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Note(text) => write!(f, "note: {text}"),
            Self::Warning(text) => write!(f, "warning: {text}"),
            Self::Signed(text) => write!(f, "cuda-shim: {text}"),
        }
    }
}
