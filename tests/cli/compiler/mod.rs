//! The host compiler.

mod choice;
mod in_use;
