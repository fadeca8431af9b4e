//! The characters that build tools can and cannot carry in a path.

use camino::{Utf8Component, Utf8Path};

use crate::{Error, Result};

/// List separators, `-Wl,`'s comma, and what CMake, nvcc's shell commands or conda would expand or unquote.
const REFUSED: [char; 8] = [':', ';', ',', '\\', '$', '\'', '"', '`'];

/// Fails, naming the character, if `path` cannot be used in generated files.
pub fn check(path: &Utf8Path) -> Result<()> {
    // A Windows drive and separators are not part of any name.
    let names = || {
        path.components().filter(|part| matches!(part, Utf8Component::Normal(_))).flat_map(|part| part.as_str().chars())
    };
    let count = |bracket: char| names().filter(|c| *c == bracket).count();
    let character = match names().find(|c| REFUSED.contains(c) || c.is_control()) {
        Some('\n') => "a newline".to_owned(),
        Some(c) if c.is_control() => format!("the control character {}", c.escape_default()),
        Some('`') => "a backtick (`)".to_owned(),
        Some(c) => format!("`{c}`"),
        // CMake does not split a list inside brackets.
        None if count('[') != count(']') => {
            format!("an unpaired `{}`", if count('[') > count(']') { '[' } else { ']' })
        }
        None => return Ok(()),
    };
    Err(Error::RefusedPath { path: path.as_str().replace('\n', "\\n").into(), character })
}

/// What will go wrong with `path` in some tools, if anything.
pub fn warning(path: &Utf8Path) -> Option<String> {
    let c = path.as_str().chars().find(|c| !c.is_ascii() || "()".contains(*c))?;
    let effect = if c.is_ascii() {
        "a shell's `eval` and Makefiles fail on pkg-config's output"
    } else {
        "Meson cannot decode pkg-config's output"
    };
    Some(format!("{path} has `{c}` in it, so {effect}"))
}
