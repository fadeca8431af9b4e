//! Version requests to `--cuda`.

use proptest::prelude::*;

use crate::support::made_up::Toolkit;
use crate::support::properties::{RELEASES, bound, dotted};
use crate::support::{Scratch, files};

#[test]
fn a_request_chooses_the_newest_release_that_meets_it() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("env");
    for release in RELEASES {
        Toolkit::new(&dotted(&release)).system(&scratch.sysroot());
    }
    let clause = (prop::sample::select(&["", ">=", ">", "<=", "<"]), bound());
    proptest!(super::seeded(48), |(clauses in prop::collection::vec(clause, 1..3))| {
        let meets = |[major, minor]: &[u32; 2]| clauses.iter().all(|(operator, bound)| {
            let (version, bound) = (&[*major, *minor, 99][..bound.len()], bound.as_slice());
            (version == bound && !["<", ">"].contains(operator))
                || (version > bound && operator.starts_with('>'))
                || (version < bound && operator.starts_with('<'))
        });
        let request: Vec<_> = clauses.iter().map(|(operator, bound)| format!("{operator}{}", dotted(bound))).collect();
        let install = scratch.install(&prefix).args(["--cuda", &request.join(",")]);
        match RELEASES.into_iter().rfind(meets) {
            None => drop(install.exits(1)),
            Some(release) => {
                install.succeeds();
                let chosen = files::read(prefix.root().join("version.txt"));
                assert!(chosen.contains(&format!(" {}.", dotted(&release))), "{request:?} chose {chosen}");
            }
        }
    });
}
