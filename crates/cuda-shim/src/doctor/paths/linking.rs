//! CUDA's symbols that the linker or the loader did not find.

use crate::remedy::Remedy;
use cuda_shim_detect::formats::elf::Elf;
use cuda_shim_detect::{Library, Toolkit, Version};

use super::missing::{self, NotFound};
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
        } else if let Some(toolkit) = toolkit.filter(|toolkit| toolkit.component(&component.name).is_some()) {
            findings.extend(not_in_release(context, toolkit, &report));
        } else {
            missing.push(report);
        }
    }
    findings.extend(not_on_link_line(context, &not_linked));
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

/// `None` if the installed library has no function that even starts like the symbol, which is then the project's own.
fn not_in_release(context: &PathContext, toolkit: &Toolkit, report: &NotFound) -> Option<Finding> {
    let (symbol, owner) = (&report.wanted.name, &report.wanted.owner);
    let library = toolkit.library(owner.library.as_ref()?.files.first()?)?;
    let second_word = symbol.match_indices(char::is_uppercase).nth(1).map_or(symbol.len(), |(at, _)| at);
    let relatives = Elf::open(&library.path).ok()?.exports(&symbol[..second_word])?;
    // The runtime's names have been checked already, and a release may drop a whole family of them.
    if relatives.is_empty() && owner.component.name != "cudart" {
        return None;
    }
    let title = &owner.component.title;
    let message =
        format!("the installed {title} has no {symbol}: the object was compiled with another release's headers");
    let finding = Finding::new(FindingCode::NotInRelease, Severity::Error, message)
        .evidence([report.evidence.clone(), format!("installed: {}", library.path)]);
    let finding = context.explained(finding, &[FindingCode::MixedRelease, FindingCode::StrayHeader], || {
        context.doctor.activate_then("compile every object again, in a new build folder")
    });
    // A project can name a function `cudaGetHelper`, and would hardly add NVIDIA's marks.
    let is_nvidias = symbol.starts_with("__") || symbol.contains("_v") || finding.cause.is_some();
    Some(Finding { likely: !is_nvidias, ..finding })
}

fn not_on_link_line(context: &PathContext, reports: &[(String, NotFound)]) -> Option<Finding> {
    if reports.is_empty() {
        return None;
    }
    let libraries = distinct(reports.iter().map(|(library, _)| library.as_str()));
    let flags = format!("-l{}", libraries.join(" -l"));
    let message = format!("the link line lacks {flags}, or has that before the objects or from another release");
    let shell = if context.doctor.has_variables() { "" } else { ", in an activated shell" };
    let advice = format!("add `{flags}` after the objects{shell}; in CMake, link to the target");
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
    if let Some(fallback) = compiled_too_new(context, reports) {
        return Some(
            context.explained(finding, &[FindingCode::ShadowedLibrary, FindingCode::MixedRelease], || fallback),
        );
    }
    Some(loading::with_cause_of_other_copy(context, finding, "YOUR_PROGRAM"))
}

/// The remedy where the code is newer than the only library that it can get, so that no search path helps.
fn compiled_too_new(context: &PathContext, reports: &[NotFound]) -> Option<Remedy> {
    const REBUILD: &str = "compile the code that calls it again, without a cached wheel or build folder";
    let (doctor, toolkit) = (context.doctor, context.doctor.toolkit()?);
    // PyTorch loads its own runtime first, whichever toolkit built the extension.
    let is_runtime = reports.iter().any(|report| report.wanted.owner.component.name == "cudart");
    let of_torch = toolkit.torch.as_ref().map(Version::release).filter(|torch| *torch < toolkit.version.release());
    if let Some(of_torch) = of_torch.filter(|_| is_runtime) {
        return Some(doctor.switch_release(|release| *release == of_torch)?.with_note(format!("then {REBUILD}")));
    }
    let lacking = &reports.iter().find(|report| defining_library(toolkit, report).is_none())?.wanted.owner.component;
    if lacking.name != "cudart" {
        let advice = format!(
            "install the later {} that the program is built for; for a wheel, `pip check` names it",
            lacking.title
        );
        return Some(Remedy::manual(advice));
    }
    Some(match toolkit.nvcc {
        Some(_) => doctor.activate_then(REBUILD),
        None => missing::install(doctor, &[&context.lookup.required("nvcc")?]).with_note(format!("then {REBUILD}")),
    })
}
