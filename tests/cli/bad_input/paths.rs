//! Characters in a path that the build tools cannot carry.

use crate::support::made_up::Toolkit;
use crate::support::{Scratch, Snapshot, files};

/// Each refused character, and what the error calls it.
const REFUSED: [(char, &str); 10] = [
    ('\n', "a newline"),
    (':', "`:`"),
    (';', "`;`"),
    (',', "`,`"),
    ('\\', r"`\`"),
    ('$', "`$`"),
    ('\'', "`'`"),
    ('"', "`\"`"),
    ('[', "an unpaired `[`"),
    ('`', "a backtick (`)"),
];

#[test]
fn a_character_that_the_tools_cannot_carry_is_refused_by_name() {
    let scratch = Scratch::new();
    for (character, name) in REFUSED {
        let prefix = scratch.conda_prefix(&format!("a{character}b"));
        Toolkit::new("12.4").conda(&prefix);
        let before = Snapshot::of(&prefix);
        scratch.install(&prefix).exits(1).says(format!("has {name} in it"));
        before.assert_untouched();
    }
}

#[test]
fn the_toolkits_own_path_is_checked_too() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("env");
    for (character, name) in REFUSED {
        // `--cuda` reads a `;` as a list, so the toolkit is named through a link.
        let toolkit = Toolkit::new("12.4").nvidia(scratch.path(format!("cuda{character}12")));
        let link = files::link(scratch.path("cuda"), toolkit);
        scratch.install(&prefix).args(["--cuda", link.as_str()]).exits(1).says(format!("has {name} in it"));
        assert_eq!(files::children(&prefix), [""; 0]);
    }
}
