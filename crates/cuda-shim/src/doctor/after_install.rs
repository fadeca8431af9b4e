//! What `install` has to say. It needs neither the driver nor a look at the shell's every variable.

use camino::Utf8Path;
use cuda_shim_detect::locate::is_generated;
use cuda_shim_detect::machine::same_file;
use cuda_shim_detect::{Host, Nvcc, Prefix, Toolkit};
use cuda_shim_render::activation::Operation;
use cuda_shim_render::path_rules;

use super::checks::{host_compiler, packages, system_cuda, wheels};
use super::{Finding, FindingCode, Severity};
use crate::remedy::{Installer, Remedy, activation_command};
use crate::resolve::context::CommandContext;
use crate::resolve::resolution::Resolution;

/// The findings about a toolkit that has just been chosen.
pub fn of_resolution(resolution: &Resolution, installer: &Installer) -> Vec<Finding> {
    let mut findings: Vec<Finding> =
        resolution.problems.iter().map(|problem| Finding::of(problem, installer)).collect();
    findings.extend(host_compiler::of_verdict(&resolution.verdicts.nvcc, resolution, installer));
    findings
}

pub fn findings(
    context: &CommandContext,
    prefix: &Prefix,
    resolution: &Resolution,
    operations: &[Operation],
) -> Vec<Finding> {
    let (host, toolkit) = (&context.host, &resolution.toolkit);
    // The choices are on record now, so a printed command need not repeat them.
    let installer = Installer {
        host,
        prefix: Some(prefix),
        request: &resolution.record.request,
        driver: None,
        flags: Vec::new(),
        avoids_conda_forge: false,
    };
    let mut findings = wheels::overwritten(&installer, Some(toolkit));
    if !cfg!(windows) {
        findings.extend(packages::without_remedies(resolution.package_needs(context), &installer));
    }
    findings.extend(of_resolution(resolution, &installer));
    findings.extend(system_cuda::beside(host, prefix, toolkit, Remedy::manual(activation_command(host, prefix))));
    findings.extend(other_nvccs(host, prefix, toolkit));
    findings.extend(path_rules::warning(&prefix.path).map(|text| warning(FindingCode::UnusablePrefix, text)));
    findings.extend(overridden_variables(host, operations));
    findings.extend(change_of_toolkit(context, resolution));
    findings
}

fn warning(code: FindingCode, message: impl Into<String>) -> Finding {
    Finding::new(code, Severity::Warning, message)
}

/// The compilers that activation cannot keep out of a build.
fn other_nvccs(host: &Host, prefix: &Prefix, toolkit: &Toolkit) -> Vec<Finding> {
    let release = toolkit.version.release();
    let other_in = |folder: &Utf8Path| {
        Some(Nvcc::at(&folder.join("bin/nvcc"))?.version?.release()).filter(|other| *other != release)
    };
    let mut findings = Vec::new();
    if let Some(other) = other_in(&prefix.path) {
        let text = format!(
            "{}/bin/nvcc is CUDA {other}, and without activation CMake finds it before CUDA {release}",
            prefix.path
        );
        findings.push(
            warning(FindingCode::OtherCudaOnPath, text)
                .advice("activate before you build, or remove it and install again"),
        );
    }
    if let Some(conda) = host.variable("CONDA_PREFIX").map(Utf8Path::new)
        && !same_file(conda, &prefix.path)
        && conda.join("nvvm").is_dir()
        && let Some(other) = other_in(conda)
    {
        let text = format!(
            "the active conda environment, {conda}, has nvcc {other}, and its CFLAGS would mix those headers with CUDA {release}"
        );
        findings.push(warning(FindingCode::StrayHeader, text).advice("conda deactivate"));
    }
    findings
}

fn overridden_variables(host: &Host, operations: &[Operation]) -> Vec<Finding> {
    let finding = |operation: &Operation| {
        let Operation::Set { name, value } = operation else { return None };
        let old = host.variable(name).filter(|old| old != value && !is_generated(old.as_ref()))?;
        Some(Finding::new(
            FindingCode::OtherCudaInVariable,
            Severity::Note,
            format!("activation will override {name}, which is now {old}"),
        ))
    };
    operations.iter().filter_map(finding).collect()
}

fn change_of_toolkit(context: &CommandContext, resolution: &Resolution) -> Option<Finding> {
    let (earlier, now) = (&context.recorded.as_ref()?.result, &resolution.record.result);
    if earlier.version.is_none() || (earlier.version == now.version && earlier.path == now.path) {
        return None;
    }
    let message = "the toolkit has changed, and CMake and Meson remember the old one";
    Some(warning(FindingCode::StaleCmakeCache, message).advice("delete your build folders"))
}
