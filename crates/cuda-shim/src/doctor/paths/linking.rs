//! CUDA's symbols that the linker or the loader did not find.

use crate::remedy::Remedy;
use cuda_shim_detect::formats::elf::Elf;
use cuda_shim_detect::{Library, Toolkit};

use super::missing::NotFound;
use super::{PathContext, distinct, loading};
use crate::doctor::log::WantedKind;
use crate::doctor::{Finding, FindingCode, Severity};

/// nvcc's device link defines these, for code that was compiled with `-dc` or `-rdc`.
const DEVICE_LINK_SYMBOLS: &str = "__cudaRegisterLinkedBinary";

/// The findings for `symbols`. Those whose library is not installed are moved to `missing`.
pub(super) fn findings(context: &PathContext, symbols: Vec<NotFound>, missing: &mut Vec<NotFound>) -> Vec<Finding> {
    let (mut not_linked, mut not_loaded, mut findings) = (Vec::new(), Vec::new(), Vec::new());
    for report in symbols {
        let (symbol, component) = (&report.wanted.name, &report.wanted.owner.component);
        let toolkit = context.doctor.toolkit();
        let library = toolkit.and_then(|toolkit| defining_library(toolkit, &report));
        // The driver's libraries are stubs until the program runs.
        let is_drivers = toolkit.is_some() && component.stub.is_some();
        if symbol.starts_with(DEVICE_LINK_SYMBOLS) {
            findings.push(no_device_link(&report));
        } else if report.wanted.kind == WantedKind::LoadedSymbol {
            not_loaded.push(report);
        } else if let Some(library) = library {
            not_linked.push((library.name.clone(), report));
        } else if is_drivers {
            not_linked.push((component.libraries[0].files[0].clone(), report));
        } else if let Some(installed) = toolkit.and_then(|toolkit| toolkit.component(&component.name)) {
            let message = format!(
                "the installed {} has no {symbol}: the object was compiled with another release's headers, or the \
                 symbol is the project's own",
                component.title
            );
            let finding = Finding::new(FindingCode::NotInRelease, Severity::Error, message)
                .evidence([report.evidence.clone(), format!("installed: {}", installed.source.path)]);
            findings.push(finding.remedy(context.doctor.activate().with_note("then build in a new build folder")));
        } else {
            missing.push(report);
        }
    }
    findings.extend(not_on_link_line(&not_linked));
    findings.extend(undefined_at_run_time(context, &not_loaded));
    findings
}

/// The installed library of the symbol's component that defines it. Only an ELF shared library is read for that.
fn defining_library<'t>(toolkit: &'t Toolkit, report: &NotFound) -> Option<&'t Library> {
    let (symbol, owner) = (&report.wanted.name, &report.wanted.owner);
    let defines = |library: &&Library| {
        let exports = Elf::open(&library.path).ok().and_then(|elf| elf.exports(symbol));
        exports.is_none_or(|exports| exports.contains(symbol))
    };
    let names = owner.library.iter().chain(&owner.component.libraries).flat_map(|library| &library.files);
    let installed: Vec<&Library> = names.filter_map(|name| toolkit.library(name)).collect();
    let has_shared = installed.iter().any(|library| !library.is_static());
    installed.into_iter().filter(|library| !has_shared || !library.is_static()).find(defines)
}

fn not_on_link_line(reports: &[(String, NotFound)]) -> Option<Finding> {
    if reports.is_empty() {
        return None;
    }
    let libraries = distinct(reports.iter().map(|(library, _)| library.as_str()));
    let flags = format!("-l{}", libraries.join(" -l"));
    let message = format!("the link line lacks {flags}, or has that before the objects or from another release");
    let advice = format!(
        "add `-L\"$CUDA_HOME/lib64\" {flags}` after the objects, in an activated shell; in CMake, link to the target"
    );
    let finding = Finding::new(FindingCode::LibraryNotLinked, Severity::Error, message);
    Some(finding.evidence(reports.iter().map(|(_, report)| &report.evidence)).advice(advice))
}

fn no_device_link(report: &NotFound) -> Finding {
    let message = "objects with relocatable device code were linked without nvcc's device link";
    Finding::new(FindingCode::LibraryNotLinked, Severity::Error, message).evidence([&report.evidence]).advice(
        "link with nvcc, or add the object that `nvcc -dlink` makes; in CMake, set CUDA_RESOLVE_DEVICE_SYMBOLS on the target",
    )
}

fn undefined_at_run_time(context: &PathContext, reports: &[NotFound]) -> Option<Finding> {
    if reports.is_empty() {
        return None;
    }
    let titles = distinct(reports.iter().map(|report| report.wanted.owner.component.title.as_str())).join(", ");
    let message =
        format!("the {titles} that is loaded lacks a symbol, so it is of another release than the code that calls it");
    let finding = Finding::new(FindingCode::LibraryOfOtherRelease, Severity::Error, message)
        .evidence(reports.iter().map(|report| &report.evidence));
    if reports.iter().all(|report| report.wanted.owner.component.stub.is_some()) {
        return Some(
            context.explained(finding, &[FindingCode::StubOnLoaderPath], || Remedy::manual("upgrade the driver")),
        );
    }
    Some(loading::with_cause_of_other_copy(context, finding, "YOUR_PROGRAM"))
}
