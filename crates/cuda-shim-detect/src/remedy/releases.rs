//! Which CUDA release to install.

use crate::{Requirement, Version, catalog};

/// The releases to suggest where nothing decides, the best first. Every driver of a major runs its first release.
const USUAL: [[u32; 2]; 3] = [[13, 0], [12, 9], [11, 8]];

/// The releases that packages are known to exist for, newest first.
pub fn known_releases() -> impl Iterator<Item = &'static Version> {
    catalog::releases().iter().rev().map(|release| &release.name)
}

/// The release to install for a request, given the one that the prefix's packages need. `None` if there is no such release.
pub fn release_for(wanted: Option<&Requirement>, needed: Option<&Version>) -> Option<Version> {
    let Some(wanted) = wanted else { return Some(needed.map_or(Version::new(USUAL[0]), Version::release)) };
    let preferred = needed.map(Version::release).into_iter().chain(USUAL.map(Version::new));
    // NVIDIA may have made releases since this list.
    let unlisted = wanted.lowest().map(Version::release).filter(|lowest| known_releases().all(|known| known < lowest));
    preferred.chain(known_releases().cloned()).chain(unlisted).find(|release| wanted.allows_release(release))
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
