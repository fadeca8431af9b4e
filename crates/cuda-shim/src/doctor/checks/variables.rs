//! `PATH` and inherited variables that lead a build to another CUDA than the chosen one.

use crate::remedy::Remedy;
use camino::Utf8Path;
use cuda_shim_detect::Defect;
use cuda_shim_detect::locate::{is_generated, of_generated_root};
use cuda_shim_detect::{Nvcc, Toolkit, Version};
use cuda_shim_render::activation::MISSING_NVCC_DIR;
use cuda_shim_render::generate::ROOT_VARIABLES;

use crate::doctor::context::chosen;
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let Some(toolkit) = doctor.toolkit() else { return Vec::new() };
    let mut findings = Vec::from_iter(nvcc_on_path(doctor, toolkit));
    findings.extend(other_installs(doctor, toolkit));
    findings.extend(absent_compiler(doctor));
    findings
}

/// The release of the nvcc, or of the toolkit, at `path`. A root that cuda-shim made counts as what it links to.
pub(super) fn release_at(path: &Utf8Path, toolkit: &Toolkit) -> Option<Version> {
    let of_nvcc = |path: &Utf8Path| Nvcc::at(path).or_else(|| of_generated_root(path))?.version;
    let version = if path.is_dir() {
        let of_headers = || toolkit.component("driver")?.spec.version_in(&path.join("include"));
        of_nvcc(&path.join("bin").join(toolkit.platform.program("nvcc"))).or_else(of_headers)
    } else {
        of_nvcc(path)
    };
    version.map(|version| version.release())
}

fn nvcc_on_path(doctor: &DoctorContext, toolkit: &Toolkit) -> Option<Finding> {
    // Detection reports another release's nvcc beside a toolkit that has none.
    if toolkit.foreign_nvcc.is_some() {
        return None;
    }
    let first = doctor.host.programs("nvcc").next()?;
    let release = release_at(&first, toolkit).filter(|release| *release != toolkit.version.release())?;
    let severity = Severity::error_if(toolkit.nvcc.is_some() && doctor.builds_here());
    let fix = match toolkit.nvcc {
        Some(_) => doctor.activate(),
        None => doctor.provide("nvcc", Defect::Missing),
    };
    let message = "the first nvcc on PATH is of another release, so a build that calls it mixes the two";
    let evidence = [format!("{first} is CUDA {release}"), chosen(toolkit)];
    Some(Finding::new(FindingCode::OtherCudaOnPath, severity, message).evidence(evidence).remedy(fix))
}

fn toolkit_variables() -> impl Iterator<Item = &'static str> {
    ROOT_VARIABLES.into_iter().chain(["CUDACXX"])
}

fn other_installs(doctor: &DoctorContext, toolkit: &Toolkit) -> Option<Finding> {
    let value = |name: &str| doctor.host.variable(name).map(|value| doctor.host.absolute(value));
    let mut others: Vec<(&str, String)> = Vec::new();
    for (name, path) in toolkit_variables().filter_map(|name| Some((name, value(name)?))) {
        let release = release_at(&path, toolkit).filter(|release| *release != toolkit.version.release());
        others.extend(release.map(|release| (name, format!("{name}={path} is CUDA {release}"))));
    }
    for component in &toolkit.components {
        for name in component.spec.addon.iter().flat_map(|addon| &addon.variables) {
            let other = |path: camino::Utf8PathBuf| {
                let (theirs, ours) = (component.spec.version_in(&path.join("include"))?, component.version.as_ref()?);
                (theirs != *ours).then(|| format!("{name}={path} is {} {theirs}, not {ours}", component.title()))
            };
            others.extend(value(name).and_then(other).map(|line| (name.as_str(), line)));
        }
    }
    if others.is_empty() {
        return None;
    }
    let (names, lines): (Vec<_>, Vec<_>) = others.into_iter().unzip();
    let message = format!("builds that read {} get another install than the chosen one", names.join(" or "));
    let finding = Finding::new(FindingCode::OtherCudaInVariable, Severity::error_if(doctor.builds_here()), message);
    Some(finding.evidence(lines).evidence([chosen(toolkit)]).remedy(Remedy::unset(&names)))
}

/// Detection passes over a `CUDACXX` that names no install, since it may be a bare name or clang.
fn absent_compiler(doctor: &DoctorContext) -> Option<Finding> {
    let path = Utf8Path::new(doctor.host.variable("CUDACXX")?);
    // A value with a space or `;` may be a path followed by flags.
    let is_absent = path.is_absolute() && !path.as_str().contains([' ', ';']) && !path.exists();
    // Activation itself names an absent nvcc, to keep CMake from taking another release's.
    let is_ours = is_generated(path) || path.starts_with(MISSING_NVCC_DIR);
    if !is_absent || is_ours {
        return None;
    }
    let finding =
        Finding::new(FindingCode::StrayVariable, Severity::Warning, "CUDACXX names a path that does not exist");
    Some(finding.evidence([format!("CUDACXX={path}")]).remedy(Remedy::unset(&["CUDACXX"])))
}
