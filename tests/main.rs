//! The binary, driven as a user drives it.

mod compiler;
mod support;
