//! What `doctor` reports, as text or as JSON.

use camino::Utf8PathBuf;
use cuda_shim_detect::{Source, Version};
use serde::Serialize;

use super::{DoctorContext, Finding, MergedFix, Severity};
use crate::cli::report;
use crate::probe::builds::Probe;

#[derive(Default, Serialize)]
pub struct Diagnosis {
    format: u32,
    prefix: Option<Utf8PathBuf>,
    toolkit: Option<Chosen>,
    driver: Option<Driver>,
    gpus: Vec<Gpu>,
    findings: Vec<Finding>,
    /// What ends all the findings that packages end, where there are several.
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
    pub fn new(doctor: &DoctorContext, mut findings: Vec<Finding>, probes: Vec<Probe>) -> Self {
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
        let merged = MergedFix::of(&findings, doctor.installer().fix_command());
        Self { format: report::JSON_FORMAT, merged, prefix, toolkit, driver, gpus: gpus.collect(), findings, probes }
    }

    /// A diagnosis that ended at its first finding.
    pub fn only(finding: Finding) -> Self {
        Self { format: report::JSON_FORMAT, findings: vec![finding], ..Self::default() }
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
        let mut paragraphs = vec![report::table(&self.overview())];
        paragraphs
            .extend(self.findings.iter().map(|finding| MergedFix::shown(self.merged.as_ref(), finding).to_string()));
        paragraphs.extend(self.merged.iter().map(MergedFix::text));
        paragraphs.extend([report::table(&probes), counts.join(", ") + "\n"]);
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        paragraphs.join("\n")
    }

    fn overview(&self) -> Vec<[String; 3]> {
        let mut rows =
            Vec::from_iter(self.prefix.iter().map(|path| ["prefix".into(), String::new(), path.to_string()]));
        if let Some(toolkit) = &self.toolkit {
            rows.push(["CUDA".into(), toolkit.version.to_string(), report::source(&toolkit.source)]);
            rows.extend(toolkit.highlights.iter().cloned());
        }
        rows.extend(self.driver.iter().map(|driver| {
            let reach = driver.cuda.as_ref().map(|release| format!(" (for CUDA up to {release})"));
            ["driver".into(), or_blank(&driver.version), format!("{}{}", driver.path, or_blank(&reach))]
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
