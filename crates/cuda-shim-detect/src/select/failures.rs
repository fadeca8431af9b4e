//! Words each way in which choosing a toolkit fails, with its fix.

use camino::Utf8Path;

use super::{ToolkitSelector, addons, requirements};
use crate::inspect::toolkit::Inspected;
use crate::locate::nvcc;
use crate::{Choice, Origin, Problem, ProblemKind, Version};

/// What a new environment needs to build a CUDA program.
const STARTER: [&str; 2] = ["nvcc", "cudart"];

impl ToolkitSelector<'_> {
    /// Why `found` cannot be used: it is broken, or lacks a required component.
    pub(super) fn fault(&self, found: &Inspected) -> Option<Problem> {
        let path = &found.install.source.path;
        let name = found.version().map_or(path.to_string(), |version| format!("CUDA {} in {path}", version.release()));
        let lacks = |message: String, components: &[&str]| {
            let fix = self.context.advisor.install(components, found.version(), Some(&found.toolkit.source));
            Some(Problem::new(ProblemKind::MissingPart, message).with_fix(fix))
        };
        if let Some(problem) = found.foreign_runtime.clone() {
            return Some(problem.with_fix("pass the --target that it is built for, or --cuda with another install"));
        }
        if !found.has_headers() {
            let message = match &found.header_damage {
                Some(cause) => format!("{name} has no usable cuda.h: {cause}"),
                None => format!("{name} has no headers (cuda.h)"),
            };
            return lacks(message, &["cudart"]);
        }
        let platform = self.context.platform;
        if platform != self.context.host.platform() && found.toolkit.libraries.is_empty() {
            let problem = Problem::new(ProblemKind::WrongProcessor, format!("{name} has no library for {platform}"));
            return Some(problem.with_fix("pass --cuda an install for that target, such as its wheels"));
        }
        if found.mixture.is_some() {
            return found.mixture.clone();
        }
        let mut missing = requirements::unmet(self.context, &found.toolkit);
        if missing.iter().all(|unmet| unmet.component.addon.is_some()) {
            return None;
        }
        // An absent add-on is no fault of the toolkit, but the same command can bring it.
        let is_absent = |component| addons::is_absent(self.context, self.search, component, &found.toolkit);
        missing.retain(|unmet| unmet.component.addon.is_none() || is_absent(unmet.component));
        let components: Vec<&str> = missing.iter().map(|unmet| unmet.component.name.as_str()).collect();
        let asked = missing.iter().map(|unmet| unmet.asked).collect::<Vec<_>>().join(", ");
        lacks(format!("{name} lacks {asked}, which is required"), &components)
    }

    /// conda's nvcc package puts its own headers in `CFLAGS`, so no other release can be used beside it.
    pub(super) fn conda_conflict(&self, other: &Inspected) -> Option<Problem> {
        let prefix = self.context.prefix.filter(|prefix| prefix.is_conda())?;
        let own = self.found.iter().find(|own| own.install.source.path == prefix.path && own.toolkit.nvcc.is_some())?;
        let (ours, theirs) = (own.version()?.release(), other.version()?.release());
        let why = self.unmet_version(own).map(|why| format!("{why}, but ")).unwrap_or_default();
        let message = format!(
            "{why}{} has its own nvcc {ours}, and conda's CFLAGS would mix its headers with CUDA {theirs} in {}",
            prefix.path, other.install.source.path
        );
        let change = self.context.advisor.install(&["nvcc"], Some(&theirs), Some(&own.toolkit.source));
        (ours != theirs).then(|| {
            Problem::new(ProblemKind::UnmetChoice, message).with_fix(format!("{change}  # or pass --cuda {ours}"))
        })
    }

    pub(super) fn nothing_at(&self, path: &Utf8Path) -> Problem {
        let why = if nvcc::is_generated(path) {
            "is a root that cuda-shim made, not an install"
        } else if !path.exists() && !path.as_str().contains(';') {
            "does not exist"
        } else {
            "holds no one CUDA toolkit: neither cuda.h, nvcc or libcudart, nor one version of each component (list such folders with `;` between)"
        };
        let fix = format!("pass --cuda a toolkit's top folder or a version; {}", self.those_that_exist());
        Problem::new(ProblemKind::UnmetChoice, format!("the chosen toolkit, {path}, {why}")).with_fix(fix)
    }

    pub(super) fn nothing_eligible(&self) -> Problem {
        let looked = format!("looked in {}", self.search.places.join("; "));
        let exist = self.those_that_exist();
        let (kind, message, release) = match (&self.context.request.cuda, &self.torch) {
            (Some(Choice::Version(wanted)), _) => (
                ProblemKind::UnmetChoice,
                format!("no CUDA toolkit is version {wanted}; {exist}; {looked}"),
                crate::remedy::Advisor::release_for(wanted),
            ),
            (_, Some(torch)) if !self.found.is_empty() => {
                let message = format!(
                    "PyTorch is built for CUDA {torch}, and no toolkit has that major; {exist}, which --cuda can choose"
                );
                (ProblemKind::TorchMismatch, message, Some(torch.clone()))
            }
            (_, torch) => (ProblemKind::NoToolkit, format!("no CUDA toolkit found; {looked}"), torch.clone()),
        };
        Problem::new(kind, message).with_fix(self.context.advisor.install(&STARTER, release.as_ref(), None))
    }

    /// The prefix cannot compile `cuda_runtime.h`, so a build would fill the gap from another major.
    pub(super) fn half_a_toolkit(&self, own: &Inspected, other: &Inspected) -> Problem {
        let (ours, theirs) = (own.toolkit.version.release(), other.toolkit.version.release());
        let missing = if own.toolkit.header("cuda_runtime.h").is_some() { "crt" } else { "cudart" };
        let lacking = self.context.catalog.named(missing).and_then(|spec| spec.header.clone()).unwrap_or_default();
        let message = format!(
            "the prefix's CUDA {ours} cannot compile cuda_runtime.h ({lacking} is missing), and builds would mix it with CUDA {theirs} in {}",
            other.install.source.path
        );
        let install = self.context.advisor.install(&[missing], Some(&ours), Some(&own.toolkit.source));
        Problem::new(ProblemKind::MissingPart, message)
            .with_fix(format!("{install}  # or pass --cuda {theirs} to use that one alone"))
    }

    /// The prefix's own CUDA is unusable, and may be a mere leftover.
    pub(super) fn offering_another(&self, mut problem: Problem) -> Problem {
        let other = self.found.iter().find(|other| self.fault(other).is_none() && self.conda_conflict(other).is_none());
        if let Some((fix, other)) = problem.fix.as_mut().zip(other) {
            *fix += &format!("  # or pass --cuda {}", crate::remedy::quoted(other.install.source.path.as_str()));
        }
        problem
    }

    fn those_that_exist(&self) -> String {
        let listed = self.found.iter().filter(|found| found.install.source.origin != Origin::Choice);
        let described = listed.filter_map(|found| {
            Some(format!("{} in {}", found.version().map(Version::release)?, found.install.source.path))
        });
        let described: Vec<String> = described.collect();
        if described.is_empty() { "none was found".into() } else { format!("found {}", described.join(", ")) }
    }
}
