//! `cuda-shim list`.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::DetectOptions;
use cuda_shim_detect::{
    Candidate, Component, Detection, Nvcc, Platform, Problem, ProblemKind, Source, Toolkit, Version,
};
use serde::Serialize;

use super::args::ListArgs;
use crate::doctor::{Finding, brief_text};
use crate::remedy::{Installer, Remedy};
use crate::resolve::context::CommandContext;
use crate::ui::failure::Result;
use crate::ui::{JSON_FORMAT, components_table, report, source_text, table};

pub fn list(args: &ListArgs) -> Result<()> {
    let context = super::open(&args.prefix)?;
    let effective = context.effective_request(&args.selection.choices())?;
    let detection = context.detect_all(&effective, DetectOptions { skips_runtime: true, ..DetectOptions::default() });
    let installer = context.installer(&effective);
    if args.json {
        report::json(&Listing::new(&context, &detection, &installer))?;
    } else {
        report::data(&text(&detection))?;
        if report::is_verbose() && detection.toolkit.is_ok() {
            report::line(&format!("looked in {}", detection.searched.join("; ")));
        }
        let findings: Vec<Finding> =
            detection.problems.iter().map(|problem| Finding::of(problem, &installer)).collect();
        report::lines(&brief_text(&findings));
    }
    detection.toolkit.map(drop).map_err(|problem| installer.failure(&problem))
}

fn text(detection: &Detection) -> String {
    let row = |candidate: &Candidate| {
        let mark = match candidate.lost_because {
            None => "*",
            Some(_) if candidate.joined => "+",
            Some(_) => "",
        };
        [
            mark.to_owned(),
            candidate.name.clone(),
            candidate.version.as_ref().map_or("?".into(), ToString::to_string),
            candidate.source.origin.to_string(),
            source_text(&candidate.source),
            candidate.lost_because.clone().unwrap_or("chosen".into()),
        ]
    };
    let installs = table(&detection.candidates.iter().map(row).collect::<Vec<_>>());
    match &detection.toolkit {
        Ok(toolkit) => format!("{installs}\n{}", components_table(toolkit)),
        Err(_) => installs,
    }
}

#[derive(Serialize)]
struct Listing<'a> {
    format: u32,
    prefix: Option<&'a Utf8Path>,
    config: Option<&'a Utf8Path>,
    toolkit: Option<Chosen<'a>>,
    installs: Vec<Install<'a>>,
    problems: Vec<ProblemEntry<'a>>,
    error: Option<ProblemEntry<'a>>,
    searched: &'a [String],
}

#[derive(Serialize)]
struct ProblemEntry<'a> {
    kind: ProblemKind,
    message: &'a str,
    fix: Option<String>,
    remedy: Option<Remedy>,
}

#[derive(Serialize)]
struct Install<'a> {
    chosen: bool,
    #[serde(flatten)]
    candidate: &'a Candidate,
}

#[derive(Serialize)]
struct Chosen<'a> {
    version: &'a Version,
    target: Platform,
    #[serde(flatten)]
    source: &'a Source,
    nvcc: Option<&'a Nvcc>,
    include_folders: Vec<Utf8PathBuf>,
    components: BTreeMap<&'a str, ComponentEntry<'a>>,
    libraries: BTreeMap<&'a str, &'a Utf8Path>,
}

#[derive(Serialize)]
struct ComponentEntry<'a> {
    version: Option<&'a Version>,
    complete: bool,
    file: Option<&'a Utf8Path>,
    #[serde(flatten)]
    source: &'a Source,
    cuda_major: Option<u32>,
}

impl<'a> Listing<'a> {
    fn new(context: &'a CommandContext, detection: &'a Detection, installer: &Installer) -> Self {
        let entry = |problem: &'a Problem| {
            let Finding { fix, remedy, .. } = Finding::of(problem, installer);
            ProblemEntry { kind: problem.kind, message: &problem.message, fix, remedy }
        };
        let install = |candidate: &'a Candidate| Install { chosen: candidate.lost_because.is_none(), candidate };
        Self {
            format: JSON_FORMAT,
            prefix: context.prefix.as_ref().map(|prefix| prefix.path.as_path()),
            config: context.config.as_ref().map(|config| config.path.as_path()),
            toolkit: detection.toolkit.as_ref().ok().map(Chosen::new),
            installs: detection.candidates.iter().map(install).collect(),
            problems: detection.problems.iter().map(entry).collect(),
            error: detection.toolkit.as_ref().err().map(entry),
            searched: &detection.searched,
        }
    }
}

impl<'a> Chosen<'a> {
    fn new(toolkit: &'a Toolkit) -> Self {
        let libraries = toolkit.libraries.iter().filter_map(|library| toolkit.library(&library.name));
        Self {
            version: &toolkit.version,
            target: toolkit.platform,
            source: &toolkit.source,
            nvcc: toolkit.nvcc.as_ref(),
            include_folders: toolkit.include_folders(),
            components: toolkit.components.iter().map(|it| (it.name(), ComponentEntry::new(it))).collect(),
            libraries: libraries.map(|library| (library.name.as_str(), library.path.as_path())).collect(),
        }
    }
}

impl<'a> ComponentEntry<'a> {
    fn new(component: &'a Component) -> Self {
        Self {
            version: component.version.as_ref(),
            complete: component.complete,
            file: component.path.as_deref(),
            source: &component.source,
            cuda_major: component.cuda_major,
        }
    }
}
