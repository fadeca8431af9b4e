//! Version requests to `--cuda`.

use proptest::prelude::*;

use crate::support::made_up::Toolkit;
use crate::support::properties::{RELEASES, bound, dotted};
use crate::support::{Scratch, files};

/// Compares only as many numbers as the bound has. A made-up toolkit's patch number is 99.
fn meets([major, minor]: [u32; 2], operator: &str, bound: &[u32]) -> bool {
    let version = &[major, minor, 99][..bound.len()];
    match operator {
        ">=" => version >= bound,
        ">" => version > bound,
        "<=" => version <= bound,
        "<" => version < bound,
        _ => version == bound,
    }
}

#[test]
fn a_request_chooses_the_newest_release_that_meets_it() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("env");
    for release in RELEASES {
        Toolkit::new(&dotted(&release)).system(&scratch.sysroot());
    }
    let clause = (prop::sample::select(&["", ">=", ">", "<=", "<"]), bound());
    proptest!(super::seeded(48), |(clauses in prop::collection::vec(clause, 1..3))| {
        let meets_all = |release: &[u32; 2]| clauses.iter().all(|(operator, bound)| meets(*release, operator, bound));
        let request: Vec<_> = clauses.iter().map(|(operator, bound)| format!("{operator}{}", dotted(bound))).collect();
        let install = scratch.install(&prefix).args(["--cuda", &request.join(",")]);
        match RELEASES.into_iter().rfind(meets_all) {
            None => drop(install.exits(1)),
            Some(release) => {
                install.succeeds();
                let chosen = files::read(prefix.root().join("version.txt"));
                assert!(chosen.contains(&format!(" {}.", dotted(&release))), "{request:?} chose {chosen}");
            }
        }
    });
}
