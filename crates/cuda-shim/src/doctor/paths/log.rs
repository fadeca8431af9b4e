//! From what a log shows to findings.
//!
//! A known message that stopped the tool is the cause. Without one, a warning or a guess can be, unless the log goes
//! on to fail for another reason.

use super::missing::{self, NotFound};
use super::{PathContext, build_faults, caused_by, counted, linking, loading, run_faults};
use crate::doctor::log::{
    BuildFault, ErrorLine, Fault, LogContents, RunFault, Sighting, Symptom, Tone, Topic, Wanted, WantedKind,
};
use crate::doctor::{Finding, FindingCode, Severity, Stage};

/// Beside the first of each pair, the second is only its echo.
const ECHOES: [(Fault, Fault); 6] = [
    (Fault::Run(RunFault::DriverFailed), Fault::Run(RunFault::NoGpu)),
    (Fault::Run(RunFault::DriverTooOld), Fault::Run(RunFault::NoGpu)),
    (Fault::Run(RunFault::StubLoaded), Fault::Run(RunFault::NoGpu)),
    (Fault::Run(RunFault::DriverTooOldForPtx), Fault::Build(BuildFault::PtxasTooOld)),
    (Fault::Run(RunFault::GpuNotInTorch), Fault::Run(RunFault::NoKernelImage)),
    (Fault::Build(BuildFault::HostHeadersUnderCxx11), Fault::Build(BuildFault::HostHeaders)),
];

pub(super) fn findings(context: &PathContext, log: &LogContents) -> Vec<Finding> {
    let of =
        |keep: &dyn Fn(&Sighting) -> bool| explain(context, log, log.sightings.iter().filter(|it| keep(it)).collect());
    let is_warning = |it: &Sighting| !it.is_guess && is_soft(it);
    let is_last_word = |it: &Sighting| {
        it.tone == Tone::Error || log.last_error(Topic::Unrelated).is_none_or(|error| error.line <= it.line)
    };
    let may_be_cause = |it: &Sighting| is_last_word(it) && !is_optional(it);

    let mut findings = of(&|it| !it.is_guess && !is_soft(it));
    if !findings.is_empty() {
        findings.extend(of(&is_warning).into_iter().map(only_warned));
        return findings;
    }
    findings = of(&|it| is_warning(it) && may_be_cause(it));
    if findings.is_empty() {
        let guesses = of(&|it| it.is_guess && may_be_cause(it));
        findings.extend(guesses.into_iter().map(|finding| Finding { likely: true, ..finding }));
    }
    if findings.is_empty() {
        findings.push(named_in_error(context, log).unwrap_or_else(|| nothing_recognised(context, log)));
        findings.extend(of(&|it| it.is_guess && is_optional(it) && is_last_word(it)).into_iter().map(only_warned));
    }
    // Something that a tool did without, before it failed for another reason, is not worth a word.
    let is_worth_saying = |it: &Sighting| is_last_word(it) || matches!(it.symptom, Symptom::Fault(..));
    findings.extend(of(&|it| is_warning(it) && !may_be_cause(it) && is_worth_saying(it)).into_iter().map(only_warned));
    findings
}

/// Whether the tool may have gone on. CMake reports a search that it requires under an error's heading.
fn is_soft(sighting: &Sighting) -> bool {
    sighting.tone == Tone::Warning || (sighting.tone == Tone::Plain && sighting.text.starts_with("Could NOT find"))
}

/// The last resort: the log's only errors name CUDA, and this machine has a fault of that kind.
fn named_in_error(context: &PathContext, log: &LogContents) -> Option<Finding> {
    if log.last_error(Topic::Unrelated).is_some() {
        return None;
    }
    let (error, stage) = match log.last_error(Topic::Toolkit) {
        Some(error) => (error, Stage::Build),
        None => (log.last_error(Topic::Runtime)?, Stage::Run),
    };
    let evidence = format!("{}:{}: {}", context.name, error.line, error.text);
    let is_cause = |it: &&Finding| it.severity == Severity::Error && it.code.stage() == stage && it.remedy.is_some();
    let finding = if stage == Stage::Build && context.doctor.toolkit().is_none_or(|toolkit| toolkit.nvcc.is_none()) {
        let wanted = Wanted::named(WantedKind::Tool, "nvcc", context.lookup)?;
        missing::not_installed(context, &[&NotFound { wanted, evidence }])?
    } else {
        let cause = context.of_machine.iter().find(is_cause)?;
        let message = "the error names CUDA, and this machine has a fault that could cause it";
        caused_by(Finding::new(cause.code, Severity::Error, message).evidence([evidence]), cause)
    };
    Some(Finding { likely: true, ..finding })
}

