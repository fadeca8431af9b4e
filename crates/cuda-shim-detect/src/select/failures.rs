//! Each way in which choosing a toolkit fails, with its remedy.

use camino::Utf8Path;

use super::{ToolkitSelector, addons};
use crate::catalog::releases_for;
use crate::inspect::candidate::ToolkitCandidate;
use crate::inspect::completeness::{required, required_by_all, unmet, unmet_aim};
use crate::inspect::mixture::Mixture;
use crate::locate::nvcc;
use crate::{Choice, Defect, Need, Origin, Problem, ProblemKind, Requirement, Shortfall, Version};

/// What a new environment needs to build a CUDA program.
const DEFAULT_COMPONENTS: [&str; 2] = ["nvcc", "cudart"];

impl ToolkitSelector<'_> {
    /// Why a candidate cannot be used: it is broken, lacks a required component, or would be mixed with the prefix's.
    pub(super) fn fault(&self, candidate: &ToolkitCandidate) -> Option<Problem> {
        if let Some(problem) = candidate.foreign_runtime.clone() {
            return Some(problem.with_advice("pass the --target that it is built for, or --cuda with another install"));
        }
        if !candidate.has_headers() {
            return Some(self.no_headers(candidate));
        }
        let platform = self.context.platform;
        if platform != self.context.host.platform() && candidate.contents.libraries.is_empty() {
            let message = format!("{} has no library for {platform}", candidate.name());
            let problem = Problem::new(ProblemKind::WrongProcessor, message);
            return Some(problem.with_advice("pass --cuda an install for that target, such as its wheels"));
        }
        self.fatal_mixture(candidate)
            .or_else(|| self.header_conflict(&candidate.release()?, Some(candidate)))
            .or_else(|| self.lacks_required(candidate))
    }

    pub(super) fn fatal_mixture(&self, candidate: &ToolkitCandidate) -> Option<Problem> {
        let problem = Mixture::in_toolkit(candidate)?.fatal()?;
        let unmet = unmet(self.context, &candidate.contents).into_iter().flat_map(|unmet| unmet.needs);
        Some(problem.with_shortfall(self.shortfall(unmet.collect(), candidate)))
    }

    fn no_headers(&self, candidate: &ToolkitCandidate) -> Problem {
        let (message, defect) = match &candidate.header_damage {
            Some(cause) => (format!("{} has no usable cuda.h: {cause}", candidate.name()), Defect::Damaged),
            None => (format!("{} has no headers (cuda.h)", candidate.name()), Defect::Missing),
        };
        let mut needs = vec![Need::new("cudart", defect)];
        needs.extend(unmet(self.context, &candidate.contents).into_iter().flat_map(|unmet| unmet.needs));
        Problem::new(ProblemKind::MissingPart, message).with_shortfall(self.shortfall(needs, candidate))
    }

    fn lacks_required(&self, candidate: &ToolkitCandidate) -> Option<Problem> {
        let unmet = unmet(self.context, &candidate.contents);
        if unmet.is_empty() {
            return None;
        }
        let mut names: Vec<String> = unmet.iter().map(|unmet| unmet.what.clone()).collect();
        let mut needs: Vec<Need> = unmet.into_iter().flat_map(|unmet| unmet.needs).collect();
        // An absent add-on is no fault of the toolkit, but the same command can bring it.
        for (asked, spec) in required(self.context).filter(|(_, spec)| spec.addon.is_some()) {
            if addons::is_absent(self.context, self.criteria, self.search, spec, &candidate.source) {
                names.push(asked.to_owned());
                needs.push(Need::named(spec, asked));
            }
        }
        let verb = if names.len() == 1 { "is" } else { "are" };
        let message = format!("{} lacks {}, which {verb} required", candidate.name(), names.join(", "));
        Some(Problem::new(ProblemKind::MissingPart, message).with_shortfall(self.shortfall(needs, candidate)))
    }

    /// No other release can be used in a prefix whose activation puts its own headers in `CFLAGS`.
    fn header_conflict(&self, theirs: &Version, other: Option<&ToolkitCandidate>) -> Option<Problem> {
        let prefix = self.context.prefix?;
        let own = self
            .candidates
            .iter()
            .find(|own| own.exports_headers && own.has_nvcc() && own.source.path == prefix.path)?;
        let ours = own.release().filter(|ours| ours != theirs)?;
        let place = other.map(|other| format!(" in {}", other.source.path)).unwrap_or_default();
        let why = match (&self.context.request.cuda, &self.torch) {
            (Some(Choice::Version(wanted)), _) => format!("the request is for {wanted}, but "),
            (None, Some(torch)) if torch.major() != ours.major() => format!("PyTorch is built for CUDA {torch}, but "),
            _ => String::new(),
        };
        let message = format!(
            "{why}{} has its own nvcc {ours}, and conda's CFLAGS would mix its headers with CUDA {theirs}{place}",
            prefix.path
        );
        let shortfall = Shortfall::new(vec![Need::new("nvcc", Defect::Conflicting)], theirs, &own.source, &[]);
        let problem = Problem::new(ProblemKind::UnmetChoice, message)
            .with_advice(format!("move the environment to CUDA {theirs}"));
        Some(problem.with_shortfall([shortfall]).with_alternative(format!("or pass --cuda {ours}")))
    }

    pub(super) fn nothing_at(&self, path: &Utf8Path) -> Problem {
        let why = if nvcc::is_generated(path) {
            "is a root that cuda-shim made, not an install"
        } else if !path.exists() && !path.as_str().contains(';') {
            "does not exist"
        } else {
            "does not contain a CUDA toolkit: it has no cuda.h, nvcc or libcudart, or several versions of a component \
             (list such folders with `;` between)"
        };
        let advice = format!("pass --cuda a toolkit's top folder or a version; {}", self.those_found());
        Problem::new(ProblemKind::UnmetChoice, format!("the chosen toolkit, {path}, {why}")).with_advice(advice)
    }

    pub(super) fn nothing_eligible(&self) -> Problem {
        let found = self.those_found();

        let (kind, message, releases) = match (&self.context.request.cuda, &self.torch) {
            (Some(Choice::Version(wanted)), _) => {
                if let Some(problem) = self.release_number_unknown(wanted) {
                    return problem;
                }
                let message = format!("no CUDA toolkit is version {wanted}; {found}");
                (ProblemKind::UnmetChoice, message, releases_for(Some(wanted), self.torch.as_ref()))
            }
            (_, Some(torch)) if !self.candidates.is_empty() => {
                let message = format!(
                    "PyTorch is built for CUDA {torch}, and no toolkit has that major; {found}, which --cuda can choose"
                );
                (ProblemKind::TorchMismatch, message, vec![torch.release()])
            }
            _ => {
                let message = match &self.packages {
                    Some(needed) if !self.candidates.is_empty() => {
                        format!("{needed}, and no toolkit has that major; {found}, which --cuda can choose")
                    }
                    Some(needed) => format!("no CUDA toolkit found, and {needed}"),
                    None => "no CUDA toolkit found".to_owned(),
                };
                (ProblemKind::NoToolkit, message, self.releases_to_install())
            }
        };
        let Some(best) = releases.first() else {
            return Problem::new(kind, message)
                .with_advice("ask for a version that NVIDIA has released, such as 12 or 13");
        };
        if let Some(conflict) = self.header_conflict(best, None) {
            return conflict;
        }
        let mut needs = missing(self.criteria.aim.unwrap_or(&DEFAULT_COMPONENTS));
        needs.extend(
            required(self.context)
                .chain(required_by_all(self.context, best))
                .map(|(asked, spec)| Need::named(spec, asked)),
        );
        needs.extend(addons::chosen_by_version(self.context));
        Problem { searched: self.search.places.clone(), ..Problem::new(kind, message) }
            .with_shortfall([Shortfall::without_toolkit(needs, releases)])
    }

    fn releases_to_install(&self) -> Vec<Version> {
        self.packages.as_ref().map_or_else(|| releases_for(None, self.torch.as_ref()), |needed| needed.releases())
    }

    /// `13.0.2` is NVIDIA's number for an update, which only some installs record.
    fn release_number_unknown(&self, wanted: &Requirement) -> Option<Problem> {
        let release = wanted.release_number()?.release();
        let candidate =
            self.candidates.iter().find(|it| it.release().as_ref() == Some(&release) && it.release_number.is_none())?;
        let version = candidate.version.as_ref()?;
        let message = format!(
            "the request is for {wanted}, and no record says which of NVIDIA's updates {} is; its files state only \
             their build, {version}",
            candidate.name()
        );
        Some(
            Problem::new(ProblemKind::UnmetChoice, message)
                .with_advice(format!("pass --cuda {release}, or --cuda {version}")),
        )
    }

    /// The prefix cannot compile `cuda_runtime.h`, so a build would fill the gap from another major.
    pub(super) fn incomplete_prefix(&self, own: &ToolkitCandidate, other: &ToolkitCandidate) -> Problem {
        let has_runtime = own.contents.header("cuda_runtime.h").is_some();
        let mut needs = missing(&["cudart", "crt", "cccl"]);
        needs.retain(|need| own.contents.component(&need.component).is_none());
        let lacking = if has_runtime { "crt/host_config.h" } else { "cuda_runtime.h" };
        let [ours, theirs] = [own, other].map(|it| it.release().map(|release| release.to_string()).unwrap_or_default());
        let message = format!(
            "the prefix's CUDA {ours} cannot compile cuda_runtime.h ({lacking} is missing), and builds would mix it with {}",
            other.name()
        );
        Problem::new(ProblemKind::MissingPart, message)
            .with_shortfall(self.shortfall(needs, own))
            .with_alternative(format!("or pass --cuda {theirs} to use that one alone"))
    }

    /// Offers a usable toolkit too, since the prefix's unusable one may be only a leftover.
    pub(super) fn with_alternative(&self, problem: Problem) -> Problem {
        let Some(other) = self.remaining().next() else { return problem };
        let path = shlex::try_quote(self.candidates[other].source.path.as_str()).unwrap_or_default();
        problem.with_alternative(format!("or pass --cuda {path}"))
    }

    /// `needs`, with all else that `fix` aims at, so that one round is enough.
    fn shortfall(&self, mut needs: Vec<Need>, candidate: &ToolkitCandidate) -> Option<Shortfall> {
        let unmet = unmet_aim(self.context, &candidate.contents, self.criteria.aim.unwrap_or_default());
        needs.extend(unmet.into_iter().flat_map(|unmet| unmet.needs));
        let release = candidate.release().or_else(|| self.releases_to_install().into_iter().next())?;
        Some(Shortfall::new(needs, &release, &candidate.source, &candidate.contents.components))
    }

    fn those_found(&self) -> String {
        let describe = |candidate: &ToolkitCandidate| {
            let version = candidate.release_number.clone().or(candidate.release())?;
            Some(format!("{version} in {}", candidate.source.path))
        };
        let listed = self.candidates.iter().filter(|candidate| candidate.source.origin != Origin::Choice);
        let described: Vec<String> = listed.filter_map(describe).collect();
        if described.is_empty() { "none was found".into() } else { format!("found {}", described.join(", ")) }
    }
}

fn missing(components: &[&str]) -> Vec<Need> {
    components.iter().map(|name| Need::new(name, Defect::Missing)).collect()
}
