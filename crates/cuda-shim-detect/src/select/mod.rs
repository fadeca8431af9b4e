//! Chooses one toolkit and its add-ons, and records why each other candidate lost.

pub(crate) mod addons;
mod failures;
mod join;
mod package_majors;
mod problems;
mod rejection;
mod toolkit;

use rejection::Rejection;
pub(crate) use toolkit::ToolkitSelector;

use crate::locate::Context;
use crate::locate::search::Search;
use crate::model::candidate::Candidate;
use crate::packages::InstalledPackages;
use crate::{Host, Origin, inspect};

/// What has a say in the choice besides the request.
pub(crate) struct Criteria<'a> {
    pub(crate) packages: &'a InstalledPackages,
    /// The components that `fix` wants beyond the request. They have no say in which toolkit is chosen.
    pub(crate) aim: Option<&'a [&'a str]>,
    /// The shell that builds start from, even where it may not choose the toolkit.
    pub(crate) shell: &'a Host,
    /// Whether an earlier install has chosen, so that no toolkit of the system's counts unless it is remembered.
    pub(crate) repeats_install: bool,
}

impl Criteria<'_> {
    /// A prefix has to work without its user's home folder, so it takes from the data folder only what `--cuda` finds.
    fn admits(&self, context: &Context, origin: &Origin) -> bool {
        if self.repeats_install && *origin == Origin::System {
            return false;
        }
        *origin != Origin::Data || context.prefix.is_none() || (context.request.cuda.is_some() && self.aim.is_none())
    }
}

/// Adds to `candidates`, as rejected, the installs of `search` that are not among them.
pub(crate) fn list_unrecorded(context: &Context, search: &Search, candidates: &mut Vec<Candidate>) {
    for install in &search.installs {
        let is_listed =
            |name: &str| candidates.iter().any(|known| known.name == name && known.source.path == install.path);
        let mut found = Vec::new();
        if install.may_hold_toolkit && !is_listed("cuda") {
            let toolkit = inspect::toolkit::inspect(context, install);
            found.extend(toolkit.map(|toolkit| ("cuda", toolkit.has_nvcc(), toolkit.version)));
        }
        for spec in context.catalog.addons().filter(|spec| install.may_hold_addons && !is_listed(&spec.name)) {
            let addon = inspect::addon::inspect(context, install, spec);
            found.extend(addon.map(|addon| (spec.name.as_str(), false, addon.component.version)));
        }
        candidates.extend(found.into_iter().map(|(name, has_nvcc, version)| Candidate {
            name: name.to_owned(),
            version,
            source: install.source(),
            has_nvcc,
            lost_because: Some(Rejection::NotRecorded.to_string()),
            joined: false,
        }));
    }
}
