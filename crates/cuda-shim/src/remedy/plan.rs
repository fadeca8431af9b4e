//! Works out what `fix` has to install.

use cuda_shim_detect::detection::{Aim, DetectOptions};
use cuda_shim_detect::machine::COMPILER_DIR;
use cuda_shim_detect::remedy::{Remedy, Step, known_releases};
use cuda_shim_detect::{Choice, Prefix, ProblemKind, Version};

use crate::diagnose::{DoctorContext, Finding, Severity, checks};
use crate::resolve::context::CommandContext;
use crate::resolve::request::EffectiveRequest;

/// What compiles a `.cu` file.
const COMPILER: [&str; 2] = ["nvcc", "cudart"];
/// What PyTorch's headers, and so every extension, include.
const FOR_TORCH_EXTENSIONS: [&str; 7] = ["cccl", "cublas", "cusparse", "cusolver", "curand", "nvtx", "profiler"];

/// What a prefix lacks, sorted by who can supply it.
pub struct FixPlan {
    /// The findings that `steps` end.
    reasons: Vec<Finding>,
    /// What `fix` does itself.
    pub steps: Vec<Step>,
    /// The findings that only the user can end.
    pub left_to_user: Vec<Finding>,
    /// The findings to print after `fix` has succeeded.
    pub remarks: Vec<Finding>,
}

impl FixPlan {
    pub fn new(context: &CommandContext, effective: &EffectiveRequest, runtime_only: bool) -> Self {
        let mut components = Vec::new();
        if !runtime_only {
            components.extend(COMPILER);
            if context.prefix.as_ref().is_some_and(|prefix| prefix.torch_cuda().is_some()) {
                components.extend(FOR_TORCH_EXTENSIONS);
            }
        }
        let examine = |release: Option<&Version>| {
            let options =
                DetectOptions { aim: Some(Aim { components: &components, release }), ..DetectOptions::default() };
            DoctorContext::examine(context, effective.clone(), options)
        };
        let mut doctor = examine(None);
        if let Some(release) = release_for_machine(&doctor) {
            doctor = examine(Some(release));
        }

        let mut findings = checks::of_environment(&doctor);
        if runtime_only {
            findings.retain(|finding| doctor.matters_at_run_time(finding));
        }
        let mut plan = Self::from_findings(findings);
        if !runtime_only {
            plan.remarks.extend(checks::architectures::for_torch(&doctor));
        }
        plan.remarks.extend(checks::driver::fit(&doctor));
        plan
    }

    fn from_findings(findings: Vec<Finding>) -> Self {
        let mut plan = Self { reasons: Vec::new(), steps: Vec::new(), left_to_user: Vec::new(), remarks: Vec::new() };
        let mut remedy = Remedy::default();
        for finding in findings.into_iter().filter(|finding| finding.severity != Severity::Note) {
            let steps = finding.remedy.iter().flat_map(|remedy| &remedy.steps);
            steps.filter(|step| step.is_automatic()).for_each(|step| remedy.add(step.clone()));
            if finding.automatic_remedy().is_some() {
                plan.reasons.push(finding);
            } else if finding.severity == Severity::Error {
                plan.left_to_user.push(finding);
            } else {
                plan.remarks.push(finding);
            }
        }
        plan.steps = remedy.steps;
        plan
    }

    /// Why packages are needed, and the numbered steps.
    pub fn text(&self, prefix: &Prefix) -> String {
        let reasons: String = self.reasons.iter().map(|finding| format!("- {}\n", finding.message)).collect();
        let mut text = format!("{reasons}\nPlan for {}:\n", prefix.path);
        for (index, step) in self.steps.iter().enumerate() {
            text += &format!("  {}. {}\n", index + 1, describe(step, prefix));
            if let Step::Install { manager, .. } = step
                && let Some(file) = manager.project_file()
            {
                text += &format!("     This changes {file} and its lock file, so that the packages last.\n");
            }
        }
        text + &format!(
            "  {}. Write cuda-shim's files, as `cuda-shim install` does, and check the result.\n",
            self.steps.len() + 1
        )
    }
}

/// One line that says what a step does.
pub fn describe(step: &Step, prefix: &Prefix) -> String {
    let Step::InstallCompiler { packages, .. } = step else { return step.to_string() };
    let names: Vec<String> = packages.iter().map(ToString::to_string).collect();
    format!("Install conda-forge's {} into {}", names.join(" "), prefix.path.join(COMPILER_DIR))
}

/// The newest release that the driver and the GPU run, where no toolkit decides. Packages decide only the major.
fn release_for_machine(doctor: &DoctorContext) -> Option<&'static Version> {
    let failure = doctor.detection.toolkit.as_ref().err()?;
    let has_driver = doctor.driver.as_ref().is_ok_and(|driver| driver.cuda.is_some());
    if !has_driver || !matches!(failure.kind, ProblemKind::NoToolkit | ProblemKind::UnmetChoice) {
        return None;
    }
    let needed = doctor.command.packages.newest_major();
    let is_requested = |release: &Version| match &doctor.effective.request.cuda {
        Some(Choice::Version(wanted)) => wanted.allows_release(release),
        _ => needed.is_none_or(|major| release.major() == major),
    };
    known_releases().find(|release| is_requested(release) && doctor.suits_machine(release))
}
