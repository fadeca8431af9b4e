//! What earlier releases promised: their Rust items, and the files that they wrote.
