//! `<prefix>/lib/cuda-shim/compiler`: a small conda environment for what comes from conda-forge.

use camino::Utf8Path;
use cuda_shim_detect::Version;
use cuda_shim_detect::formats::text;
use cuda_shim_detect::own_folders::{COMPILER_DIR, COMPILER_PACKAGES};
use itertools::Itertools;

use super::conda;
use super::folders::Folders;
use super::runner::Runner;
use crate::remedy::damage::CondaRecord;
use crate::remedy::{CUDA_VERSION, Package, Task};
use crate::ui::failure::Result;

/// How the names start of the packages that serve every release.
const OF_NO_RELEASE: [&str; 3] = ["gxx_", "sysroot_", "ninja"];

/// Drafts the folder anew, with the task's packages and those that it has. It gives the release that they are of.
pub(super) fn draft(runner: &Runner, folders: &mut Folders, task: &Task) -> Result<Option<Version>> {
    let folder = runner.prefix.path.join(COMPILER_DIR);
    let (mut packages, releases) = merged(&asked_for(&folder), task);
    let mut specs: Vec<String> = packages.iter().map(Package::to_string).collect();
    if !releases.is_empty() {
        specs.push(format!("{CUDA_VERSION} {}", releases.iter().map(|release| format!("{release}.*")).join("|")));
    }
    let draft = folders.new_draft()?;
    conda::create(runner, &draft, &specs)?;

    let records = CondaRecord::all_in(&draft.join("conda-meta"), |name| name.starts_with(CUDA_VERSION));
    let release = records.first().and_then(|record| Version::leading(&record.version));
    packages.extend(release.iter().map(|release| Package::new(CUDA_VERSION, format!("={release}"))));
    fs_err::write(draft.join(COMPILER_PACKAGES), packages.iter().join("\n") + "\n")?;
    folders.add_draft(draft, folder);
    Ok(release)
}

/// The packages that the folder was made with.
pub(super) fn asked_for(folder: &Utf8Path) -> Vec<Package> {
    text::read(&folder.join(COMPILER_PACKAGES)).unwrap_or_default().lines().map(Package::parse).collect()
}

pub(super) fn release_of(packages: &[Package]) -> Option<Version> {
    let pin = packages.iter().find(|package| package.name == CUDA_VERSION)?;
    Version::leading(pin.version.trim_start_matches('='))
}

pub(super) fn is_of_no_release(package: &Package) -> bool {
    OF_NO_RELEASE.iter().any(|start| package.name.starts_with(start))
}

/// The packages and the releases to solve for. Another release's packages are left out.
fn merged(earlier: &[Package], task: &Task) -> (Vec<Package>, Vec<Version>) {
    let kept_release =
        release_of(earlier).filter(|release| task.releases.is_empty() || task.releases.contains(release));

    let is_kept = |old: &&Package| {
        let is_replaced = old.name == CUDA_VERSION || task.packages.iter().any(|new| new.name == old.name);
        !is_replaced && (kept_release.is_some() || is_of_no_release(old))
    };
    let packages: Vec<Package> =
        task.packages.iter().chain(earlier.iter().filter(is_kept)).cloned().sorted_by_key(Package::to_string).collect();
    if packages.iter().all(is_of_no_release) {
        return (packages, Vec::new());
    }
    (packages, kept_release.map_or(task.releases.clone(), |release| vec![release]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::remedy::TaskKind;

    #[test]
    fn earlier_packages_stay_until_the_release_changes() {
        let earlier = ["cuda-nvcc-impl", "libcufft-dev", "cuda-version=12.8", "gxx_linux-64<15"].map(Package::parse);
        let after = |package: &str, releases: &[[u32; 2]]| {
            let releases = releases.iter().copied().map(Version::new).collect();
            let (packages, releases) = merged(
                &earlier,
                &Task { kind: TaskKind::InstallCompiler, packages: vec![Package::parse(package)], releases },
            );
            format!("{} for {}", packages.iter().join(" "), releases.iter().join(" "))
        };
        assert_eq!(after("gxx_linux-64<14", &[]), "cuda-nvcc-impl gxx_linux-64<14 libcufft-dev for 12.8");
        assert_eq!(after("cuda-nvcc-impl", &[[12, 4]]), "cuda-nvcc-impl gxx_linux-64<15 for 12.4");
    }
}
