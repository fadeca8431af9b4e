//! What `doctor` reports, as text or as JSON.

use camino::Utf8PathBuf;
use cuda_shim_detect::{Source, Version};
use serde::Serialize;

use super::builds::Probe;
use super::checklist::{self, Check};
use super::context::chosen;
use super::merged::MergedFix;
use super::paths::Examined;
use super::short_paths::ShortPaths;
use super::{DoctorContext, Finding, Severity};
use crate::ui::{JSON_FORMAT, components_table, source_text, table};

#[derive(Default, Serialize)]
pub struct Diagnosis {
    format: u32,
    prefix: Option<Utf8PathBuf>,
    /// The prefix's first package folder, for the text.
    #[serde(skip)]
    site_packages: Option<Utf8PathBuf>,
    toolkit: Option<Chosen>,
    driver: Option<Driver>,
    gpus: Vec<Gpu>,
    checks: Vec<Check>,
    /// Each `PATH`, and each build folder that was found without being named.
    paths: Vec<Examined>,
    findings: Vec<Finding>,
    /// How many of the findings, from the first, are those of a `PATH` or their causes.
    #[serde(skip)]
    related: usize,
    /// One fix for all the findings that installing packages fixes, where there are several.
    merged: Option<MergedFix>,
    probes: Vec<Probe>,
    /// The places where an install was sought, for the verbose text.
    #[serde(skip)]
    searched: Vec<String>,
}

#[derive(Serialize)]
struct Chosen {
    version: Version,
    #[serde(flatten)]
    source: Source,
    /// nvcc and the add-ons, for the text.
    #[serde(skip)]
    highlights: Vec<String>,
    /// The table of them all, for the verbose text. `list --json` has them as data.
    #[serde(skip)]
    components: String,
    /// The line of evidence that names it.
    #[serde(skip)]
    evidence: String,
}

#[derive(Serialize)]
struct Driver {
    version: Option<String>,
    cuda: Option<Version>,
    path: Utf8PathBuf,
}

#[derive(Serialize)]
struct Gpu {
    name: String,
    capability: String,
}

impl Diagnosis {
    pub fn new(doctor: &DoctorContext, mut findings: Vec<Finding>, probes: Vec<Probe>, paths: Vec<Examined>) -> Self {
        let causes: Vec<_> = findings.iter().filter_map(|finding| finding.cause).collect();
        let is_related = |finding: &Finding| finding.path.is_some() || causes.contains(&finding.code);
        findings.sort_by_key(|finding| (!is_related(finding), finding.path.is_none(), finding.severity));
        let toolkit = doctor.toolkit().map(|toolkit| {
            let addons = toolkit.components.iter().filter(|component| component.is_addon());
            let addons =
                addons.map(|addon| format!("{} {}", addon.title(), or_blank(&addon.version)).trim().to_owned());
            let highlights = toolkit.nvcc.iter().map(|_| "nvcc".to_owned()).chain(addons);
            Chosen {
                version: toolkit.version.clone(),
                source: toolkit.source.clone(),
                highlights: highlights.collect(),
                components: components_table(toolkit),
                evidence: chosen(toolkit),
            }
        });
        let libraries = &doctor.driver_libraries;
        let driver = libraries.cuda.as_ref().or(libraries.nvml.as_ref()).map(|path| {
            let answer = doctor.driver.clone().unwrap_or_default();
            Driver { version: answer.version, cuda: answer.cuda, path: path.clone() }
        });
        let gpus =
            doctor.gpus().iter().map(|gpu| Gpu { name: gpu.name.clone(), capability: gpu.capability.to_string() });
        let prefix = doctor.prefix.map(|prefix| prefix.path.clone());

        Self {
            format: JSON_FORMAT,
            prefix,
            site_packages: doctor.prefix.and_then(|prefix| prefix.site_packages.first().cloned()),
            toolkit,
            driver,
            gpus: gpus.collect(),
            checks: checklist::list(doctor, &findings),
            merged: MergedFix::of(&findings),
            related: findings.iter().filter(|finding| is_related(finding)).count(),
            searched: doctor.detection.searched.clone(),
            findings,
            paths,
            probes,
        }
    }

