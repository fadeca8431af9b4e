//! What `cuda-shim fix` has fetched into a prefix: a conda environment, and folders of wheels.

use std::cmp::Reverse;

use camino::{Utf8Path, Utf8PathBuf};

use super::{Install, conda, wheels};
use crate::locate::Context;
use crate::machine::folder_cache::FolderCache;
use crate::own_folders::{COMPILER_DIR, COMPILER_PACKAGES, TOOLKIT_WHEELS, WHEELS_DIR};

pub(crate) fn installs(context: &Context, prefix: &Utf8Path) -> Vec<Install> {
    let mut installs = Vec::new();
    if let Some(folder) = compiler_folder(prefix) {
        // Nothing activates this folder, so its packages' hooks never run.
        let packages = conda::packages(context, &folder, &folder).into_iter();
        installs.extend(packages.map(|install| Install { exports_headers: false, ..install }));
    }
    for folder in wheel_folders(prefix, &context.folders) {
        let is_for_builds = folder.file_name().is_some_and(|name| name.starts_with(TOOLKIT_WHEELS));
        let mut wheels = wheels::installs(context, &folder);
        wheels.retain(|install| is_for_builds || !install.may_hold_toolkit);
        for install in wheels.iter_mut().filter(|install| install.may_hold_toolkit) {
            add_users_libraries(context, prefix, install);
        }
        installs.extend(wheels);
    }
    installs
}

/// Without the runtime's wheel the user's wheels are no toolkit, so they cannot be joined as one. Ours stay in front.
fn add_users_libraries(context: &Context, prefix: &Utf8Path, fetched: &mut Install) {
    let Some(major) = wheels::major_of_tree(&fetched.path) else { return };
    let Some(prefix) = context.prefix.filter(|it| it.path == prefix) else { return };
    let release_in = |install: &Install, name: &str| {
        Some(install.records.version(context, context.catalog.named(name)?, major)?.release())
    };
    let Some(release) = release_in(fetched, "cudart") else { return };
    for own in prefix.site_packages.iter().flat_map(|folder| wheels::installs(context, folder)) {
        let tied = context.catalog.toolkit().filter(|spec| spec.release.is_some());
        let is_of_release = tied.filter_map(|spec| release_in(&own, &spec.name)).all(|it| it == release);
        let has_runtime = own.path.join("include/cuda.h").exists() || release_in(&own, "cudart").is_some();
        if wheels::major_of_tree(&own.path) == Some(major) && is_of_release && !has_runtime {
            fetched.add_libraries(context, &own.path, false);
        }
    }
}

/// The prefix's compiler folder, if that is whole.
pub fn compiler_folder(prefix: &Utf8Path) -> Option<Utf8PathBuf> {
    Some(prefix.join(COMPILER_DIR)).filter(|folder| folder.join(COMPILER_PACKAGES).is_file())
}

/// Each name ends in a version, and the later one comes first.
pub(crate) fn wheel_folders(prefix: &Utf8Path, listings: &FolderCache) -> Vec<Utf8PathBuf> {
    let mut folders = listings.list(&prefix.join(WHEELS_DIR)).folders("*");
    folders.sort_by_key(|folder| Reverse(folder.as_str().rsplit('-').next().and_then(crate::Version::leading)));
    folders
}
