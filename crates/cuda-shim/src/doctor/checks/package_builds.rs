//! Python packages that were built for another CUDA than the prefix has. Only another build of them helps.

use cuda_shim_detect::formats::text;
use cuda_shim_detect::machine::distributions::Distribution;
use cuda_shim_detect::packages::PackageNeeds;
use serde::Deserialize;

use super::packages::title;
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};
use crate::remedy::wheel_manager::WheelManager;
use crate::remedy::{Remedy, pytorch};

/// An extension that does not work with the prefix's PyTorch.
pub(super) fn mismatched_extension(doctor: &DoctorContext, needs: &PackageNeeds) -> Option<Finding> {
    let (torch, own) = (needs.rejected_torch.as_ref()?, needs.package.built_for()?);
    let name = &needs.package.name;
    let message =
        format!("{} is built for CUDA {own}, and does not work with a PyTorch for CUDA {torch}", title(needs));
    let remedy = pytorch::matching_companions(&doctor.installer(), name).or_else(|| rebuild(doctor, needs));
    let remedy = remedy
        .unwrap_or_else(|| Remedy::manual(format!("install a build of {name} for this PyTorch and CUDA {torch}")));
    Some(Finding::new(FindingCode::LibraryConflict, Severity::Error, message).remedy(remedy))
}

/// A package that was compiled here for another major. pip and uv reuse such a wheel from their caches.
pub(super) fn stale_local_build(doctor: &DoctorContext, needs: &PackageNeeds) -> Option<Finding> {
    let (own, release) = (needs.package.major?, doctor.toolkit()?.version.release());
    if own == release.major() {
        return None;
    }
    let message =
        format!("{} was built from source for CUDA {own}, and the environment has CUDA {release}", title(needs));
    Some(Finding::new(FindingCode::LibraryConflict, Severity::Error, message).remedy(rebuild(doctor, needs)?))
}

/// `None` unless the package was built from source.
fn rebuild(doctor: &DoctorContext, needs: &PackageNeeds) -> Option<Remedy> {
    let package = &needs.package.distribution;
    let origin = DirectUrl::of(package);
    let is_prebuilt = match &origin {
        Some(origin) => origin.url.ends_with(".whl"),
        // An index's builds for each CUDA release differ by such a label.
        None => package.version.contains("+cu"),
    };
    if is_prebuilt || !has_local_tag(package) || package.installer() == "conda" {
        return None;
    }
    let source = origin.map(|origin| origin.arguments());
    Some(WheelManager::of(doctor.host, doctor.prefix?).rebuild(
        package,
        source.as_deref(),
        needs.package.extends_torch(),
    ))
}

/// PyPI takes no wheel with a tag such as `cp312-cp312-linux_x86_64`.
fn has_local_tag(package: &Distribution) -> bool {
    let wheel = text::read(&package.record.join("WHEEL")).unwrap_or_default();
    wheel.lines().any(|line| line.starts_with("Tag:") && line.contains("-linux_"))
}

/// `direct_url.json`, which an installer writes for a package that came from no index.
#[derive(Deserialize)]
struct DirectUrl {
    url: String,
    subdirectory: Option<String>,
    vcs_info: Option<Commit>,
    #[serde(default)]
    dir_info: Folder,
}

#[derive(Deserialize)]
struct Commit {
    vcs: String,
    commit_id: String,
}

#[derive(Default, Deserialize)]
struct Folder {
    #[serde(default)]
    editable: bool,
}

impl DirectUrl {
    fn of(package: &Distribution) -> Option<Self> {
        serde_json::from_slice(&text::read_bytes(&package.record.join("direct_url.json")).ok()?).ok()
    }

    /// What names the same source to pip or uv.
    fn arguments(&self) -> Vec<String> {
        let mut address = match &self.vcs_info {
            Some(Commit { vcs, commit_id }) => format!("{vcs}+{}@{commit_id}", self.url),
            None => self.url.clone(),
        };
        address.extend(self.subdirectory.iter().map(|folder| format!("#subdirectory={folder}")));
        if self.dir_info.editable { vec!["--editable".into(), address] } else { vec![address] }
    }
}
