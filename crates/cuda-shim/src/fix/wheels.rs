//! `<prefix>/lib/cuda-shim/wheels`: a folder for each CUDA release's wheels, and one for each add-on or tool.

use cuda_shim_detect::Version;
use cuda_shim_detect::catalog::METAPACKAGE;
use cuda_shim_detect::machine::distributions::{self, Distribution};
use cuda_shim_detect::own_folders::{TOOLKIT_WHEELS, WHEELS_DIR};
use itertools::Itertools;

use super::cache::link_tree;
use super::folders::Folders;
use super::pip;
use super::runner::Runner;
use crate::remedy::{Package, Task, WheelPurpose};
use crate::ui::failure::Result;
use crate::ui::report;

/// How the name starts of a folder with another major's libraries.
pub(super) const LIBRARY_WHEELS: &str = "libraries-";

/// Drafts the folders for a task, and gives the toolkit's release if the task chose it.
pub(super) fn draft(
    runner: &Runner,
    folders: &mut Folders,
    task: &Task,
    purpose: WheelPurpose,
) -> Result<Option<Version>> {
    if purpose == WheelPurpose::Standalone {
        for package in &task.packages {
            let wheels = pip::cached(runner, std::slice::from_ref(package))?;
            let major = wheels[0].release().map_or(0, |version| version.major());
            draft_folder(runner, folders, &format!("{}-{major}", package.name), &wheels)?;
        }
        return Ok(None);
    }
    let (release, wheels) = of_best_release(runner, task, &task.releases)?;
    let is_toolkit = purpose == WheelPurpose::Toolkit;
    draft_folder(
        runner,
        folders,
        &format!("{}{release}", if is_toolkit { TOOLKIT_WHEELS } else { LIBRARY_WHEELS }),
        &wheels,
    )?;
    Ok(is_toolkit.then_some(release))
}

/// The task's wheels, of the first of `releases` that the index has them all for.
fn of_best_release(runner: &Runner, task: &Task, releases: &[Version]) -> Result<(Version, Vec<Distribution>)> {
    let (update, packages): (Vec<&Package>, Vec<&Package>) =
        task.packages.iter().partition(|package| package.name == METAPACKAGE);
    let versions = update.iter().map(|package| package.version.clone()).chain([any_of(releases)]).join(",");
    let metapackage = pip::cached(runner, &[Package::new(METAPACKAGE, versions)])?.remove(0);
    let release = metapackage.release().unwrap_or(releases[0].clone());
    let pinned: Vec<Package> = packages.iter().map(|package| pinned(package, &metapackage, &release)).collect();
    let earlier: Vec<Version> = releases.iter().filter(|it| **it < release).cloned().collect();
    match pip::cached(runner, &pinned) {
        Ok(wheels) => Ok((release, [wheels, vec![metapackage]].concat())),
        Err(failure) if earlier.is_empty() => Err(failure),
        Err(_) => {
            runner.fail_if_interrupted()?;
            report::line(&format!("The index does not give CUDA {release}, so an earlier release is tried."));
            of_best_release(runner, task, &earlier)
        }
    }
}

/// The version specifier for releases of one major, the latest of which is first.
fn any_of(releases: &[Version]) -> String {
    let (latest, earliest) = (&releases[0], &releases[releases.len() - 1]);
    let major = latest.major();
    let gaps = (earliest.minor()..latest.minor()).filter(|minor| !releases.contains(&Version::new([major, *minor])));
    let gaps: String = gaps.map(|minor| format!(",!={major}.{minor}.*")).collect();
    format!(">={earliest},<{major}.{}{gaps}", latest.minor() + 1)
}

/// Most wheels have version numbers of their own, which only the metapackage ties to a release.
fn pinned(package: &Package, metapackage: &Distribution, release: &Version) -> Package {
    let version = match metapackage.pin_of(&package.name) {
        _ if !package.version.is_empty() => package.version.clone(),
        Some(exact) if exact.starts_with("==") => exact,
        _ => format!("=={release}.*"),
    };
    Package::new(&package.name, version)
}

/// Drafts the folder with what it holds now, and with `wheels` in place of their other versions.
fn draft_folder(runner: &Runner, folders: &mut Folders, name: &str, wheels: &[Distribution]) -> Result<()> {
    let (folder, draft) = (runner.prefix.path.join(WHEELS_DIR).join(name), folders.new_draft()?);
    if folders.latest(&folder).is_dir() {
        link_tree(folders.latest(&folder), &draft)?;
    }
    for old in distributions::installed_in(&draft).iter().filter(|old| wheels.iter().any(|new| new.name == old.name)) {
        for file in pip::files(old) {
            fs_err::remove_file(draft.join(file)).ok();
        }
        fs_err::remove_dir_all(&old.record)?;
    }
    wheels.iter().try_for_each(|wheel| link_tree(wheel.site_packages(), &draft))?;
    folders.add_draft(draft, folder);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_specifier_allows_only_the_releases() {
        assert_eq!(any_of(&[[12, 8], [12, 6], [12, 5]].map(Version::new)), ">=12.5,<12.9,!=12.7.*");
        assert_eq!(any_of(&[Version::new([13, 0])]), ">=13.0,<13.1");
    }
}
