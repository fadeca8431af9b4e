//! Other copies of the chosen headers, in folders that compilers search by default or through a variable.

use std::collections::BTreeSet;

use crate::remedy::{Remedy, Step};
use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::formats::text;
use cuda_shim_detect::machine::same_file;
use cuda_shim_detect::{Component, Toolkit};
use cuda_shim_render::text::quoted;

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
    /// How to stop that, other than by removing the files.
    fix: Option<Remedy>,
}

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let Some(toolkit) = doctor.toolkit() else { return Vec::new() };
    let order = search_order(doctor, toolkit);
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
    // Projects pass no flag for a header that lies in a default folder.
    let wins = searched.always_wins || components.iter().any(|component| holds_chosen(later, component));
    let effect =
        if wins { "win over the chosen ones" } else { "win in a build that passes no flag for the chosen ones" };
    let message = format!("{} {}, and its headers {effect}", searched.folder, searched.because);
    let fix = searched.fix.clone().unwrap_or_else(|| prefer_chosen(&searched.folder, &components, wins));
    Some(Finding::new(FindingCode::StrayHeader, Severity::error_if(wins), message).evidence(evidence).remedy(fix))
}

/// Whether one of these folders has the chosen copy of the component's main header.
fn holds_chosen(places: &[Searched], component: &Component) -> bool {
    let Some((header, chosen)) = component.spec.header.as_ref().zip(component.path.as_ref()) else { return false };
    places.iter().any(|place| same_file(&place.folder.join(header), chosen))
}

/// `CPATH` puts the chosen headers ahead of a default folder, unless they are in such a folder themselves.
fn prefer_chosen(folder: &Utf8Path, components: &[&Component], chosen_is_in_default: bool) -> Remedy {
    let headers = || components.iter().filter_map(|it| Some((it.spec.header.as_deref()?, it.path.as_ref()?)));
    if chosen_is_in_default {
        let paths = headers().map(|(header, _)| folder.join(header)).collect();
        return Remedy::from(Step::Delete { paths, needs_root: true }).with_note("and the headers that came with them");
    }
    let ours = headers().filter_map(|(header, path)| path.ancestors().nth(header.split('/').count()));
    let ours: BTreeSet<&str> = ours.map(Utf8Path::as_str).collect();
    // Another finding's remedy may have changed the variable by the time that this one is pasted.
    let list = quoted(&Vec::from_iter(ours).join(":"));
    Remedy::manual(format!("export CPATH={list}\"${{CPATH:+:$CPATH}}\"")).with_note("or remove the other copy")
}

/// The evidence, if `folder` has a copy of the component's main header that differs from the chosen one.
fn stray(component: &Component, folder: &Utf8Path) -> Option<String> {
    let (path, chosen) = (folder.join(component.spec.header.as_ref()?), component.path.as_ref()?);
    if !path.is_file() || same_file(&path, chosen) {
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

/// The folders in gcc's order: flags, `CPATH`, the languages' own variables, then the defaults.
fn search_order(doctor: &DoctorContext, toolkit: &Toolkit) -> Vec<Searched> {
    let host = doctor.host;
    let mut order = Vec::from_iter(flags::includes(host).into_iter().map(|flag| Searched {
        folder: host.absolute(&flag.value),
        because: format!("is in {}", flag.variable),
        always_wins: flag.variable != APPENDED_FLAGS || flag.word.starts_with("-I"),
        fix: Some(without_flag(&flag)),
    }));
    for name in ["CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"] {
        order.extend(host.folders(name).into_iter().map(|folder| Searched {
            fix: Some(without_folder(host, name, &folder)),
            folder,
            because: format!("is on {name}"),
            always_wins: name == "CPATH",
        }));
    }
    let multiarch = format!("/usr/include/{}", toolkit.platform.multiarch());
    let defaults = ["/usr/local/include", &multiarch, "/usr/include"].map(|folder| Searched {
        folder: host.system_path(folder),
        because: "is a default include folder".into(),
        always_wins: false,
        fix: None,
    });
    if doctor.native_toolkit().is_some() && !toolkit.platform.is_windows() {
        order.extend(defaults);
    }
    order
}
