//! What is said of a path that a change left alone.

use camino::Utf8Path;
use cuda_shim_render::apply::{Kept, Reason};

use crate::cli::report::message;

/// Says why a path was left as it is. `can_force` is whether `--force` would replace it.
pub fn kept(prefix: &Utf8Path, kept: &Kept, can_force: bool) {
    let force = if can_force { "; --force replaces it" } else { "" };
    let (level, why) = match kept.reason {
        Reason::Foreign => ("note", format!("cuda-shim did not write it{force}")),
        Reason::Edited => ("warning", format!("it was edited or replaced after cuda-shim wrote it{force}")),
        Reason::Unreachable => {
            ("warning", "a file, or a link out of the prefix, is where one of its folders should be".into())
        }
        Reason::Displaced => {
            ("note", "--force moved it there, and the file in its old place was since replaced or deleted".into())
        }
    };
    message(level, &format!("left {} as it is: {why}", prefix.join(&kept.path)), None);
}
