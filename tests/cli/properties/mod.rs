//! Seeded random inputs.

mod round_trip;
mod versions;

use crate::support::properties::seeded;