/// CMake marks a search that may fail with `--`, and TensorFlow warns of TensorRT at every start.
fn is_optional(sighting: &Sighting) -> bool {
    let Symptom::Missing(wanted) = &sighting.symptom else { return false };
    sighting.text.starts_with("-- ") || (sighting.tone == Tone::Warning && wanted.owner.component.name == "tensorrt")
}

fn only_warned(finding: Finding) -> Finding {
    let message = format!("{}; the log only warns of this", finding.message);
    Finding { severity: Severity::Warning, message, ..finding }
}

fn explain(context: &PathContext, log: &LogContents, sightings: Vec<&Sighting>) -> Vec<Finding> {
    let quote = |sighting: &Sighting| format!("{}:{}: {}", context.name, sighting.line, sighting.text);
    let shows =
        |fault: Fault| sightings.iter().any(|it| matches!(it.symptom, Symptom::Fault(shown, _) if shown == fault));
    let mut done: Vec<Fault> = ECHOES.iter().filter(|(cause, _)| shows(*cause)).map(|(_, echo)| *echo).collect();
    let (mut findings, mut needed, mut sonames, mut symbols) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for sighting in &sightings {
        match &sighting.symptom {
            Symptom::Missing(wanted) => {
                let report = NotFound { wanted: wanted.clone(), evidence: quote(sighting) };
                match wanted.kind {
                    WantedKind::Soname => sonames.push(report),
                    WantedKind::LinkedSymbol | WantedKind::LoadedSymbol => symbols.push(report),
                    WantedKind::LoadedComponent => findings.extend(run_faults::component_not_loaded(context, &report)),
                    _ => needed.push(report),
                }
            }
            Symptom::Fault(fault, words) if !done.contains(fault) => {
                done.push(*fault);
                let finding = match *fault {
                    Fault::Build(fault) => build_faults::finding(context, log, fault, words, &sighting.text),
                    Fault::Run(fault) => run_faults::finding(context, fault, words, sighting),
                };
                let Some(mut finding) = finding else { continue };
                let alike = sightings.iter().filter(|other| other.symptom.is_like(&sighting.symptom));
                finding.evidence.splice(..0, alike.map(|other| quote(other)));
                findings.push(finding);
            }
            Symptom::Fault(..) | Symptom::Clue(_) => {}
        }
    }
    // A program that cannot load a component may also say that it was not found.
    let fails_to_load = |name: &str| {
        sightings.iter().any(|it| {
            matches!(&it.symptom, Symptom::Missing(wanted) if wanted.kind == WantedKind::LoadedComponent && wanted.name == name)
        })
    };
    needed.retain(|report| !fails_to_load(&report.wanted.name));
    findings.extend(linking::findings(context, symbols, &mut needed));
    findings.extend(loading::findings(context, &sonames, "YOUR_PROGRAM"));
    findings.extend(missing::findings(context, &needed));
    findings
}

fn nothing_recognised(context: &PathContext, log: &LogContents) -> Finding {
    let name = context.name;
    let message = match log.lines {
        0 => format!("{name} is empty, so no failure was recognised in it"),
        _ if log.is_binary => format!("{name} is not text, and no failure was recognised in it"),
        lines => format!("no fault of CUDA's set-up was recognised in the {} of {name}", counted(lines, "line")),
    };
    let finding = Finding::new(FindingCode::NothingRecognised, Severity::Error, message);
    match log.last_error(Topic::Unrelated) {
 Some(ErrorLine { line, text, .. }) => finding
            .evidence([format!("{name}:{line}: {text}")])
            .advice("start from this error, the last in the log  # `cuda-shim doctor --build` tests the set-up with small builds"),
        None => finding.advice(
            "pass all the output, with stderr: COMMAND 2>&1 | cuda-shim doctor -  # pip and uv show more with -v, and \
             `cuda-shim doctor --build` tries small builds",
        ),
    }
}
