//! Chooses the toolkit.

use std::cmp::Reverse;

use super::join::join_all;
use super::package_majors::PackageMajors;
use super::{Criteria, Rejection, problems};
use crate::inspect::candidate::ToolkitCandidate;
use crate::inspect::completeness::{compiles_kernels, compiles_runtime};
use crate::inspect::toolkit::inspect;
use crate::locate::Context;
use crate::locate::search::Search;
use crate::locate::{self, Packager, foreign_nvcc};
use crate::{Candidate, Choice, Origin, Problem, Toolkit, Version};

/// The toolkits that a search found, in the order of preference, and the rejections so far.
pub(crate) struct ToolkitSelector<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) criteria: &'a Criteria<'a>,
    pub(super) search: &'a Search,
    pub(super) candidates: Vec<ToolkitCandidate>,
    /// One for each candidate.
    pub(super) rejections: Vec<Option<Rejection>>,
    /// The release that the prefix's PyTorch is built for.
    pub(super) torch: Option<Version>,
    /// The majors that the prefix's packages are built for, where neither PyTorch nor the request decides.
    pub(super) packages: Option<PackageMajors>,
}

impl<'a> ToolkitSelector<'a> {
    pub(crate) fn new(context: &'a Context<'a>, criteria: &'a Criteria<'a>, search: &'a Search) -> Self {
        let mut candidates: Vec<ToolkitCandidate> = Vec::new();
        for install in search.installs.iter().filter(|install| install.may_hold_toolkit) {
            if candidates.iter().all(|known| known.source.path != install.path) {
                candidates.extend(inspect(context, install));
            }
        }
        // These come last, in the order in which their folders are listed.
        let first_unranked =
            candidates.partition_point(|it| !matches!(it.source.origin, Origin::System | Origin::Data));
        candidates[first_unranked..].sort_by_key(|candidate| {
            let is_default = Some(&candidate.source.path) == search.system_default.as_ref();
            (candidate.source.origin == Origin::Data, Reverse(is_default), Reverse(candidate.version.clone()))
        });
        let torch = context.prefix.and_then(|prefix| prefix.torch_cuda());
        let candidates = join_all(context, criteria, candidates);
        let packages_decide =
            torch.is_none() && context.request.cuda.is_none() && context.platform == context.host.platform();
        let packages = if packages_decide { PackageMajors::of(criteria.packages, &candidates) } else { None };
        Self { context, criteria, search, rejections: vec![None; candidates.len()], candidates, torch, packages }
    }

    /// The chosen toolkit without add-ons. Its problems are added to `problems`, and every install to `listing`.
    pub(crate) fn select(
        mut self,
        listing: &mut Vec<Candidate>,
        problems: &mut Vec<Problem>,
    ) -> Result<Toolkit, Problem> {
        for index in 0..self.candidates.len() {
            let candidate = &self.candidates[index];
            self.rejections[index] =
                self.rejection_by_request(candidate).or_else(|| self.fault(candidate).map(Rejection::Fault));
        }
        let winner = self.winner();
        if let Ok(winner) = winner {
            self.reject_all_but(winner);
        }
        listing.extend(self.candidates.iter().zip(&self.rejections).map(|(candidate, rejection)| Candidate {
            name: "cuda".into(),
            version: candidate.version.clone(),
            source: candidate.source.clone(),
            has_nvcc: candidate.has_nvcc(),
            lost_because: rejection.as_ref().map(Rejection::to_string),
            joined: matches!(rejection, Some(Rejection::Joined)),
        }));
        self.finish(winner?, problems)
    }

    fn rejection_by_request(&self, candidate: &ToolkitCandidate) -> Option<Rejection> {
        if !self.criteria.admits(self.context, &candidate.source.origin) {
            let is_fetched = candidate.source.origin == Origin::Data;
            return Some(if is_fetched { Rejection::InDataFolder } else { Rejection::NotRecorded });
        }
        match (&self.context.request.cuda, &self.torch) {
            (Some(Choice::Path(_)), _) => (candidate.source.origin != Origin::Choice).then_some(Rejection::NotNamed),
            (Some(Choice::Version(wanted)), _) => {
                let version = candidate.version.as_ref();
                let is_accepted =
                    version.is_some_and(|it| wanted.accepts_toolkit(it, candidate.release_number.as_ref()));
                (!is_accepted).then(|| Rejection::Version(wanted.clone()))
            }
            (None, Some(torch)) if candidate.major().is_some_and(|major| major != torch.major()) => {
                Some(Rejection::TorchMajor(torch.clone()))
            }
            (None, _) => self.packages.clone().filter(|needed| !needed.allows(candidate)).map(Rejection::PackageMajor),
        }
    }

