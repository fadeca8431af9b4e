//! Other copies of the chosen headers, in folders that a variable makes compilers search.

use crate::remedy::Remedy;
use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::formats::text;
use cuda_shim_detect::machine::same_file;
use cuda_shim_detect::{Component, Toolkit};
use cuda_shim_render::paths::IMPLICIT_HEADERS;

use crate::doctor::remedies::{without_flag, without_folder};
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};
use crate::resolve::flags;

/// nvcc puts these after a project's flags. An `-I` there still comes before every `-isystem`.
const APPENDED_FLAGS: &str = "NVCC_APPEND_FLAGS";

/// A folder that compilers search, and why.
struct Searched {
    folder: Utf8PathBuf,
    because: String,
    /// Whether it comes before the `-isystem` that CMake passes for the chosen headers.
    always_wins: bool,
    /// Whether only nvcc searches it, which passes an `-I` of its own for the chosen headers.
    is_nvccs: bool,
    fix: Remedy,
}

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let Some(toolkit) = doctor.toolkit() else { return Vec::new() };
    let order = search_order(doctor);
    (0..order.len()).filter_map(|index| examine(toolkit, &order[..index], &order[index], &order[index + 1..])).collect()
}

/// The other copies in one folder, given the folders that are searched before and after it.
fn examine(toolkit: &Toolkit, earlier: &[Searched], searched: &Searched, later: &[Searched]) -> Option<Finding> {
    let strays =
        toolkit.components.iter().filter_map(|component| Some((component, stray(component, &searched.folder)?)));
    let (components, evidence): (Vec<_>, Vec<_>) =
        strays.filter(|(component, _)| !holds_chosen(earlier, component)).unzip();
    if components.is_empty() || earlier.iter().any(|place| place.folder == searched.folder) {
        return None;
    }
    // Projects pass no flag for a header that lies in such a folder.
    let is_before_chosen = components.iter().any(|component| holds_chosen(later, component));
    let wins = searched.always_wins || is_before_chosen && !searched.is_nvccs;
    let effect =
        if wins { "win over the chosen ones" } else { "win in a build that passes no flag for the chosen ones" };
    let message = format!("{} {}, and its headers {effect}", searched.folder, searched.because);
    let fix = searched.fix.clone();
    Some(Finding::new(FindingCode::StrayHeader, Severity::error_if(wins), message).evidence(evidence).remedy(fix))
}

/// Whether one of these folders has the chosen copy of the component's main header.
fn holds_chosen(places: &[Searched], component: &Component) -> bool {
    let Some(header) = &component.spec.header else { return false };
    places.iter().any(|place| place.folder.join(header).is_file() && stray(component, &place.folder).is_none())
}

/// The evidence, if `folder` has a copy of the component's main header that differs from the chosen one.
fn stray(component: &Component, folder: &Utf8Path) -> Option<String> {
    let (path, chosen) = (folder.join(component.spec.header.as_ref()?), component.path.as_ref()?);
    if !path.is_file() || same_file(&path, chosen) || is_wrapper(&path) {
        return None;
    }
    match component.spec.version_in(folder).zip(component.version.as_ref()) {
        Some((theirs, ours)) => {
            (!theirs.agrees_with(ours)).then(|| format!("{path} is {theirs}; chosen: {ours} ({chosen})"))
        }
        None => (text::read_bytes(&path).ok() != text::read_bytes(chosen).ok())
            .then(|| format!("{path} differs from {chosen}")),
    }
}

/// Activation's `cuda_runtime.h` only includes the root's.
fn is_wrapper(header: &Utf8Path) -> bool {
    !header.is_symlink() && header.parent().is_some_and(|folder| folder.ends_with(IMPLICIT_HEADERS))
}

/// The folders in gcc's order: flags, `CPATH`, then the languages' own variables. The system's come after activation's.
fn search_order(doctor: &DoctorContext) -> Vec<Searched> {
    let host = doctor.host;
    let mut order = Vec::from_iter(flags::includes(host).into_iter().map(|flag| Searched {
        folder: host.absolute(&flag.value),
        because: format!("is in {}", flag.variable),
        always_wins: flag.variable != APPENDED_FLAGS || flag.word.starts_with("-I"),
        is_nvccs: flag.variable == APPENDED_FLAGS,
        fix: without_flag(&flag),
    }));
    for name in ["CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"] {
        order.extend(host.folders(name).into_iter().map(|folder| Searched {
            fix: without_folder(host, name, &folder),
            folder,
            because: format!("is on {name}"),
            always_wins: name == "CPATH",
            is_nvccs: false,
        }));
    }
    order
}
