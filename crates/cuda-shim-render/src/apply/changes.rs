//! Compares a plan with a prefix, and lists the steps between them.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::survey::{Found, Survey, Way, parent};
use super::{Installation, block, disk, fingerprint};
use crate::apply::manifest::{Manifest, Owned};
use crate::apply::plan::{Entry, Plan};
use crate::paths::{MANIFEST, STATE};
use crate::{Error, Result};

/// One step on one path. Steps are taken in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Remove,
    /// Take our block out of a script. It needs disk space, so it follows the removals.
    RemoveBlock,
    /// Put back what `--force` moved aside.
    Restore,
    RemoveFolder,
    MakeFolder,
    /// Move someone else's file aside.
    Save,
    Create,
    Replace,
    Stamp,
}

/// A path that is left as it is, although the plan differs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kept {
    /// From the prefix.
    pub path: String,
    pub reason: Reason,
}

/// Why a path is left as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// cuda-shim did not write it.
    Foreign,
    /// It was changed after cuda-shim wrote it.
    Edited,
    /// A file, or a link out of the prefix, is on the way to it.
    Unreachable,
    /// `--force` moved it aside, and something else has taken its place since.
    Displaced,
}

/// The steps from a prefix as it is to what a plan asks for.
#[derive(Debug, Default)]
pub struct Changes {
    /// Paths from the prefix, in the order of work.
    pub steps: Vec<(String, Action)>,
    pub kept: Vec<Kept>,
    /// The paths that an interrupted change may have left a draft beside.
    pub(super) drafts: Vec<String>,
    /// The programs that are only exchanged for another build. No build tool reads them.
    replaced_programs: Vec<String>,
    /// What is owned afterwards.
    pub(super) owned: Owned,
    /// The manifest to write, if it differs.
    pub(super) manifest: Option<Manifest>,
}

impl Changes {
    /// Whether nothing at all would be written.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.manifest.is_none()
    }

    /// Whether every file that build tools read is already right. Stamps, the program and the manifest may still lag.
    pub fn files_are_current(&self) -> bool {
        self.steps.iter().all(|(path, action)| *action == Action::Stamp || self.replaced_programs.contains(path))
    }

    pub(super) fn between(installation: &Installation, plan: &Plan, force: bool, keeps_manifest: bool) -> Result<Self> {
        let mut comparison = Comparison {
            installation,
            survey: Survey::new(installation),
            changes: Self::default(),
            needed: BTreeSet::new(),
            force,
        };
        if keeps_manifest {
            if let Way::Blocked(by) = comparison.survey.way(STATE)? {
                return Err(Error::Obstructed(installation.prefix.join(by)));
            }
            comparison.need_folder(STATE)?;
        }
        for path in installation.owned.files.keys() {
            comparison.release(path, plan.get(path))?;
        }
        for (path, entry) in plan.entries() {
            comparison.place(path, entry)?;
        }
        comparison.settle_saved()?;
        comparison.release_folders()?;
        if installation.was_interrupted {
            comparison.find_drafts()?;
        }
        let mut changes = comparison.changes;
        changes.renew_stamps(plan);
        changes.steps.sort_by(order_of_work);
        changes.steps.dedup();
        Ok(changes)
    }

    /// Stamps are taken away for the length of any change, so each of ours is written again.
    fn renew_stamps(&mut self, plan: &Plan) {
        if self.files_are_current() {
            return;
        }
        for (path, entry) in plan.entries() {
            if matches!(entry, Entry::Stamp(_)) && self.owned.files.contains_key(path) {
                self.steps.push((path.to_owned(), Action::Stamp));
            }
        }
    }
}

fn order_of_work((a, action): &(String, Action), (b, other): &(String, Action)) -> Ordering {
    action.cmp(other).then_with(|| match action {
        // Inner folders go first.
        Action::RemoveFolder => b.cmp(a),
        // Our own folder is filled before anything outside it can lead there.
        Action::Create => (!a.starts_with(STATE), a).cmp(&(!b.starts_with(STATE), b)),
        _ => a.cmp(b),
    })
}

struct Comparison<'a> {
    installation: &'a Installation,
    survey: Survey<'a>,
    changes: Changes,
    /// The folders that the plan's paths are in.
    needed: BTreeSet<String>,
    force: bool,
}