    fn winner(&mut self) -> Result<usize, Problem> {
        if let Some(Choice::Path(path)) = &self.context.request.cuda {
            let named = self.first_with_headers(self.eligible()).ok_or_else(|| self.nothing_at(path))?;
            return self.unless_faulty(named);
        }
        let of_prefix = self.eligible().filter(|&index| self.candidates[index].source.origin == Origin::Prefix);
        if let Some(own) = self.first_with_headers(of_prefix) {
            return self.prefix_or_fallback(own);
        }
        // Where every toolkit has a fault, the first one's is the most useful to report.
        let first = self.preferred(self.remaining(), None).or_else(|| self.first_with_headers(self.eligible()));
        let first = first.ok_or_else(|| self.nothing_eligible())?;
        // The user did not name a system install, so one without nvcc loses to a complete toolkit of its major.
        let may_fall_back =
            self.candidates[first].source.origin == Origin::System && !self.candidates[first].has_nvcc();
        if may_fall_back && let Some(complete) = self.fall_back_from(first) {
            return Ok(complete);
        }
        self.unless_faulty(first)
    }

    /// The prefix's toolkit or, where that lacks nvcc or a required component, a complete one of its major.
    fn prefix_or_fallback(&mut self, own: usize) -> Result<usize, Problem> {
        let candidate = &self.candidates[own];
        // A mixture is to be mended, since builds that activate nothing still find its nvcc.
        let is_usable_or_mixed = self.rejections[own].is_none() || self.fatal_mixture(candidate).is_some();
        let keeps_own = candidate.has_nvcc() && is_usable_or_mixed;
        if !keeps_own && let Some(complete) = self.fall_back_from(own) {
            return Ok(complete);
        }
        let major = self.candidates[own].major();
        let fault = match self.unless_faulty(own) {
            Err(problem) => Some(self.with_alternative(problem)),
            Ok(_) => self.mixes_majors(&self.candidates[own]),
        };
        for (other, rejection) in self.candidates.iter().zip(&mut self.rejections) {
            if other.major() != major {
                rejection.get_or_insert(Rejection::PrefixMajor);
            }
        }
        let Some(fault) = fault else { return Ok(own) };
        self.rejections[own].get_or_insert_with(|| Rejection::Fault(fault.clone()));
        self.reject_all_but(own);
        Err(fault)
    }

    /// The problem, if builds would take the headers that the prefix's toolkit lacks from an install of another major.
    fn mixes_majors(&self, own: &ToolkitCandidate) -> Option<Problem> {
        if compiles_runtime(&own.contents) || self.context.request.cuda.is_some() {
            return None;
        }
        // No build finds by itself the wheels of a second major, or what `fix` has fetched.
        let is_visible = |other: &ToolkitCandidate| {
            let is_own_wheels =
                other.source.origin == Origin::Prefix && locate::packager(other.source.layout) == Packager::Pip;
            !is_own_wheels && !other.source.is_fetched()
        };
        let other = self
            .candidates
            .iter()
            .find(|other| other.major() != own.major() && other.has_headers() && is_visible(other))?;
        Some(self.incomplete_prefix(own, other))
    }

    /// The best complete toolkit of the same major. If there is one, the candidate at `from` loses to it.
    fn fall_back_from(&mut self, from: usize) -> Option<usize> {
        let incomplete = &self.candidates[from];
        let complete = self.remaining().filter(|&index| {
            let other = &self.candidates[index];
            other.major() == incomplete.major() && compiles_kernels(self.context, &other.contents)
        });
        let own_release = if incomplete.source.origin == Origin::Prefix { incomplete.release() } else { None };
        let complete = self.preferred(complete, own_release.as_ref())?;
        self.rejections[from].get_or_insert(Rejection::NoNvcc);
        if let Some(release) = own_release.filter(|own| self.candidates[complete].release().as_ref() == Some(own)) {
            for index in (0..complete).filter(|&index| self.candidates[index].major() == Some(release.major())) {
                self.rejections[index].get_or_insert(Rejection::PrefixRelease(release.clone()));
            }
        }
        Some(complete)
    }

