//! Input and file-system states that must do no harm.
