//! What a build did not find: it is not installed, or it is and the build did not see it.

use crate::remedy::{Installer, Remedy};
use crate::resolve::request::as_flags;
use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::Toolkit;
use cuda_shim_detect::catalog::Owner;
use cuda_shim_detect::{Need, Shortfall};
use cuda_shim_render::Choices;

use super::{PathContext, distinct, with_verb};
use crate::doctor::context::chosen;
use crate::doctor::log::{Wanted, WantedKind};
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};

/// The findings that keep a build in an activated shell from what is installed.
const STALE: [FindingCode; 4] =
    [FindingCode::StaleCmakeCache, FindingCode::StaleMesonBuild, FindingCode::StaleFiles, FindingCode::NotActivated];

/// Something that was not found, and the line that says so.
pub(super) struct NotFound {
    pub wanted: Wanted,
    pub evidence: String,
}

enum Presence {
    At(Utf8PathBuf),
    /// A package would bring it.
    NotInstalled,
    /// Its component is installed in full, and does not have it.
    NotInComponent,
}

pub(super) fn findings(context: &PathContext, reports: &[NotFound]) -> Vec<Finding> {
    let Some(toolkit) = context.doctor.toolkit() else {
        return Vec::from_iter(not_installed(context, &Vec::from_iter(reports)));
    };
    let (mut absent, mut unseen, mut findings) = (Vec::new(), Vec::new(), Vec::new());
    for report in reports {
        match presence(&report.wanted, toolkit) {
            Presence::At(path) => unseen.push((report, path)),
            Presence::NotInstalled => absent.push(report),
            Presence::NotInComponent => findings.push(not_in_component(report, toolkit)),
        }
    }
    findings.splice(..0, not_installed(context, &absent).into_iter().chain(not_seen(context, &unseen)));
    findings
}

fn presence(wanted: &Wanted, toolkit: &Toolkit) -> Presence {
    let spec = &wanted.owner.component;
    let component = toolkit.component(&spec.name);
    let of_component = || component.map(|it| it.path.clone().unwrap_or(it.source.path.clone()));
    let library = |name: &str| toolkit.library(name).map(|library| library.path.clone());
    let path = match (wanted.kind, &wanted.owner.library) {
        // The root supplies NVTX 3's header under the name of NVTX 2's.
        (WantedKind::Header, _)
            if spec.header.as_ref().is_some_and(|it| it.ends_with(&format!("/{}", wanted.name))) =>
        {
            of_component()
        }
        (WantedKind::Header, _) => toolkit.header(&wanted.name),
        (WantedKind::Tool, _) if wanted.name != spec.name => {
            toolkit.tool(&format!("bin/{}", toolkit.platform.program(&wanted.name)))
        }
        // The root lets the driver's libraries link, even without their headers.
        (WantedKind::Library, Some(_)) if spec.stub.is_some() => Some(toolkit.source.path.clone()),
        // The root supplies the driver's stubs, and an empty library for a component that has become header-only.
        (_, Some(_)) if spec.stub.is_some() || spec.header_only => of_component(),
        (_, Some(listed)) => listed.files.iter().find_map(|file| library(file)),
        (WantedKind::Library, None) => library(&wanted.name),
        (_, None) => of_component(),
    };
    match path {
        Some(path) => Presence::At(path),
        None if component.is_none() || wanted.owner.is_packaged_apart(&toolkit.version.release()) => {
            Presence::NotInstalled
        }
        None => Presence::NotInComponent,
    }
}

pub(super) fn not_installed(context: &PathContext, reports: &[&NotFound]) -> Option<Finding> {
    if reports.is_empty() {
        return None;
    }
    let owners: Vec<&Owner> = reports.iter().map(|report| &report.wanted.owner).collect();
    let titles = distinct(owners.iter().map(|owner| owner.title()));
    let message = match context.doctor.toolkit() {
        Some(_) => format!("{} not installed", with_verb(&titles)),
        None => format!("there is no usable CUDA toolkit to supply {}", titles.join(", ")),
    };
    let finding = Finding::new(FindingCode::ComponentNotInstalled, Severity::Error, message);
    let finding = finding.evidence(reports.iter().map(|report| &report.evidence));
    Some(finding.evidence(context.doctor.toolkit().map(chosen)).remedy(install(context.doctor, &owners)))
}

