//! Input and file-system states that must do no harm.

mod config_file;
mod modes;
mod packages;
