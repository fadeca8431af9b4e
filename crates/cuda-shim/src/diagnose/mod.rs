//! Examines the machine, the prefix and the shell. Each file under `checks` is one family of findings.

mod checklist;
pub(crate) mod checks;
pub mod cmake_cache;
mod code;
mod context;
mod diagnosis;
mod finding;
pub mod flags;
pub mod log;
mod merged;
pub mod meson_info;
pub(crate) mod paths;
mod remedies;
mod short_paths;

pub(crate) use code::{FindingCode, Stage};
pub(crate) use context::DoctorContext;
pub(crate) use diagnosis::Diagnosis;
pub(crate) use finding::{Finding, Severity};
pub(crate) use merged::MergedFix;
