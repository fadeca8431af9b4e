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
use crate::ui::{JSON_FORMAT, source_text, table};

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
    /// One fix for all the findings that installing packages fixes, where there are several.
    merged: Option<MergedFix>,
    probes: Vec<Probe>,
}

#[derive(Serialize)]
struct Chosen {
    version: Version,
    #[serde(flatten)]
    source: Source,
    /// nvcc and the add-ons, for the text. `list --json` has every component.
    #[serde(skip)]
    highlights: Vec<[String; 3]>,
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
        findings.sort_by_key(|finding| finding.severity);
        let toolkit = doctor.toolkit().map(|toolkit| {
            let shown =
                toolkit.components.iter().filter(|component| component.is_addon() || component.name() == "nvcc");
            let highlights = shown
                .map(|component| [component.title().into(), or_blank(&component.version), or_blank(&component.path)]);
            Chosen {
                version: toolkit.version.clone(),
                source: toolkit.source.clone(),
                highlights: highlights.collect(),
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

    pub fn text(&self) -> String {
        let probes: Vec<_> = self.probes.iter().map(Probe::row).collect();
        let counts = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| match self.count(severity) {
            1 => format!("1 {}", severity.name()),
            count => format!("{count} {}s", severity.name()),
        });
        let mut paths = ShortPaths::default();
        let mut paragraphs = vec![table(&self.overview(&mut paths)), checklist::text(&self.checks)];
        paragraphs.push(self.paths.iter().map(Examined::text).collect());
        paragraphs.extend(self.findings.iter().map(|finding| self.finding_text(finding, &paths)));
        paragraphs.extend(self.merged.iter().map(MergedFix::text));
        paragraphs.extend([table(&probes), counts.join(", ") + "\n"]);
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        paragraphs.join("\n")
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
        for (name, path) in [("prefix", &self.prefix), ("packages", &self.site_packages)] {
            if let Some(path) = path {
                rows.push([name.into(), String::new(), paths.shorten(path.as_str())]);
                paths.add(name, path);
            }
        }
        if let Some(toolkit) = &self.toolkit {
            rows.push(["CUDA".into(), toolkit.version.to_string(), paths.shorten(&source_text(&toolkit.source))]);
            if self.prefix.as_ref().is_none_or(|prefix| !toolkit.source.path.starts_with(prefix)) {
                paths.add("CUDA", &toolkit.source.path);
            }
            for [name, version, path] in &toolkit.highlights {
                rows.push([name.clone(), version.clone(), paths.shorten(path)]);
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
