//! From what a log shows to findings.

use super::missing::{self, NotFound};
use super::{PathContext, counted, faults, linking, loading};
use crate::doctor::log::{LogContents, Sighting, Symptom, WantedKind};
use crate::doctor::{Finding, FindingCode, Severity};

pub(super) fn findings(context: &PathContext, scan: &LogContents) -> Vec<Finding> {
    let quote = |sighting: &Sighting| format!("{}:{}: {}", context.name, sighting.line, sighting.text);
    let mut findings = Vec::new();
    let (mut needed, mut optional, mut sonames, mut symbols) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut seen_faults = Vec::new();
    for sighting in &scan.sightings {
        match &sighting.symptom {
            Symptom::Missing(wanted) => {
                let group = match wanted.kind {
                    WantedKind::Soname => &mut sonames,
                    WantedKind::LinkedSymbol | WantedKind::LoadedSymbol => &mut symbols,
                    // CMake marks a search that may fail with `--`, and goes on.
                    _ if sighting.text.starts_with("-- Could NOT find") => &mut optional,
                    _ => &mut needed,
                };
                group.push(NotFound { wanted: wanted.clone(), evidence: quote(sighting) });
            }
            Symptom::Fault(fault, words) if !seen_faults.contains(fault) => {
                seen_faults.push(*fault);
                let alike = scan.sightings.iter().filter(|other| other.symptom.is_like(&sighting.symptom));
                let mut finding = faults::finding(context, *fault, words);
                finding.evidence.splice(..0, alike.map(quote));
                findings.push(finding);
            }
            Symptom::Fault(..) => {}
        }
    }
    findings.extend(linking::findings(context, symbols, &mut needed));
    findings.extend(loading::findings(context, &sonames, "YOUR_PROGRAM"));
    findings.extend(missing::findings(context, &needed));
    if findings.is_empty() {
        findings.push(nothing_recognised(context, scan));
    }
    for finding in missing::findings(context, &optional) {
        let message = format!("{}; CMake went on without it", finding.message);
        findings.push(Finding { severity: Severity::Warning, message, ..finding });
    }
    findings
}

fn nothing_recognised(context: &PathContext, scan: &LogContents) -> Finding {
    let name = context.name;
    let message = match scan.lines {
        0 => format!("{name} is empty, so no failure was recognised in it"),
        _ if scan.is_binary => format!("{name} is not text, and no failure was recognised in it"),
        lines => format!(
            "no failure was recognised in the {} of {name}, which does not mean that CUDA is not the cause",
            counted(lines, "line")
        ),
    };
    Finding::new(FindingCode::NothingRecognised, Severity::Error, message).advice(
        "pass all the output, with stderr: COMMAND 2>&1 | cuda-shim doctor -  # pip and uv show more with -v, and \
         `cuda-shim doctor --build` tries small builds",
    )
}
