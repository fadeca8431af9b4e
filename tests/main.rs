//! The binary, driven as a user drives it.

mod support;
