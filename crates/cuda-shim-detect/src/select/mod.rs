//! Chooses one toolkit among the candidates, and says why each other one lost.

pub(crate) mod addons;
mod failures;
mod requirements;
mod shortfalls;

use std::cmp::Reverse;

use crate::context::DetectContext;
use crate::inspect::toolkit::{Inspected, inspect};
use crate::locate::search::Search;
use crate::machine::real_path;
use crate::{Candidate, Choice, Origin, Problem, Toolkit, Version};

/// The toolkits that a search came upon, in the order of preference, and what is asked of them.
pub(crate) struct ToolkitSelector<'a> {
    context: &'a DetectContext<'a>,
    found: Vec<Inspected>,
    search: &'a Search,
    /// The release that the prefix's PyTorch is built for.
    torch: Option<Version>,
}

impl<'a> ToolkitSelector<'a> {
    pub(crate) fn new(context: &'a DetectContext<'a>, search: &'a Search) -> Self {
        let mut found: Vec<Inspected> = Vec::new();
        for install in search.installs.iter().filter(|install| install.may_hold_toolkit) {
            match found.iter_mut().find(|known| known.install.source.path == install.source.path) {
                // A chosen install that is the prefix's own is advised on as the prefix's.
                Some(known) => known.toolkit.source.origin = Origin::Prefix,
                None => found.extend(inspect(context, install)),
            }
        }
        let link = real_path(&context.host.system_path("/usr/local/cuda")).ok();
        let first_of_system = found.partition_point(|found| found.install.source.origin != Origin::System);
        found[first_of_system..].sort_by_key(|found| {
            Reverse((Some(&found.install.source.path) == link.as_ref(), found.toolkit.version.clone()))
        });
        Self { context, found, search, torch: context.prefix.and_then(|prefix| prefix.torch_cuda()) }
    }

    /// The chosen toolkit without add-ons. Its problems are added to `problems`, and every install to `candidates`.
    pub(crate) fn decide(
        &self,
        candidates: &mut Vec<Candidate>,
        problems: &mut Vec<Problem>,
    ) -> Result<Toolkit, Problem> {
        let winner = self.winner().and_then(|winner| self.unless_conda_would_mix(winner));
        candidates.extend(self.found.iter().map(|found| Candidate {
            name: "cuda".into(),
            version: found.version().cloned(),
            source: found.install.source.clone(),
            has_nvcc: found.toolkit.nvcc.is_some(),
            lost_because: match winner {
                Ok(winner) if std::ptr::eq(winner, found) => None,
                _ => Some(self.why_lost(found, winner.as_ref().ok().copied())),
            },
        }));
        let winner = winner?;
        let mut toolkit = Toolkit { torch: self.torch.clone(), ..winner.toolkit.clone() };
        if toolkit.nvcc.is_none() {
            self.find_nvcc_elsewhere(&mut toolkit);
        }
        problems.extend(winner.problems.iter().cloned());
        problems.extend(shortfalls::of(self.context, &toolkit));
        Ok(toolkit)
    }

    fn winner(&self) -> Result<&Inspected, Problem> {
        if let Some(Choice::Path(path)) = &self.context.request.cuda {
            let chosen = self.found.iter().filter(|found| found.install.source.origin == Origin::Choice);
            return self.usable(most_promising(chosen).ok_or_else(|| self.nothing_at(path))?);
        }
        let own = self.eligible().filter(|found| found.install.source.origin == Origin::Prefix);
        if let Some(own) = most_promising(own) {
            return self.own_or_stand_in(own);
        }
        // What lacks only a required component is worth naming, where nothing has it all.
        let first =
            self.eligible().find(|found| self.usable(found).is_ok()).or_else(|| most_promising(self.eligible()));
        let first = first.ok_or_else(|| self.nothing_eligible())?;
        // Nobody named a system install, so one without nvcc yields as a prefix does.
        let yields = first.install.source.origin == Origin::System && first.toolkit.nvcc.is_none();
        self.usable(self.stand_in_for(first).filter(|_| yields).unwrap_or(first))
    }

    /// The toolkits whose version suits the request.
    fn eligible(&self) -> impl Iterator<Item = &Inspected> {
        self.found.iter().filter(|found| self.unmet_version(found).is_none())
    }

    /// The prefix's toolkit or, where that lacks nvcc or a required component, a complete one of its major.
    fn own_or_stand_in<'f>(&'f self, own: &'f Inspected) -> Result<&'f Inspected, Problem> {
        if own.toolkit.nvcc.is_some() && (own.mixture.is_some() || self.usable(own).is_ok()) {
            return self.usable(own);
        }
        if let Some(complete) = self.stand_in_for(own) {
            return Ok(complete);
        }
        let own = self.usable(own).map_err(|problem| self.offering_another(problem))?;
        let other_major = self.found.iter().find(|other| other.major() != own.major() && other.has_headers());
        match other_major {
            Some(other) if !own.compiles_runtime() && self.context.request.cuda.is_none() => {
                Err(self.half_a_toolkit(own, other))
            }
            _ => Ok(own),
        }
    }

