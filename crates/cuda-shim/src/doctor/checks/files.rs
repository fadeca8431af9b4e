//! The generated files, and whether this shell has them activated.

use camino::Utf8Path;
use cuda_shim_detect::{Prefix, PrefixKind};
use cuda_shim_render::activation::Operation;
use cuda_shim_render::apply::{Action, Installation, KeptBecause};
use cuda_shim_render::generate::PythonInputs;
use cuda_shim_render::paths::{JOURNAL, MANIFEST};

use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};
use crate::resolve::resolution::Resolution;
use crate::ui::failure::{Failure, Result};

/// The most paths that one finding lists.
const SHOWN: usize = 5;

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let Some((prefix, resolution)) = doctor.prefix.zip(doctor.resolution()) else {
        return Vec::new();
    };
    let journal = prefix.path.join(JOURNAL);
    let finding = if journal.exists() {
        Finding::new(FindingCode::StaleFiles, Severity::Warning, "an install or uninstall did not finish")
            .evidence([journal])
    } else if doctor.command.recorded.is_none() {
        let message =
            "cuda-shim is not installed in the prefix, so builds find CUDA only under `cuda-shim run` or `env`";
        Finding::new(FindingCode::NotInstalled, Severity::Note, message).evidence([&prefix.path])
    } else if !doctor.effective.repeats_install {
        let config = doctor.command.config.iter().map(|config| config.path.clone());
        Finding::new(
            FindingCode::StaleFiles,
            Severity::Warning,
            "the config file or the flags ask for other choices than were installed",
        )
        .evidence(config.chain([prefix.path.join(MANIFEST)]))
    } else {
        return compare(doctor, prefix, resolution).unwrap_or_else(|failure| vec![unusable(failure)]);
    };
    vec![finding.remedy(doctor.install_again())]
}

/// The prefix, or cuda-shim's files in it, cannot even be read.
pub fn unusable(failure: Failure) -> Finding {
    let finding = Finding::new(FindingCode::UnusablePrefix, Severity::Error, failure.message);
    finding.advice(failure.fix.unwrap_or("pass --prefix a folder that you can read".into()))
}

fn compare(doctor: &DoctorContext, prefix: &Prefix, resolution: &Resolution) -> Result<Vec<Finding>> {
    let rendered = resolution.for_prefix(doctor.command, prefix)?;
    let changes = Installation::read(&prefix.path)?.changes(&rendered.plan, &resolution.record, false)?;
    let mut findings = Vec::new();

    let stale = changes.steps.iter().filter(|(_, action)| *action != Action::Stamp).map(|(path, _)| path.as_str());
    if !changes.files_are_current() {
        let finding = Finding::new(
            FindingCode::StaleFiles,
            Severity::Warning,
            "the generated files no longer match what is installed",
        );
        findings.push(finding.evidence(some_of(&prefix.path, stale.collect())).remedy(doctor.install_again()));
    }
    let edited: Vec<_> =
        changes.kept.iter().filter(|kept| kept.reason == KeptBecause::Edited).map(|kept| &*kept.path).collect();
    if !edited.is_empty() {
        let message = "generated files were edited or replaced, so they no longer follow what is installed";
        let finding = Finding::new(FindingCode::EditedFiles, Severity::Warning, message);
        findings.push(finding.evidence(some_of(&prefix.path, edited)).remedy(doctor.install_again().with(["--force"])));
    }

    let unset = rendered.operations.iter().filter_map(|operation| match operation {
        Operation::Set { name, .. } if doctor.host.variable(name).is_none() => Some(format!("{name} is not set")),
        _ => None,
    });
    let unset: Vec<_> = unset.take(SHOWN).collect();
    let finding =
        |message| Finding::new(FindingCode::NotActivated, Severity::Warning, message).remedy(doctor.activate());
    let has_hook = !resolution.record.options.no_python_hook && PythonInputs::of(prefix).is_some();
    // The Python hook serves whoever never activates, which is how uv is used.
    let needs_no_activation = has_hook && (prefix.kind == PrefixKind::Uv || !doctor.builds_here());
    if !doctor.is_activated() && !needs_no_activation {
        findings.push(
            finding("this shell has not activated the prefix's CUDA, so builds may not find it")
                .evidence([&prefix.path]),
        );
    } else if doctor.is_activated() && !unset.is_empty() {
        findings.push(finding("this shell lacks variables that activating it now would set").evidence(unset));
    }
    Ok(findings)
}

fn some_of(prefix: &Utf8Path, paths: Vec<&str>) -> Vec<String> {
    let more = (paths.len() > SHOWN).then(|| format!("and {} more", paths.len() - SHOWN));
    paths.iter().take(SHOWN).map(|path| prefix.join(path).into_string()).chain(more).collect()
}
