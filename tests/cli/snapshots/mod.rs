//! Generated files and whole messages, kept in `expected` so that a reviewer sees them change.
//!
//! To accept a change: `INSTA_UPDATE=always cargo test --test cli snapshots`, then read `git diff`.

mod files;
mod messages;
