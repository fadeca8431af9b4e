//! Works out what `fix` has to fetch, and what it no longer needs.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::locate::compiler_folder;
use cuda_shim_detect::own_folders::{TOOLKIT_WHEELS, WHEELS_DIR};
use cuda_shim_detect::{Prefix, Version};

use super::compiler_dir;
use super::wheels::LIBRARY_WHEELS;
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity, checks};
use crate::remedy::{Remedy, Step, Task, TaskKind};
use crate::resolve::context::CommandContext;
use crate::resolve::request::EffectiveRequest;
use crate::resolve::resolution::Resolution;
use crate::ui::failure::Result;

/// What compiles a `.cu` file.
const COMPILER: [&str; 2] = ["nvcc", "cudart"];
/// What PyTorch's headers, and so every extension, include.
const FOR_TORCH_EXTENSIONS: [&str; 7] = ["cccl", "cublas", "cusparse", "cusolver", "curand", "nvtx", "profiler"];

/// What a prefix lacks, sorted by who can supply it.
#[derive(Default)]
pub struct FixPlan {
    /// The findings that `tasks` end.
    reasons: Vec<Finding>,
    pub tasks: Vec<Task>,
    /// The errors that keep the aim out of reach, so that nothing is fetched.
    pub obstacles: Vec<Finding>,
    /// Other errors that only the user can end.
    pub left_to_user: Vec<Finding>,
    /// The findings to print after `fix` has succeeded.
    pub remarks: Vec<Finding>,
    /// The fetched folders of releases that are no longer used.
    pub unused: Vec<Utf8PathBuf>,
    /// `None` where there is no toolkit.
    pub resolution: Option<Result<Resolution>>,
}

impl FixPlan {
    pub fn new(context: &CommandContext, effective: &EffectiveRequest, runtime_only: bool) -> Self {
        let mut aim = Vec::new();
        if !runtime_only {
            aim.extend(COMPILER);
            if context.prefix.as_ref().is_some_and(|prefix| prefix.torch_cuda().is_some()) {
                aim.extend(FOR_TORCH_EXTENSIONS);
            }
        }
        let doctor = DoctorContext::examine(context, effective.clone(), Some(&aim), runtime_only);
        let mut findings = checks::of_environment(&doctor);
        findings.retain(|finding| doctor.is_in_scope(finding));
        // A machine that only builds need not run the result, so what `fix` cannot do about the driver does not fail it.
        let (of_driver, remarks): (Vec<_>, Vec<_>) =
            checks::driver::fit(&doctor).into_iter().partition(|it| it.automatic_remedy().is_some());
        let mut plan = Self::from_findings([findings, of_driver].concat());
        if !runtime_only {
            plan.remarks.extend(checks::architectures::for_torch(&doctor));
            plan.retire_other_releases(&doctor);
        }
        plan.remarks.extend(remarks);
        plan.resolution = doctor.resolution;
        plan
    }

    fn from_findings(findings: Vec<Finding>) -> Self {
        let (mut plan, mut remedy) = (Self::default(), Remedy::default());
        for finding in findings.into_iter().filter(|finding| finding.severity != Severity::Note) {
            if let Some(automatic) = finding.automatic_remedy() {
                remedy.extend(automatic.clone());
                plan.reasons.push(finding);
            } else if finding.leaves_no_toolkit || finding.code == FindingCode::MissingComponent {
                plan.obstacles.push(finding);
            } else if finding.severity == Severity::Error {
                plan.left_to_user.push(finding);
            } else {
                plan.remarks.push(finding);
            }
        }
        plan.tasks = remedy
            .steps
            .into_iter()
            .filter_map(|step| if let Step::Fix { task, .. } = step { Some(task) } else { None })
            .collect();
        // A repair may be what brings the toolkit back.
        if plan.tasks.iter().any(|task| matches!(task.kind, TaskKind::Repair { .. })) {
            plan.left_to_user.append(&mut plan.obstacles);
        }
        plan
    }

    /// Once the toolkit is whole, what was fetched for another release goes, unless a package loads it.
    fn retire_other_releases(&mut self, doctor: &DoctorContext) {
        let Some((prefix, resolution)) = doctor.prefix.zip(doctor.resolution()).filter(|_| self.tasks.is_empty())
        else {
            return;
        };
        let release = resolution.toolkit.version.release();
        let loaded = doctor.package_needs().iter().flat_map(|needs| &needs.libraries).filter_map(|it| it.file.as_ref());
        let used: Vec<&Utf8PathBuf> =
            loaded.chain(resolution.toolkit.components.iter().map(|it| &it.source.path)).collect();
        let is_unused = |folder: &Utf8Path, of: Option<Version>| {
            of.is_some_and(|of| of != release) && !used.iter().any(|it| it.starts_with(folder))
        };

        for entry in prefix.path.join(WHEELS_DIR).read_dir_utf8().into_iter().flatten().flatten() {
            let of = [TOOLKIT_WHEELS, LIBRARY_WHEELS]
                .iter()
                .find_map(|start| Version::leading(entry.file_name().strip_prefix(start)?));
            if is_unused(entry.path(), of) {
                self.unused.push(entry.into_path());
            }
        }
        let Some(folder) = compiler_folder(&prefix.path) else { return };
        let packages = compiler_dir::asked_for(&folder);
        if !is_unused(&folder, compiler_dir::release_of(&packages)) {
            return;
        }
        let kept: Vec<_> = packages.into_iter().filter(compiler_dir::is_of_no_release).collect();
        if kept.is_empty() {
            self.unused.push(folder);
        } else {
            self.tasks.push(Task { kind: TaskKind::InstallCompiler, packages: kept, releases: vec![release] });
        }
    }

    pub fn first_reason(&self) -> &str {
        self.reasons.first().map_or("", |finding| &finding.message)
    }

    pub fn needs_only_wheels(&self) -> bool {
        self.tasks.iter().all(|task| matches!(task.kind, TaskKind::InstallWheels { .. }))
    }

    /// Why packages are needed, and the numbered steps.
    pub fn text(&self, prefix: &Prefix) -> String {
        let mut text: String = self.reasons.iter().map(|finding| format!("- {}\n", finding.message)).collect();
        text += &format!("\nPlan for {}:\n", prefix.path);
        for (index, task) in self.tasks.iter().enumerate() {
            let verb = if matches!(task.kind, TaskKind::Repair { .. }) { "Restore" } else { "Add" };
            text += &format!("  {}. {verb} {task}\n", index + 1);
        }
        text
    }
}
