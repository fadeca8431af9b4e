//! What is wrong with the libraries that a program would load, and with its kernels.

mod kernels;

use std::collections::BTreeSet;

use crate::remedy::Remedy;
use cuda_shim_detect::catalog::CudaLibrary;
use cuda_shim_detect::formats::elf::Elf;
use cuda_shim_detect::machine::{Needed, real_path};

use cuda_shim_render::text::quoted;

use super::missing::NotFound;
use super::program::{CudaNeed, Program, SearchStep};
use super::{PathContext, loading};
use crate::doctor::checks::libraries::is_same_library;
use crate::doctor::context::chosen;
use crate::doctor::log::{Wanted, WantedKind};
use crate::doctor::remedies::without_folder;
use crate::doctor::{Finding, FindingCode, Severity};

/// The most undefined symbols that one finding lists.
const SHOWN: usize = 5;
const REBUILD: &str = "build it again in an activated shell, in a new build folder";

pub(super) fn check(context: &PathContext, program: &Program, needs: &[CudaNeed]) -> Vec<Finding> {
    let command = if program.is_library { "YOUR_PROGRAM" } else { context.name };
    let missing: Vec<NotFound> = needs.iter().filter(|need| need.path.is_none()).map(report).collect();
    let mut findings = loading::findings(context, &missing, command);
    if program.is_library {
        for finding in &mut findings {
            finding.evidence.push("the program that loads this library may supply it".into());
        }
    }
    findings.extend(needs.iter().filter(|need| need.is_stub).map(|need| stub(context, need)));
    findings.extend(damaged(program));
    findings.extend(kernels::check(context, program, needs, command));
    findings.extend(missing_dependencies(context, program, needs));
    match two_majors(needs) {
        Some(finding) => findings.push(finding),
        None => findings.extend(other_copies(context, program, needs, command)),
    }
    findings
}

fn report(need: &CudaNeed) -> NotFound {
    let wanted = Wanted { kind: WantedKind::Soname, name: need.soname.clone(), owner: need.owner.clone() };
    NotFound { wanted, evidence: format!("{} needs {}", need.needed_by, need.soname) }
}

fn described(need: &CudaNeed) -> String {
    let [_, place] = need.row();
    format!("{} needs {}: {place}", need.needed_by, need.soname)
}

/// Takes the folder that a library comes from out of the shell, if the shell is what leads there.
fn out_of_shell(context: &PathContext, need: &CudaNeed) -> Option<Remedy> {
    match need.found_by? {
        SearchStep::LibraryPath => {
            Some(without_folder(context.doctor.host, "LD_LIBRARY_PATH", need.path.as_ref()?.parent()?))
        }
        SearchStep::Preload => Some(Remedy::unset(&["LD_PRELOAD"])),
        _ => None,
    }
}

fn stub(context: &PathContext, need: &CudaNeed) -> Finding {
    let message = format!("{} resolves to a stub, which is for linking and fails every call", need.soname);
    let finding = Finding::new(FindingCode::StubLoaded, Severity::Error, message).evidence([described(need)]);
    let folder = need.path.as_ref().and_then(|path| path.parent()).map(|folder| quoted(folder.as_str()));
    let folder = folder.unwrap_or_default();
    match (out_of_shell(context, need), need.found_by) {
        (Some(remedy), _) => finding.remedy(remedy),
        (None, Some(SearchStep::System)) => context.explained(finding, &[FindingCode::StubOnLoaderPath], || {
            Remedy::manual(format!("take {folder} out of /etc/ld.so.conf.d, then: sudo ldconfig"))
        }),
        (None, _) => finding.advice(format!("link it again without {folder} on its run path; -L is enough for a stub")),
    }
}

fn damaged(program: &Program) -> Option<Finding> {
    let paths: Vec<_> =
        program.loaded.files.iter().filter(|file| file.dynamic.is_none()).map(|file| &file.path).collect();
    if paths.is_empty() {
        return None;
    }
    let message = "the loader stops at a file that is truncated or is not a library";
    let finding = Finding::new(FindingCode::Unreadable, Severity::Error, message).evidence(paths);
    Some(finding.advice("reinstall the package that owns the file"))
}

/// The libraries of other software that the loader is known not to find.
fn missing_non_cuda<'p>(context: &PathContext, program: &'p Program, needs: &[CudaNeed]) -> Vec<&'p Needed> {
    if !context.doctor.can_predict_loader() {
        return Vec::new();
    }
    let is_cudas = |soname: &str| needs.iter().any(|need| need.soname == soname);
    program.loaded.needs.iter().filter(|it| it.file.is_none() && !is_cudas(&it.name)).collect()
}

