//! Libraries that are installed, and that only the Python hook makes a package load.

use crate::remedy::Remedy;
use camino::Utf8PathBuf;
use cuda_shim_detect::machine::same_file;
use cuda_shim_render::Choices;
use cuda_shim_render::paths::PYTHON_HOOK_PACKAGE;

use super::packages::{reason_to_skip, title};
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let Some(prefix) = doctor.prefix.filter(|_| reason_to_skip(doctor).is_none()) else { return Vec::new() };
    let is_disabled = doctor.host.variable("CUDA_SHIM_DISABLE") == Some("1");
    if !is_disabled && prefix.site_packages.iter().any(|folder| folder.join(PYTHON_HOOK_PACKAGE).is_dir()) {
        return Vec::new();
    }
    let is_missed = |path: &&Utf8PathBuf| {
        let found = path.file_name().and_then(|soname| doctor.loader.resolve(soname, &[]));
        found.is_none_or(|(found, _)| !same_file(&found, path))
    };
    let mut findings = Vec::new();
    for needs in doctor.package_needs() {
        let fallbacks: Vec<_> = needs.fallbacks.iter().filter(|fallback| fallback.is_needed(&doctor.loader)).collect();
        let preloads = if needs.package.builds_on_loader() { &[] } else { needs.preloads.as_slice() };
        let missed = fallbacks.iter().map(|fallback| &fallback.path).chain(preloads.iter().filter(is_missed));
        let missed: Vec<&str> = missed.filter_map(|path| path.file_name()).collect();
        if missed.is_empty() {
            continue;
        }
        // Some packages load their libraries in Python code, which nothing here can see.
        let message =
            format!("without the Python hook, the loader does not give {} the environment's libraries", title(needs));
        // An older copy on LD_LIBRARY_PATH stops the import for certain.
        let severity = Severity::error_if(fallbacks.iter().any(|fallback| fallback.symbol.is_some()));
        let finding = Finding::new(FindingCode::LibraryNotLoaded, severity, message).evidence([missed.join(", ")]);

        findings.push(if is_disabled {
            finding.remedy(Remedy::unset(&["CUDA_SHIM_DISABLE"]))
        } else {
            finding.remedy(install_with_hook(doctor))
        });
    }
    findings
}

fn install_with_hook(doctor: &DoctorContext) -> Remedy {
    let sources = &doctor.effective.sources;
    if let Some(config) = sources.config.as_ref().filter(|_| sources.configured.no_python_hook) {
        return Remedy::manual(format!("take no-python-hook out of {config}, then: {}", doctor.install_again()));
    }
    if !sources.typed.no_python_hook {
        return doctor.install_again().into();
    }
    doctor.command.install_command(&Choices { no_python_hook: false, ..sources.typed.clone() }).with(["--reset"]).into()
}
