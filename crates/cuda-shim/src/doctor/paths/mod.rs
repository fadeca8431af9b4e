//! `doctor PATH`: starts from the user's own log, program or build folder. Nothing in one is ever run.

mod build_faults;
mod input;
mod linking;
mod loading;
mod log;
mod missing;
mod program;
mod program_findings;
mod run_faults;

use crate::remedy::Remedy;
use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::Host;
use cuda_shim_detect::catalog::Lookup;
pub use input::Input;
use itertools::Itertools;
use serde::Serialize;

use super::checks::build_folder;
use super::log::Symptom;
use super::{DoctorContext, Finding, FindingCode, Severity};
use crate::ui::failure::{Failure, Result};
use crate::ui::table;
use program::CudaNeed;

/// One `PATH`, and what was read of it.
#[derive(Serialize)]
pub struct Examined {
    path: Utf8PathBuf,
    #[serde(flatten)]
    contents: Contents,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Contents {
    Log { lines: u64, recognised: usize },
    Program { libraries: Vec<CudaNeed> },
    BuildFolder,
    Other,
}

/// What the findings about one `PATH` are made from.
struct PathContext<'a> {
    doctor: &'a DoctorContext<'a>,
    lookup: &'a Lookup,
    /// The findings about the machine, which may hold the cause of what a log shows.
    of_machine: &'a [Finding],
    /// What messages call the path.
    name: &'a str,
}

/// The build folders that are named. With only logs, or no `PATH`, the usual ones, since they may be a log's cause.
pub fn build_folders(inputs: &[Input], host: &Host) -> Vec<Utf8PathBuf> {
    if inputs.iter().all(Input::is_log) {
        return build_folder::usual(host);
    }
    inputs.iter().filter(|it| matches!(it.kind, input::Kind::BuildFolder)).map(|it| it.path.clone()).collect()
}

/// Examines the logs and programs, and puts their findings before the machine's. It fails if a log cannot be read.
pub fn examine(doctor: &DoctorContext, inputs: Vec<Input>, findings: &mut Vec<Finding>) -> Result<Vec<Examined>> {
    let lookup = Lookup::new(&doctor.effective.request.libraries);
    let folder = |path: &Utf8PathBuf| Examined { path: path.clone(), contents: Contents::BuildFolder };
    let mut examined: Vec<Examined> = doctor.build_folders.iter().map(folder).collect();
    let mut own = Vec::new();
    for Input { path, kind } in inputs {
        let name = name_of(&path);
        let context = PathContext { doctor, lookup: &lookup, of_machine: findings, name };
        let earlier = own.len();
        let contents = match kind {
            input::Kind::Log(reader) => {
                let scan = super::log::scan(reader, &lookup)
                    .map_err(|error| Failure::usage(format!("cannot read {name}: {error}")))?;
                own.extend(log::findings(&context, &scan));
                let messages = scan.sightings.iter().filter(|it| !matches!(it.symptom, Symptom::Clue(_)));
                Contents::Log { lines: scan.lines, recognised: messages.count() }
            }
            input::Kind::Program(dynamic) => {
                let program = program::Program::load(doctor, &path, dynamic);
                let libraries = program.cuda_needs(&lookup);
                own.extend(program_findings::check(&context, &program, &libraries));
                Contents::Program { libraries }
            }
            input::Kind::BuildFolder if doctor.build_folders.contains(&path) => continue,
            input::Kind::BuildFolder => {
                let message = format!("{name} is a build folder, which --runtime-only leaves out");
                own.push(
                    Finding::new(FindingCode::NotExamined, Severity::Error, message).advice("leave that flag out"),
                );
                Contents::Other
            }
            input::Kind::Other { what, advice } => {
                let message = format!("{name} is {what}, so it was not examined");
                own.push(Finding::new(FindingCode::NotExamined, Severity::Error, message).advice(advice));
                Contents::Other
            }
        };
        own[earlier..].iter_mut().for_each(|finding| finding.path = Some(path.clone()));
        examined.push(Examined { path, contents });
    }
    findings.splice(..0, own);
    Ok(examined)
}

impl Examined {
    /// Says what was read.
    pub fn text(&self) -> String {
        let path = &self.path;
        match &self.contents {
            Contents::Log { lines, recognised } => {
                format!("log {}: {} read, {recognised} recognised\n", name_of(path), counted(*lines, "line"))
            }
            Contents::Program { libraries } if libraries.is_empty() => format!(
                "{path} needs no shared library of CUDA. Libraries that it links statically or opens by name are not examined.\n"
            ),
            Contents::Program { libraries } => {
                let rows: Vec<_> = libraries.iter().map(CudaNeed::row).collect();
                format!("{path} loads:\n{}", table(&rows))
            }
            Contents::BuildFolder => format!("build folder {path}\n"),
            Contents::Other => String::new(),
        }
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Each name once, in order.
fn distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    names.into_iter().unique().collect()
}

/// The names as the subject of a sentence, with its verb: `cuBLAS is` or `cuBLAS, cuFFT are`.
fn with_verb(names: &[&str]) -> String {
    format!("{} {}", names.join(", "), if names.len() == 1 { "is" } else { "are" })
}

/// What messages call a `PATH`.
fn name_of(path: &Utf8Path) -> &str {
    if path == "-" { "standard input" } else { path.as_str() }
}

impl PathContext<'_> {
    /// The first of the machine's findings with one of these codes, in the order of the codes.
    fn cause(&self, codes: &[FindingCode]) -> Option<&Finding> {
        codes.iter().find_map(|code| self.of_machine.iter().find(|it| it.code == *code && it.remedy.is_some()))
    }

    /// `finding` with the remedy of the machine's finding that explains it, or else with `fallback`.
    fn explained(&self, finding: Finding, codes: &[FindingCode], fallback: impl FnOnce() -> Remedy) -> Finding {
        match self.cause(codes) {
            Some(cause) => caused_by(finding, cause),
            None => finding.remedy(fallback()),
        }
    }
}

/// `finding` with the remedy of `cause`, which is a finding about the machine.
fn caused_by(finding: Finding, cause: &Finding) -> Finding {
    Finding { cause: Some(cause.code), ..finding }
        .evidence([format!("see {}: {}", cause.code.text(), cause.message)])
        .remedy(cause.remedy.clone().unwrap_or_default())
}