    /// The first of the prefix's release, else the first of PyTorch's, else the first.
    fn preferred(&self, indices: impl Iterator<Item = usize>, own_release: Option<&Version>) -> Option<usize> {
        let torch = self.torch.as_ref().map(Version::release);
        indices.min_by_key(|&index| {
            let release = self.candidates[index].release();
            (release.as_ref() != own_release, release != torch)
        })
    }

    /// Records why each candidate that has nothing wrong with it lost to `winner`.
    fn reject_all_but(&mut self, winner: usize) {
        let chosen = &self.candidates[winner];
        let torch = self.torch.as_ref().filter(|torch| chosen.release() == Some(torch.release()));
        let own =
            self.candidates.iter().find(|own| own.source.origin == Origin::Prefix && own.major() == chosen.major());
        for (index, other) in self.candidates.iter().enumerate().filter(|(index, _)| *index != winner) {
            if chosen.joined.contains(&other.source) && self.rejections[winner].is_none() {
                self.rejections[index] = Some(Rejection::Joined);
            }
            let came_earlier = index < winner;
            let rejection = if own.is_some() && other.major() != chosen.major() {
                Rejection::PrefixMajor
            } else if let Some(torch) = torch
                && came_earlier
                && other.release() != chosen.release()
            {
                Rejection::TorchRelease(torch.clone())
            } else if came_earlier && !other.has_nvcc() {
                Rejection::NoNvcc
            } else {
                Rejection::Outranked(chosen.source.origin.clone())
            };
            self.rejections[index].get_or_insert(rejection);
        }
    }

    /// The candidates that the request allows, with a fault or not.
    fn eligible(&self) -> impl Iterator<Item = usize> {
        (0..self.candidates.len())
            .filter(|&index| !self.rejections[index].as_ref().is_some_and(Rejection::is_by_request))
    }

    /// The candidates that nothing has rejected so far.
    pub(super) fn remaining(&self) -> impl Iterator<Item = usize> {
        (0..self.candidates.len()).filter(|&index| self.rejections[index].is_none())
    }

    /// The first that has headers, or else the first.
    fn first_with_headers(&self, indices: impl Iterator<Item = usize>) -> Option<usize> {
        indices.min_by_key(|&index| !self.candidates[index].has_headers())
    }

    fn unless_faulty(&self, index: usize) -> Result<usize, Problem> {
        match &self.rejections[index] {
            Some(Rejection::Fault(problem)) => Err(problem.clone()),
            _ => Ok(index),
        }
    }

    fn finish(mut self, winner: usize, problems: &mut Vec<Problem>) -> Result<Toolkit, Problem> {
        let context = self.context;
        let mut chosen = self.candidates.remove(winner);
        if !chosen.has_nvcc() && context.platform != context.host.platform() {
            self.borrow_tools(&mut chosen);
        }
        let foreign = if chosen.has_nvcc() { None } else { self.foreign_nvcc(&chosen) };
        problems.extend(problems::of_chosen(
            context,
            self.criteria.aim,
            &chosen,
            &self.candidates,
            foreign.as_ref(),
            self.torch.as_ref(),
        ));
        let toolkit = chosen.into_toolkit(context.platform).ok_or_else(|| self.nothing_eligible())?;
        Ok(Toolkit { torch: self.torch, foreign_nvcc: foreign, ..toolkit })
    }

    /// A cross build takes the build machine's tools of the same release.
    fn borrow_tools(&self, chosen: &mut ToolkitCandidate) {
        let Some(other) = self.candidates.iter().find(|other| other.has_nvcc() && other.release() == chosen.release())
        else {
            return;
        };
        let (own, theirs) = (&mut chosen.contents, &other.contents);
        own.nvcc.clone_from(&theirs.nvcc);
        own.tools.clone_from(&theirs.tools);
        own.components.retain(|component| component.spec.file.is_none());
        own.components.splice(..0, theirs.components.iter().filter(|component| component.spec.file.is_some()).cloned());
    }

    /// Another release's nvcc that a build could find. The shell counts even where it may not choose the toolkit.
    fn foreign_nvcc(&self, chosen: &ToolkitCandidate) -> Option<crate::Nvcc> {
        let release = chosen.release()?;
        foreign_nvcc(self.criteria.shell, &release).or_else(|| {
            let others = self.candidates.iter().filter(|other| other.release().is_some_and(|it| it != release));
            others.filter(|other| !other.source.is_fetched()).find_map(|other| other.contents.nvcc.clone())
        })
    }
}