/// A missing library of other software also hides which of CUDA's it needs.
fn missing_dependencies(context: &PathContext, program: &Program, needs: &[CudaNeed]) -> Option<Finding> {
    let missing = missing_non_cuda(context, program, needs);
    if missing.is_empty() {
        return None;
    }
    let message = "the loader does not find libraries of other software, so their own needs were not examined";
    let finding = Finding::new(FindingCode::MissingDependency, Severity::error_if(!program.is_library), message)
        .evidence(missing.iter().map(|need| {
            format!("{} needs {}", program.loaded.files[need.needer].path, need.name.replace(char::is_control, "?"))
        }));
    Some(finding.advice("install them, or put their folder on LD_LIBRARY_PATH"))
}

fn two_majors(needs: &[CudaNeed]) -> Option<Finding> {
    let mut with_majors = Vec::new();
    for need in needs {
        let majors = CudaLibrary::named(&need.soname).map(|library| library.majors()).unwrap_or_default();
        if !majors.is_empty() {
            with_majors.push((need, majors));
        }
    }
    let (_, of_first) = with_majors.first()?;
    if of_first.iter().any(|major| with_majors.iter().all(|(_, majors)| majors.contains(major))) {
        return None;
    }
    let finding = Finding::new(FindingCode::MixedRelease, Severity::Error, "it needs libraries of two CUDA majors");
    Some(finding.evidence(with_majors.iter().map(|(need, _)| described(need))).advice(REBUILD))
}

/// Libraries that are found, and that lack a symbol or are not the chosen ones.
fn other_copies(context: &PathContext, program: &Program, needs: &[CudaNeed], command: &str) -> Option<Finding> {
    let toolkit = context.doctor.toolkit();
    let mut others = Vec::new();
    for need in needs.iter().filter(|need| !need.is_stub) {
        let ours = toolkit.and_then(|toolkit| toolkit.library(&need.name)).filter(|it| !it.is_static());
        if let Some((path, ours)) = need.path.as_ref().zip(ours).filter(|(path, it)| !is_same_library(path, &it.path)) {
            let real = real_path(path).unwrap_or(path.clone());
            let is_replaceable = ours.shared().is_some_and(|shared| shared.soname == need.soname);
            others.push((need, is_replaceable, format!("{} is {real}, and not {}", described(need), ours.path)));
        }
    }
    let undefined = undefined_symbols(context, program, needs);
    let (severity, message) = match (undefined.is_empty(), others.is_empty()) {
        (true, true) => return None,
        (true, false) => (Severity::Warning, "it loads other CUDA libraries than the chosen ones"),
        (false, _) => {
            (Severity::Error, "a CUDA library that it loads lacks a symbol, so that library is of another release")
        }
    };
    let finding = Finding::new(FindingCode::LibraryOfOtherRelease, severity, message)
        .evidence(undefined)
        .evidence(others.iter().map(|(.., line)| line))
        .evidence(toolkit.map(chosen));
    // `run` puts the chosen libraries on LD_LIBRARY_PATH, which comes after an RPATH.
    Some(match others.first() {
        Some((need, true, _)) if need.found_by == Some(SearchStep::Preload) => {
            finding.remedy(out_of_shell(context, need)?)
        }
        Some((need, true, _)) if !matches!(need.found_by, Some(SearchStep::Rpath | SearchStep::Path)) => {
            finding.remedy(loading::run(context.doctor, command))
        }
        _ => context.explained(finding, &[FindingCode::MixedRelease], || Remedy::manual(REBUILD)),
    })
}

/// A line for each symbol that is named like those of a loaded CUDA library, and that no loaded file defines.
fn undefined_symbols(context: &PathContext, program: &Program, needs: &[CudaNeed]) -> Vec<String> {
    let open = || program.loaded.files.iter().filter_map(|file| Some((&file.path, Elf::open(&file.path).ok()?)));
    let is_loaded = |component: &str| {
        let mut own = needs.iter().filter(|need| need.owner.component.name == component).peekable();
        own.peek().is_some() && own.all(|need| need.path.is_some() && !need.is_stub)
    };
    let mut wanted = Vec::new();
    for (path, elf) in open() {
        let mut imports = elf.imports("").unwrap_or_default();
        imports.retain(|name| context.lookup.symbol(name).is_some_and(|owner| is_loaded(&owner.component.name)));
        wanted.extend(imports.into_iter().map(|name| (path, name)));
    }
    // A library that is missing may be the one that defines a symbol.
    if wanted.is_empty() || !missing_non_cuda(context, program, needs).is_empty() {
        return Vec::new();
    }
    for (_, elf) in open() {
        // A symbol table that is too large to read may define any of them.
        let Some(exports) = elf.exports("").map(BTreeSet::from_iter) else { return Vec::new() };
        wanted.retain(|(_, name)| !exports.contains(name));
    }
    wanted.iter().take(SHOWN).map(|(path, name)| format!("{path} needs {}", name.escape_debug())).collect()
}
