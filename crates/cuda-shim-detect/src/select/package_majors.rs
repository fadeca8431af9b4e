//! The CUDA majors that the prefix's packages ask of the toolkit, where no PyTorch and no request decides.

use std::fmt;

use crate::catalog::releases_for;
use crate::inspect::candidate::ToolkitCandidate;
use crate::packages::InstalledPackages;
use crate::{Origin, Requirement, Version};

/// The majors of the packages that are each built for one.
#[derive(Clone)]
pub(super) struct PackageMajors {
    majors: Vec<u32>,
    /// The first package of the newest of those majors, which is the one to install.
    newest: (String, u32),
}

impl PackageMajors {
    /// `None` if no package tells a major, or if a toolkit is settled on. Another major's packages then get libraries only.
    pub(super) fn of(packages: &InstalledPackages, candidates: &[ToolkitCandidate]) -> Option<Self> {
        let usable = || candidates.iter().filter(|candidate| candidate.has_headers());
        let own = || usable().filter(|candidate| candidate.source.origin == Origin::Prefix);
        // These two cases need no package to be read.
        let own_major = own().next().map(ToolkitCandidate::major);
        if own().any(ToolkitCandidate::has_nvcc) || own_major.is_some_and(|major| own().all(|it| it.major() == major)) {
            return None;
        }
        let by_package: Vec<_> = packages.majors().collect();
        let (package, major) = by_package.iter().rev().max_by_key(|(_, major)| *major)?;
        let needed = Self {
            majors: by_package.iter().map(|(_, major)| *major).collect(),
            newest: (package.name.clone(), *major),
        };

        let is_settled =
            usable().any(|candidate| matches!(candidate.source.origin, Origin::Prefix | Origin::Remembered));
        let has_better = match own_major {
            Some(_) => own().any(|candidate| needed.allows(candidate)),
            None => usable().any(|candidate| needed.allows(candidate)),
        };
        // A settled toolkit stays until one of the packages' major is there.
        if is_settled && !has_better {
            return None;
        }
        Some(needed)
    }

    pub(super) fn allows(&self, candidate: &ToolkitCandidate) -> bool {
        candidate.major().is_none_or(|major| self.majors.contains(&major))
    }

    /// The releases to install, the best first.
    pub(super) fn releases(&self) -> Vec<Version> {
        releases_for(Some(&Requirement::of_major(self.newest.1)), None)
    }
}

impl fmt::Display for PackageMajors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is built for CUDA {}", self.newest.0, self.newest.1)
    }
}
