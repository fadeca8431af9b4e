//! The files that a plan no longer has, and that stay because built programs and build folders use them.

use std::collections::BTreeSet;

use camino::Utf8Path;

use super::{Installation, fingerprint};
use crate::paths::{ACTIVATION, CMAKE_MODULES, ROOT};
use crate::plan::Plan;

/// The owned paths that outlive a change to `plan`. Only `uninstall` removes them while their targets exist.
pub(super) fn in_use<'a>(installation: &'a Installation, plan: &Plan) -> BTreeSet<&'a str> {
    let prefix = &installation.prefix;
    let owned = installation.owned.files.iter().filter(|(_, fingerprints)| *fingerprints != fingerprint::BLOCK);
    let unplanned = owned.map(|(path, _)| path.as_str()).filter(|path| plan.get(path).is_none());
    let alive: Vec<&str> = unplanned.filter(|path| prefix.join(path).exists()).collect();

    let mut kept: BTreeSet<&str> = alive.iter().copied().filter(|path| is_loaded_by_programs(path)).collect();
    if !kept.is_empty() {
        // A run path may spell `lib64` so.
        kept.extend(alive.iter().filter(|path| path.strip_prefix(ROOT) == Some("/lib")));
    }
    // The text of a moved prefix's files names the old place, and so do its build folders.
    let has_moved = installation.known_prefixes.len() > 1;
    if plan.get(ACTIVATION).is_some() || has_moved {
        return kept;
    }
    // No toolkit takes this one's place. Even a build folder without CUDA remembers the toolchain file.
    let is_whole = toolkit_remains(installation);
    let is_of_builds = |path: &str| path != ACTIVATION && !path.contains("-packages/");
    kept.extend(
        alive.iter().filter(|path| Utf8Path::new(path).starts_with(CMAKE_MODULES) || is_whole && is_of_builds(path)),
    );
    kept
}

/// Whether `path` is a library's SONAME in a folder that run paths name. No build finds a library by that name.
fn is_loaded_by_programs(path: &str) -> bool {
    let Ok(path) = Utf8Path::new(path).strip_prefix(ROOT) else { return false };
    let is_library_folder = path.starts_with("lib64") || path.starts_with("targets");
    is_library_folder && path.file_name().is_some_and(|name| name.contains(".so."))
}

/// Whether the root's headers and any nvcc of it still lead somewhere, as after an upgrade of only one package.
fn toolkit_remains(installation: &Installation) -> bool {
    let root = installation.prefix.join(ROOT);
    let is_dead = |name: &str| root.join(name).is_symlink() && !root.join(name).exists();
    root.join("include/cuda.h").exists() && !["bin/nvcc", "bin/nvcc.real"].into_iter().any(is_dead)
}
