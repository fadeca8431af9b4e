//! Seeded random inputs, judged by the real consumers.

mod escaping;
mod versions;

use crate::support::properties::seeded;
