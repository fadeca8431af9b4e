//! Reads what an install holds. One broken file is a problem to report, and hides nothing else.

pub(crate) mod addon;
mod built_for;
pub(crate) mod candidate;
pub(crate) mod completeness;
mod copies;
mod dlls;
pub(crate) mod libraries;
pub(crate) mod mixture;
mod release;
pub(crate) mod runtime;

pub(crate) mod toolkit;

use crate::catalog::ComponentSpec;
use crate::formats::c_header;
use crate::locate::Context;
use crate::locate::Folder;
use crate::model::toolkit::{Files, find_header};
use crate::{Problem, Version};

/// The entries of `folders` that `patterns` gives for each folder and `wanted` accepts. Earlier folders win.
fn entries<'a>(
    context: &Context,
    folders: &[Folder],
    patterns: impl Fn(&Folder) -> Vec<&'a str>,
    wanted: impl Fn(&str) -> bool,
    problems: &mut Vec<Problem>,
) -> Files {
    let mut files = Files::new();
    for folder in folders {
        let listing = context.folders.list(&folder.path);
        problems.extend(listing.problem.clone());
        for name in patterns(folder).into_iter().flat_map(|pattern| listing.matching(pattern)) {
            let is_clutter = name.starts_with('.') || name == "__init__.py" || name == "__pycache__";
            if !is_clutter && !files.contains_key(name) && wanted(name) {
                match listing.usable(name) {
                    Ok(path) => {
                        files.insert(name.to_owned(), path);
                    }
                    Err(problem) => problems.push(problem),
                }
            }
        }
    }
    files
}

/// The version that a component's headers state.
fn header_version(spec: &ComponentSpec, headers: &Files) -> Result<Option<Version>, Problem> {
    let Some(macros) = &spec.version else { return Ok(None) };
    for path in macros.headers.iter().filter_map(|name| find_header(headers, name)) {
        let numbers =
            c_header::read_numbers(&path, &macros.macros).map_err(|error| Problem::unreadable(&path, error))?;
        match (numbers, &macros.units[..]) {
            (Some(numbers), []) => return Ok(Some(Version::new(numbers))),
            (Some(numbers), units) => return Ok(Some(unpacked(numbers[0], units))),
            // Every release of cuda.h states its version, and all else is checked against that.
            (None, _) if spec.name == "driver" => {
                return Err(Problem::unreadable(&path, format!("it does not define {}", macros.macros[0])));
            }
            (None, _) => {}
        }
    }
    Ok(None)
}

/// 12040 with the units 1000 and 10 is 12.4.
fn unpacked(mut packed: u32, units: &[u32]) -> Version {
    let mut numbers = Vec::new();
    for unit in units {
        numbers.push(packed / unit);
        packed %= unit;
    }
    Version::new(numbers)
}