/// Installs components as `cuda-shim fix --require` does, and then brings this shell up to date.
pub(super) fn install(doctor: &DoctorContext, owners: &[&Owner]) -> Remedy {
    let required =
        Choices { require: owners.iter().map(|it| it.required_as().to_owned()).collect(), ..Choices::default() };
    let flags = doctor.effective.flags.with(&required);
    let installer = Installer { flags: as_flags(&flags), ..doctor.installer() };
    let mut remedy = match doctor.toolkit() {
        Some(toolkit) => {
            let needs = owners.iter().map(|it| Need::named(&it.component, it.required_as())).collect();
            installer.provide(&Shortfall::new(needs, &toolkit.version, &toolkit.source, &toolkit.components))
        }
        // Detection knows which release the prefix and the request call for.
        None => {
            let problem =
                doctor.command.effective_request(&flags).ok().and_then(|it| doctor.command.detect(&it).toolkit.err());
            problem.map_or_else(|| installer.fix_command().into(), |problem| installer.remedy(&problem))
        }
    };
    // A library appears under the same root. Only nvcc and the add-ons bring variables of their own.
    let brings_variables = owners.iter().any(|it| it.component.addon.is_some())
        || doctor.toolkit().is_none_or(|toolkit| toolkit.nvcc.is_none());
    if remedy.is_automatic() && (brings_variables || !doctor.has_variables()) {
        remedy.extend(doctor.activate());
    }
    remedy
}

fn not_seen(context: &PathContext, reports: &[(&NotFound, Utf8PathBuf)]) -> Option<Finding> {
    if reports.is_empty() {
        return None;
    }
    let titles = distinct(reports.iter().map(|(report, _)| report.wanted.title()));
    let message = format!("{} installed, and the build did not look there", with_verb(&titles));
    let mut finding = Finding::new(FindingCode::ComponentNotSeen, Severity::Error, message);
    for (report, path) in reports {
        finding = finding.evidence([report.evidence.clone(), format!("installed: {path}")]);
    }
    if context.doctor.has_variables() {
        let hints = distinct(reports.iter().map(|(report, path)| hint(&report.wanted, path))).join("; ");
        return Some(context.explained(finding, &STALE, || Remedy::manual(hints)));
    }
    let remembers = |kind| !matches!(kind, WantedKind::Header | WantedKind::Library | WantedKind::Tool);
    let has_cache = reports.iter().any(|(report, _)| remembers(report.wanted.kind));
    Some(finding.remedy(context.doctor.activate_then(if has_cache { "use a new build folder" } else { "build again" })))
}

/// Why a build may still miss something in an activated shell.
fn hint(wanted: &Wanted, path: &Utf8Path) -> &'static str {
    match wanted.kind {
        // CUDA 13 keeps Thrust, CUB and libcu++ one level down.
        WantedKind::Header if path.ends_with(format!("cccl/{}", wanted.name)) => {
            r#"a build that drops this shell's variables needs `-I"$CUDA_HOME/include" -I"$CUDA_HOME/include/cccl"`"#
        }
        WantedKind::Header => r#"a build that drops this shell's variables needs `-I"$CUDA_HOME/include"`"#,
        WantedKind::Library => r#"a build that drops this shell's variables needs `-L"$CUDA_HOME/lib64"`"#,
        WantedKind::CmakeTarget => "use a new build folder, and see that the project calls find_package for the target",
        WantedKind::Tool => {
            "replace any fixed path such as /usr/local/cuda with $CUDA_HOME, and build without sudo, which drops it"
        }
        _ if wanted.owner.component.addon.is_some() => {
            "in a new build folder, give the project's own option $CUDA_HOME, whose include and lib64 have it; \
             if the project seeks a static archive, which only NVIDIA's own packages have, switch it to the shared library"
        }
        _ => "in a new build folder, give the project's own option for CUDA's folder $CUDA_HOME",
    }
}

fn not_in_component(report: &NotFound, toolkit: &Toolkit) -> Finding {
    let Wanted { name, owner, .. } = &report.wanted;
    let message = format!("{} is installed and has no {name}, which is of another release", owner.component.title);
    Finding::new(FindingCode::NotInRelease, Severity::Error, message)
        .evidence([report.evidence.clone(), chosen(toolkit)])
        .advice("choose the release that the project is written for: cuda-shim fix --cuda VERSION")
}