impl Comparison<'_> {
    fn step(&mut self, path: &str, action: Action) {
        self.changes.steps.push((path.to_owned(), action));
    }

    fn keep(&mut self, path: &str, reason: Reason) {
        self.changes.kept.push(Kept { path: path.to_owned(), reason });
    }

    /// Looks at a path that the manifest lists. No link may lead from there out of the prefix.
    fn listed(&mut self, path: &str) -> Result<Found> {
        match self.survey.at(path)? {
            Found::Unreachable(by) if self.installation.prefix.join(&by).is_dir() => Err(Error::Damaged {
                path: self.installation.prefix.join(MANIFEST),
                cause: format!("it names {path}, which is outside the prefix, since {by} is a link"),
            }),
            found => Ok(found),
        }
    }

    /// Removes an owned file that the plan no longer has.
    fn release(&mut self, path: &str, planned: Option<&Entry>) -> Result<()> {
        if planned.is_some_and(|entry| *entry != Entry::Folder) {
            return Ok(());
        }
        match self.listed(path)? {
            Found::Nothing | Found::Unreachable(_) | Found::Folder => {}
            found if self.survey.is_ours(path, &found) => self.step(path, Action::Remove),
            Found::File { contents, .. } if self.installation.owned.files[path] == fingerprint::BLOCK => {
                if block::replaced(path.into(), &contents, None) != contents {
                    self.step(path, Action::RemoveBlock);
                }
            }
            _ => self.keep(path, Reason::Edited),
        }
        Ok(())
    }

    fn place(&mut self, path: &str, entry: &Entry) -> Result<()> {
        let Some(print) = fingerprint::of_entry(entry, &self.installation.prefix) else {
            return self.need_folder(path);
        };
        let earlier = self.installation.owned.files.get(path);
        let found = self.survey.at_place_of(path, entry)?;
        let is_right = found.is(entry, path);
        let write = |fresh: Action| if matches!(entry, Entry::Stamp(_)) { Action::Stamp } else { fresh };
        match (&found, entry) {
            // Another owner's identical link stays theirs. Our very text can only be left from a lost manifest.
            (_, Entry::Link(_) | Entry::HardLink { .. })
                if is_right && earlier.is_none() && !path.starts_with(STATE) =>
            {
                return Ok(());
            }
            _ if is_right => {}
            (Found::Unreachable(_), _) => {
                self.keep(path, Reason::Unreachable);
                return Ok(());
            }
            (Found::File { .. }, Entry::Block(_)) => self.step(path, Action::Replace),
            (_, Entry::Block(_)) => {
                self.keep(path, Reason::Foreign);
                return Ok(());
            }
            (Found::Nothing, _) => self.step(path, write(Action::Create)),
            (Found::Folder, _) if self.installation.owned.folders.contains(path) => {
                self.step(path, write(Action::Create))
            }
            // Its folder is ours alone, so this is an earlier copy even if no manifest lists it.
            (Found::Unread { .. }, Entry::Program { .. }) => {
                self.step(path, Action::Replace);
                self.changes.replaced_programs.push(path.to_owned());
            }
            _ if self.survey.is_ours(path, &found) => self.step(path, write(Action::Replace)),
            // Saving what a lost manifest left behind would have `uninstall` put it back.
            (Found::File { contents, .. }, _)
                if self.force && self.installation.manifest.is_none() && says_it_is_ours(contents) =>
            {
                self.step(path, write(Action::Replace));
            }
            _ if self.force => {
                self.step(path, Action::Save);
                self.step(path, write(Action::Create));
                self.changes.owned.saved.insert(path.to_owned());
            }
            _ => {
                self.keep(path, if earlier.is_some() { Reason::Edited } else { Reason::Foreign });
                // It is ours again if the edit is undone.
                self.changes.owned.files.extend(earlier.map(|prints| (path.to_owned(), prints.clone())));
                return self.need_folder(parent(path));
            }
        }
        self.changes.owned.files.insert(path.to_owned(), print);
        self.need_folder(parent(path))
    }

    fn need_folder(&mut self, folder: &str) -> Result<()> {
        if folder.is_empty() || self.needed.contains(folder) {
            return Ok(());
        }
        self.needed.insert(folder.to_owned());
        let is_missing = matches!(self.survey.way(folder)?, Way::Missing);
        if is_missing {
            self.step(folder, Action::MakeFolder);
        }
        if is_missing || self.installation.owned.folders.contains(folder) {
            self.changes.owned.folders.insert(folder.to_owned());
        }
        self.need_folder(parent(folder))
    }

    /// Puts back each saved file whose place is no longer needed.
    fn settle_saved(&mut self) -> Result<()> {
        for path in &self.installation.owned.saved {
            let saved = disk::saved_name(path);
            if matches!(self.listed(&saved)?, Found::Nothing | Found::Unreachable(_)) {
                continue;
            }
            let found = self.survey.at(path)?;
            if self.changes.owned.files.contains_key(path) {
                self.changes.owned.saved.insert(path.clone());
            } else if matches!(found, Found::Nothing) || self.survey.is_ours(path, &found) {
                self.step(path, Action::Restore);
            } else {
                self.keep(&saved, Reason::Displaced);
            }
        }
        Ok(())
    }

    /// Lists the paths that an interrupted change may have been writing.
    fn find_drafts(&mut self) -> Result<()> {
        for path in self.installation.owned.files.keys().map(String::as_str).chain([MANIFEST]) {
            if matches!(self.survey.way(parent(path))?, Way::Open) {
                self.changes.drafts.push(path.to_owned());
            }
        }
        Ok(())
    }

    fn release_folders(&mut self) -> Result<()> {
        for folder in &self.installation.owned.folders {
            if !self.needed.contains(folder) && matches!(self.listed(folder)?, Found::Folder) {
                self.step(folder, Action::RemoveFolder);
            }
        }
        Ok(())
    }
}

/// Whether a file starts with the line that every generated one has.
fn says_it_is_ours(contents: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&contents[..contents.len().min(64)]);
    ["Generated by cuda-shim", "Written by cuda-shim"].iter().any(|mark| start.contains(mark))
}
