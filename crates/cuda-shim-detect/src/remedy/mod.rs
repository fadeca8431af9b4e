//! What ends a problem.

mod advisor;

pub use advisor::{Advisor, Packages, quoted};
