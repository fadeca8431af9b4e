//! The components of a toolkit that are of another release than its headers.

use itertools::Itertools;

use super::candidate::{Contents, ToolkitCandidate};
use super::libraries;
use crate::catalog::Tie;
use crate::{Component, Defect, Need, Problem, ProblemKind, Version};

pub(crate) struct Mixture<'a> {
    candidate: &'a ToolkitCandidate,
    release: Version,
    /// Those that break every build.
    fatal: Vec<(&'a Component, Version)>,
    /// Those that work until a newer call is used.
    risky: Vec<(&'a Component, Version)>,
}

impl<'a> Mixture<'a> {
    /// `None` if there is no `cuda.h` to compare with.
    pub(crate) fn in_toolkit(candidate: &'a ToolkitCandidate) -> Option<Self> {
        let contents = &candidate.contents;
        let release = contents.component("driver")?.version.as_ref()?.release();
        let (mut fatal, mut risky) = (Vec::new(), Vec::new());
        for component in &contents.components {
            let Some(version) = other_release(contents, component, &release) else { continue };
            let breaks_nvcc = component.spec.release == Some(Tie::Compiler) && candidate.has_nvcc();
            if breaks_nvcc || version.major() != release.major() {
                fatal.push((component, version));
            } else {
                risky.push((component, version));
            }
        }
        Some(Self { candidate, release, fatal, risky })
    }

    pub(crate) fn fatal(&self) -> Option<Problem> {
        self.problem(&self.fatal)
    }

    pub(crate) fn risky(&self) -> Option<Problem> {
        self.problem(&self.risky)
    }

    /// The components that are of another release.
    pub(crate) fn components(&self) -> impl Iterator<Item = &'a Component> {
        self.fatal.iter().chain(&self.risky).map(|(component, _)| *component)
    }

    fn problem(&self, mismatched: &[(&Component, Version)]) -> Option<Problem> {
        if mismatched.is_empty() {
            return None;
        }
        let describe = |(component, version): &(&Component, Version)| {
            let place = component.path.as_ref().map(|path| format!(" ({path})")).unwrap_or_default();
            format!("{} is {version}{place}", component.title())
        };
        let list = mismatched.iter().map(describe).join(", ");
        let message = format!("{} mixes releases: cuda.h is {}, but {list}", self.candidate.source.path, self.release);
        let needs = self.components().map(|component| Need::new(component.name(), Defect::WrongVersion)).collect();
        Some(Problem::new(ProblemKind::MixedRelease, message).with_shortfall(self.candidate.shortfall(needs)))
    }
}

/// The version that a component's library or its header states, if that has to be of `release` and is not.
fn other_release(contents: &Contents, component: &Component, release: &Version) -> Option<Version> {
    match component.spec.release? {
        Tie::Loose => return None,
        Tie::Compiler => {}
        Tie::Runtime => {
            let library = component.spec.libraries.first().and_then(|main| contents.library(&main.name));
            if let Some(of_file) = library.and_then(libraries::version) {
                // A name with no patch number is a SONAME, which tells only the major.
                let tells_minor = of_file.patch() > 0;
                if of_file.major() != release.major() || (tells_minor && of_file.release() != *release) {
                    return Some(of_file);
                }
            }
        }
    }
    component.version.clone().filter(|version| version.release() != *release)
}
