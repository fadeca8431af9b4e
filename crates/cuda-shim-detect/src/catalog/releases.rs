//! Which CUDA release to install.

use itertools::Itertools;
use serde::Deserialize;

use super::BUILT_IN;
use crate::{Requirement, Version};

/// A CUDA release that packages exist for.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Release {
    name: Version,
    /// The components that no earlier release has.
    #[serde(default)]
    adds: Vec<String>,
}

/// The releases to suggest where nothing decides, the best first. Every driver of a major runs its first release.
const USUAL: [[u32; 2]; 3] = [[13, 0], [12, 9], [11, 8]];

/// The releases that packages are known to exist for, newest first.
pub fn known_releases() -> impl Iterator<Item = &'static Version> {
    BUILT_IN.release.iter().rev().map(|release| &release.name)
}

/// The first release that has a component, if some earlier ones do not.
pub fn first_release_with(component: &str) -> Option<&'static Version> {
    BUILT_IN.release.iter().find(|release| release.adds.iter().any(|name| name == component)).map(|it| &it.name)
}

/// The releases that meet a request, the best first. `needed` is the one that the prefix's packages are built for.
pub fn releases_for(wanted: Option<&Requirement>, needed: Option<&Version>) -> Vec<Version> {
    let allows = |release: &Version| wanted.is_none_or(|wanted| wanted.allows_release(release));
    if let Some(needed) = needed.map(Version::release).filter(allows) {
        return vec![needed];
    }
    // NVIDIA may have made releases since this list.
    let lowest = wanted.and_then(Requirement::lowest).map(Version::release);
    let unlisted = lowest.filter(|lowest| known_releases().all(|known| known < lowest));
    USUAL
        .map(Version::new)
        .into_iter()
        .chain(known_releases().cloned())
        .chain(unlisted)
        .filter(allows)
        .unique()
        .collect()
}

/// The first of [`releases_for`].
pub fn release_for(wanted: Option<&Requirement>, needed: Option<&Version>) -> Option<Version> {
    releases_for(wanted, needed).into_iter().next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_release_meets_the_request_and_exists() {
        for (wanted, expected) in [
            ("13", Some("13.0")),
            (">13.0", Some("13.5")),
            ("13.0.2", Some("13.0")),
            ("<12.8", Some("11.8")),
            (">=12.6,<12.8", Some("12.6")),
            ("12.7", None),
            ("14.1", Some("14.1")),
        ] {
            let release = release_for(Some(&wanted.parse().unwrap()), None);
            assert_eq!(release.map(|release| release.to_string()).as_deref(), expected, "{wanted}");
        }
    }
}
