//! Characters in a path that the build tools cannot carry.

use crate::support::made_up::Toolkit;
use crate::support::{Scratch, Snapshot, files};

#[test]
fn a_character_that_the_tools_cannot_carry_is_refused_by_name() {
    let scratch = Scratch::new();
    for character in ['\n', ':', ';', ',', '\\', '$', '\'', '"', '[', '`'] {
        let prefix = scratch.conda_prefix(&format!("a{character}b"));
        Toolkit::new("12.4").conda(&prefix);
        let before = Snapshot::of(&prefix);
        let outcome = scratch.install(&prefix).exits(1);
        let apart_from_the_path = outcome.stderr.replace(prefix.as_str(), "");
        let names =
            [format!("`{character}`"), format!("{character:?}"), format!("({character})"), "newline".to_owned()];
        assert!(names.iter().any(|name| apart_from_the_path.contains(name)), "{outcome}");
        before.assert_untouched();
    }
}

#[test]
fn the_toolkits_own_path_is_checked_too() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("env");
    let toolkit = Toolkit::new("12.4").nvidia(scratch.path("cuda;12"));
    scratch.install(&prefix).args(["--cuda", toolkit.as_str()]).exits(1).says("cuda;12");
    assert_eq!(files::children(&prefix), [""; 0]);
}