    /// A diagnosis that ended at its first finding.
    pub fn only(finding: Finding) -> Self {
        Self { format: JSON_FORMAT, findings: vec![finding], ..Self::default() }
    }

    pub fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }

    /// `verbose` adds every component, every check and the places that were searched.
    pub fn text(&self, verbose: bool) -> String {
        let mut paths = ShortPaths::default();
        let mut paragraphs = vec![table(&self.overview(&mut paths))];
        if verbose {
            paragraphs.extend(self.toolkit.iter().map(|toolkit| paths.shorten(&toolkit.components)));
            if !self.searched.is_empty() {
                paragraphs
                    .push(self.searched.iter().fold("Searched\n".into(), |text, place| format!("{text}  {place}\n")));
            }
            paragraphs.push(checklist::text(&self.checks, &paths));
        }
        paragraphs.push(self.paths.iter().map(Examined::text).collect());
        let (related, others) = self.findings.split_at(self.related);
        paragraphs.extend(related.iter().map(|finding| self.finding_text(finding, &paths)));
        if !related.is_empty() && !others.is_empty() {
            paragraphs.push("Other findings on this machine:\n".into());
        }
        paragraphs.extend(others.iter().map(|finding| self.finding_text(finding, &paths)));
        paragraphs.extend(self.merged.iter().map(MergedFix::text));
        paragraphs.push(table(&Vec::from_iter(self.probes.iter().map(Probe::row))));
        let passed = if verbose { String::new() } else { checklist::summary(&self.checks) };
        paragraphs.push(passed + &self.counts());
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        paragraphs.join("\n")
    }

    fn counts(&self) -> String {
        let counts = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| match self.count(severity) {
            1 => format!("1 {}", severity.name()),
            count => format!("{count} {}s", severity.name()),
        });
        counts.join(", ") + "\n"
    }

    /// A fix keeps its paths whole, since it is there to be pasted.
    fn finding_text(&self, finding: &Finding, paths: &ShortPaths) -> String {
        let mut shown = MergedFix::shown(self.merged.as_ref(), finding);
        // Evidence that only names the chosen toolkit repeats the overview.
        if self.toolkit.as_ref().is_some_and(|toolkit| shown.evidence == [toolkit.evidence.as_str()]) {
            shown.evidence.clear();
        }
        for line in shown.evidence.iter_mut().chain([&mut shown.message]) {
            *line = paths.shorten(line);
        }
        shown.to_string()
    }

    /// The table at the top. Each path that gets a row is added to `paths`, so that later lines can shorten it.
    fn overview(&self, paths: &mut ShortPaths) -> Vec<[String; 3]> {
        let mut rows = Vec::new();
        let lines = || self.findings.iter().flat_map(|finding| finding.evidence.iter().chain([&finding.message]));
        let packages = self.site_packages.as_ref().filter(|folder| lines().any(|line| line.contains(folder.as_str())));
        for (name, path) in [("prefix", self.prefix.as_ref()), ("packages", packages)] {
            if let Some(path) = path {
                rows.push([name.into(), String::new(), paths.shorten(path.as_str())]);
                paths.add(name, path);
            }
        }
        if let Some(toolkit) = &self.toolkit {
            let mut source = paths.shorten(&source_text(&toolkit.source));
            if !toolkit.highlights.is_empty() {
                source += &format!(", with {}", toolkit.highlights.join(", "));
            }
            rows.push(["CUDA".into(), toolkit.version.to_string(), source]);
            if self.prefix.as_ref().is_none_or(|prefix| !toolkit.source.path.starts_with(prefix)) {
                paths.add("CUDA", &toolkit.source.path);
            }
        }
        rows.extend(self.driver.iter().map(|driver| {
            let newest = driver.cuda.as_ref().map(|release| format!(" (for CUDA up to {release})"));
            ["driver".into(), or_blank(&driver.version), format!("{}{}", driver.path, or_blank(&newest))]
        }));
        rows.extend(self.gpus.iter().map(|gpu| ["GPU".into(), gpu.capability.clone(), gpu.name.clone()]));
        rows
    }

    fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

fn or_blank(value: &Option<impl ToString>) -> String {
    value.as_ref().map(ToString::to_string).unwrap_or_default()
}
