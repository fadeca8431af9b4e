//! One command for all the findings that installing packages fixes.

use cuda_shim_detect::remedy::{CommandLine, Remedy};
use serde::Serialize;

use super::Finding;

/// One remedy for several findings.
#[derive(Serialize)]
pub struct MergedFix {
    /// The remedy as a command to paste.
    fix: String,
    remedy: Remedy,
    #[serde(skip)]
    count: usize,
    /// The `cuda-shim fix` that does the same.
    #[serde(skip)]
    fix_command: CommandLine,
}

impl MergedFix {
    /// `None` unless more than one of the findings has a remedy that `fix` carries out.
    pub fn of(findings: &[Finding], fix_command: CommandLine) -> Option<Self> {
        let remedies: Vec<&Remedy> = findings.iter().filter_map(Finding::automatic_remedy).collect();
        let count = remedies.len();
        let remedy = Remedy::merged(remedies);
        (count > 1).then(|| Self { fix: remedy.to_string(), remedy, count, fix_command })
    }

    /// A finding as it is shown above the merged command.
    pub fn shown(merged: Option<&Self>, finding: &Finding) -> Finding {
        let is_covered = merged.is_some() && finding.automatic_remedy().is_some();
        Finding { fix: finding.fix.clone().filter(|_| !is_covered), ..finding.clone() }
    }

    pub fn text(&self) -> String {
        let is_fix_itself = self.remedy.is_fix_command();
        let alternative = if is_fix_itself { String::new() } else { format!("  or: {}\n", self.fix_command) };
        format!("One command fixes {} of these:\n  fix: {}\n{alternative}", self.count, self.fix)
    }
}
