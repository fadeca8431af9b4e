//! Seeded random inputs, judged by the real consumers.

mod escaping;
mod round_trip;
mod versions;

use proptest::test_runner::{Config, RngSeed};

/// Each case starts several programs, so there are few, and shrinking is short. `PROPTEST_CASES` and
/// `PROPTEST_RNG_SEED` still overrule these.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 40, ..Config::default() }
}
