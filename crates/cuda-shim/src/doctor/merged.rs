//! One command for all the findings that `fix` ends.

use serde::Serialize;

use super::{Finding, Severity};
use crate::remedy::{Remedy, Step};
use crate::ui::report::message_text;

/// One remedy for several findings.
#[derive(Serialize)]
pub struct MergedFix {
    /// The remedy as a command to paste.
    fix: String,
    remedy: Remedy,
    #[serde(skip)]
    count: usize,
}

impl MergedFix {
    /// `None` unless more than one of the findings has a remedy that `fix` carries out.
    pub fn of(findings: &[Finding]) -> Option<Self> {
        let remedies: Vec<&Remedy> = findings.iter().filter_map(Finding::automatic_remedy).collect();
        if remedies.len() < 2 {
            return None;
        }
        let steps = || remedies.iter().flat_map(|remedy| &remedy.steps);
        // The commands differ only in `--runtime-only`, and the one without it does the other's work too.
        let commands =
            steps().filter_map(|step| if let Step::Fix { command, .. } = step { Some(command) } else { None });
        let command = commands.min_by_key(|command| command.words.len())?;
        let mut remedy = Remedy::default();
        for task in remedies.iter().flat_map(|remedy| remedy.tasks()) {
            remedy.add(Step::Fix { task: task.clone(), command: command.clone() });
        }
        Some(Self { fix: remedy.to_string(), remedy, count: remedies.len() })
    }

    /// A finding as it is shown above the merged command.
    pub fn shown(merged: Option<&Self>, finding: &Finding) -> Finding {
        let mut shown = finding.clone();
        if merged.is_some() && finding.automatic_remedy().is_some() {
            shown.fix = None;
        }
        shown
    }

    pub fn text(&self) -> String {
        format!("One command fixes {} of these:\n  fix: {}\n", self.count, self.fix)
    }
}

/// Findings without their evidence, for a command that goes on. So an error is shown as a warning.
pub fn brief_text(findings: &[Finding]) -> String {
    let merged = MergedFix::of(findings);
    let shown = findings.iter().map(|finding| MergedFix::shown(merged.as_ref(), finding));
    let lines =
        shown.map(|it| message_text(it.severity.max(Severity::Warning).name(), &it.message, it.fix.as_deref()) + "\n");
    lines.chain(merged.as_ref().map(MergedFix::text)).collect()
}
