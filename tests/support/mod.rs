//! What every test starts from: a private world, real installs from the lab, and made-up ones.

// Each test program uses a different subset.
#![allow(dead_code, unused_imports)]

pub mod cmake;
pub mod files;
pub mod lab;
pub mod made_up;
mod prefix;
mod run;
mod scratch;
mod snapshot;

pub use prefix::Prefix;
pub use run::{Outcome, Run};
pub use scratch::{BINARY, Scratch};
pub use snapshot::Snapshot;