    /// The first complete toolkit of the same major that meets the request.
    fn stand_in_for(&self, found: &Inspected) -> Option<&Inspected> {
        let mut complete = self.eligible().filter(|other| other.major() == found.major() && other.is_complete());
        complete.find(|other| self.conda_conflict(other).is_none() && self.usable(other).is_ok())
    }

    /// `found`, unless it is broken or lacks a required component.
    fn usable<'f>(&self, found: &'f Inspected) -> Result<&'f Inspected, Problem> {
        self.fault(found).map_or(Ok(found), Err)
    }

    fn unless_conda_would_mix<'f>(&self, winner: &'f Inspected) -> Result<&'f Inspected, Problem> {
        self.conda_conflict(winner).map_or(Ok(winner), Err)
    }

    /// Why the request's version, or else PyTorch's major, rules `found` out.
    fn unmet_version(&self, found: &Inspected) -> Option<String> {
        match (&self.context.request.cuda, &self.torch, found.version()) {
            (Some(Choice::Version(wanted)), _, version) if !version.is_some_and(|version| wanted.accepts(version)) => {
                Some(format!("the request is for {wanted}"))
            }
            (None, Some(torch), Some(version)) if torch.major() != version.major() => {
                Some(format!("PyTorch is built for CUDA {torch}"))
            }
            _ => None,
        }
    }

    fn why_lost(&self, found: &Inspected, winner: Option<&Inspected>) -> String {
        let is_named = found.install.source.origin == Origin::Choice;
        if matches!(self.context.request.cuda, Some(Choice::Path(_))) && !is_named {
            return "the request names another install".into();
        }
        let fault = || self.fault(found).or_else(|| self.conda_conflict(found)).map(|problem| problem.message);
        self.unmet_version(found).or_else(fault).unwrap_or_else(|| self.why_outranked(found, winner))
    }

    /// Why `found` lost although nothing is wrong with it.
    fn why_outranked(&self, found: &Inspected, winner: Option<&Inspected>) -> String {
        let own =
            self.found.iter().find(|own| own.install.source.origin == Origin::Prefix && !std::ptr::eq(*own, found));
        let yields =
            matches!(found.install.source.origin, Origin::Prefix | Origin::System) && found.toolkit.nvcc.is_none();
        match winner {
            Some(winner) if yields && found.major() == winner.major() && winner.toolkit.nvcc.is_some() => {
                "it has no nvcc, and the chosen toolkit is complete".into()
            }
            _ if own.is_some_and(|own| own.major() != found.major()) => "the prefix has another major".into(),
            Some(winner) if winner.install.source.origin == Origin::System => {
                "the `cuda` link or a newer release comes first".into()
            }
            Some(winner) => format!("the one from {} comes first", winner.install.source.origin.in_words()),
            None => "it cannot compile cuda_runtime.h".into(),
        }
    }

    /// A cross build takes the build machine's tools of the same release. Another release's nvcc is one to guard against.
    fn find_nvcc_elsewhere(&self, toolkit: &mut Toolkit) {
        let mut with_nvcc = self.found.iter().map(|found| &found.toolkit).filter(|other| other.nvcc.is_some());
        let is_cross = toolkit.platform != self.context.host.platform();
        match with_nvcc.clone().find(|other| is_cross && other.version.release() == toolkit.version.release()) {
            Some(tools) => {
                toolkit.nvcc.clone_from(&tools.nvcc);
                toolkit.tools.clone_from(&tools.tools);
                toolkit.components.retain(|component| component.spec.file.is_none());
                toolkit
                    .components
                    .splice(..0, tools.components.iter().filter(|component| component.spec.file.is_some()).cloned());
            }
            None => {
                let foreign = with_nvcc.find(|other| other.version.release() != toolkit.version.release());
                toolkit.foreign_nvcc = foreign.and_then(|other| other.nvcc.clone());
            }
        }
    }
}

/// The first that has headers, or else the first.
fn most_promising<'f>(found: impl Iterator<Item = &'f Inspected>) -> Option<&'f Inspected> {
    found.min_by_key(|found| !found.has_headers())
}

impl Inspected {
    fn version(&self) -> Option<&Version> {
        Some(&self.toolkit.version).filter(|version| version.major() > 0)
    }

    fn major(&self) -> u32 {
        self.toolkit.version.major()
    }

    fn has_headers(&self) -> bool {
        self.version().is_some() && self.toolkit.component("driver").is_some()
    }

    fn compiles_runtime(&self) -> bool {
        self.toolkit.header("cuda_runtime.h").is_some() && self.toolkit.component("crt").is_some()
    }

    fn is_complete(&self) -> bool {
        self.compiles_runtime() && ["nvcc", "cudart"].iter().all(|name| self.toolkit.component(name).is_some())
    }
}
