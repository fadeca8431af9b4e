//! Compares a plan with a prefix, and lists the steps between them.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use camino::Utf8Path;
use memchr::memmem;

use super::changes::{Action, Changes, Kept, KeptBecause};
use super::packages::PackageRecords;
use super::scanner::{FolderState, Found, Scanner, parent};
use super::{Installation, block, disk, fingerprint, leftovers};
use crate::paths::{MANIFEST, PYTHON_HOOK_BYTECODE, PYTHON_HOOK_PACKAGE, STATE};
use crate::plan::{Entry, Plan};
use crate::{Error, Result};

impl Changes {
    pub(super) fn between(installation: &Installation, plan: &Plan, force: bool, keeps_manifest: bool) -> Result<Self> {
        let mut comparison = Comparison {
            installation,
            scanner: Scanner::new(installation),
            packages: PackageRecords::of(&installation.prefix),
            changes: Self::default(),
            needed: BTreeSet::new(),
            force,
        };
        if keeps_manifest {
            if let FolderState::Blocked(by) = comparison.scanner.folder_state(STATE)? {
                return Err(Error::Obstructed(installation.prefix.join(by)));
            }
            comparison.need_folder(STATE)?;
        }
        let in_use = if keeps_manifest { leftovers::in_use(installation, plan) } else { BTreeSet::new() };
        for path in installation.owned.files.keys() {
            if in_use.contains(path.as_str()) {
                comparison.retain(path)?;
            } else {
                comparison.remove_unplanned(path, plan.get(path))?;
            }
        }
        for (path, entry) in plan.entries() {
            comparison.place(path, entry)?;
        }
        for path in &installation.owned.saved {
            comparison.review_saved(path)?;
        }
        comparison.remove_unneeded_folders()?;
        if installation.was_interrupted {
            comparison.find_drafts()?;
        }
        let mut changes = comparison.changes;
        changes.renew_stamps(plan);
        changes.steps.sort_by(step_order);
        changes.steps.dedup();
        Ok(changes)
    }

    /// Stamps are taken away for the length of any change, so each of ours is written again.
    fn renew_stamps(&mut self, plan: &Plan) {
        if self.files_are_current() {
            return;
        }
        for (path, entry) in plan.entries() {
            if entry.is_stamp() && self.owned.files.contains_key(path) {
                self.steps.push((path.to_owned(), Action::Stamp));
            }
        }
    }
}

fn step_order((a, action): &(String, Action), (b, other): &(String, Action)) -> Ordering {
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
    scanner: Scanner<'a>,
    packages: PackageRecords<'a>,
    changes: Changes,
    /// The folders that the plan's paths are in.
    needed: BTreeSet<String>,
    force: bool,
}

impl Comparison<'_> {
    fn step(&mut self, path: &str, action: Action) {
        self.changes.steps.push((path.to_owned(), action));
    }

    fn keep(&mut self, path: &str, reason: KeptBecause) {
        self.changes.kept.push(Kept { path: path.to_owned(), reason });
    }

    /// Tells the user's edit of our file from someone else's file at the same path.
    fn reason_to_keep(&self, path: &str, found: &Found) -> KeptBecause {
        if !self.installation.owned.files.contains_key(path) {
            return KeptBecause::Foreign;
        }
        // No package has files in our own folder.
        if Utf8Path::new(path).starts_with(STATE) {
            return KeptBecause::Edited;
        }
        // Every file that we write outside that folder names cuda-shim, in its heading and in its paths.
        let names_us = matches!(found, Found::File { contents, .. } if memmem::find(contents, b"cuda-shim").is_some());
        if names_us && self.packages.record_of(path).is_none() { KeptBecause::Edited } else { KeptBecause::Foreign }
    }

    /// Looks at a path that the manifest lists. No link may lead from there out of the prefix.
    fn listed(&mut self, path: &str) -> Result<Found> {
        match self.scanner.at(path)? {
            Found::Unreachable(by) if self.installation.prefix.join(&by).is_dir() => Err(Error::Damaged {
                path: self.installation.prefix.join(MANIFEST),
                cause: format!("it names {path}, which is outside the prefix, since {by} is a link"),
            }),
            found => Ok(found),
        }
    }

    /// Goes on owning a file that the plan no longer has.
    fn retain(&mut self, path: &str) -> Result<()> {
        self.listed(path)?;
        self.changes.owned.files.insert(path.to_owned(), self.installation.owned.files[path].clone());
        self.need_folder(parent(path))
    }

    /// Removes an owned file that the plan no longer has.
    fn remove_unplanned(&mut self, path: &str, planned: Option<&Entry>) -> Result<()> {
        if planned.is_some_and(|entry| *entry != Entry::Folder) {
            return Ok(());
        }
        match self.listed(path)? {
            Found::Nothing | Found::Unreachable(_) | Found::Folder => {}
            found if self.scanner.is_ours(path, &found) => self.step(path, Action::Remove),
            Found::File { contents, .. } if self.installation.owned.files[path] == fingerprint::BLOCK => {
                if block::replaced(path.into(), &contents, None) != contents {
                    self.step(path, Action::RemoveBlock);
                }
            }
            found => self.keep(path, self.reason_to_keep(path, &found)),
        }
        Ok(())
    }

    /// Lists the steps that put `entry` at `path`, or why the path is left as it is.
    fn place(&mut self, path: &str, entry: &Entry) -> Result<()> {
        let Some(fingerprint) = fingerprint::of_entry(entry, &self.installation.prefix) else {
            return self.need_folder(path);
        };
        if let Entry::File { contents, .. } = entry {
            self.installation.check_size(path, contents)?;
        }
        let earlier = self.installation.owned.files.get(path);
        let found = self.scanner.at_planned(path, entry)?;
        let is_right = found.is(entry, path);
        let write = |fresh: Action| if entry.is_stamp() { Action::Stamp } else { fresh };
        match (&found, entry) {
            // An identical link that the manifest does not list is someone else's.
            (_, Entry::Link(_) | Entry::HardLink { .. })
                if is_right && earlier.is_none() && !path.starts_with(STATE) =>
            {
                return Ok(());
            }
            // If it is not listed, an earlier install wrote it and its manifest is gone.
            _ if is_right => {}
            (Found::Unreachable(_), _) => {
                self.keep(path, KeptBecause::Unreachable);
                return Ok(());
            }
            (Found::File { contents, .. }, Entry::Block(lines)) => {
                self.installation.check_size(path, &block::replaced(path.into(), contents, Some(lines)))?;
                self.step(path, Action::Replace);
            }
            (_, Entry::Block(_)) => {
                self.keep(path, KeptBecause::Foreign);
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
            (Found::File { .. }, Entry::Watch(_) | Entry::Cache(_)) => self.step(path, Action::Stamp),
            _ if self.scanner.is_ours(path, &found) => self.step(path, write(Action::Replace)),
            (Found::File { contents, .. }, Entry::File { contents: whole, .. })
                if earlier.is_some() && is_cut_by_power_loss(contents, whole) =>
            {
                self.step(path, Action::Replace);
            }
            // An earlier install wrote it and its manifest is gone. If it were saved, `uninstall` would put it back.
            (Found::File { contents, .. }, _)
                if self.force && self.installation.manifest.is_none() && has_generated_heading(contents) =>
            {
                self.step(path, write(Action::Replace));
            }
            _ if self.force => {
                self.save(path);
                self.step(path, write(Action::Create));
            }
            _ => {
                self.keep(path, self.reason_to_keep(path, &found));
                // It is ours again if the edit is undone.
                if let Some(fingerprints) = earlier {
                    self.changes.owned.files.insert(path.to_owned(), fingerprints.clone());
                }
                return self.need_folder(parent(path));
            }
        }
        self.changes.owned.files.insert(path.to_owned(), fingerprint);
        self.need_folder(parent(path))
    }

    /// Makes `folder` and its parents where they are missing, and keeps them from being removed.
    fn need_folder(&mut self, folder: &str) -> Result<()> {
        if folder.is_empty() || self.needed.contains(folder) {
            return Ok(());
        }
        self.needed.insert(folder.to_owned());
        let is_missing = matches!(self.scanner.folder_state(folder)?, FolderState::Missing);
        if is_missing {
            self.step(folder, Action::MakeFolder);
        }
        // The Python hook's folders are ours by their name, even if the manifest that listed them is gone.
        let is_of_python_hook = [PYTHON_HOOK_PACKAGE, PYTHON_HOOK_BYTECODE].iter().any(|name| folder.ends_with(name));
        if is_missing || is_of_python_hook || self.installation.owned.folders.contains(folder) {
            self.changes.owned.folders.insert(folder.to_owned());
        }
        self.need_folder(parent(folder))
    }

    /// Moves someone else's file aside.
    fn save(&mut self, path: &str) {
        self.step(path, Action::Save);
        self.changes.owned.saved.insert(path.to_owned());
        if let Some(record) = self.packages.record_of(path) {
            self.changes.owned.saved_from.insert(path.to_owned(), record.to_owned());
        }
    }

    /// Decides whether the file that an earlier `--force` moved away from `path` stays aside, returns or goes.
    fn review_saved(&mut self, path: &str) -> Result<()> {
        let saved_path = disk::saved_name(path);
        let saved = self.listed(&saved_path)?;
        if matches!(saved, Found::Nothing | Found::Unreachable(_)) {
            return Ok(());
        }
        let found = self.scanner.at(path)?;
        let record = self.installation.owned.saved_from.get(path);
        if record.is_some_and(|record| self.is_obsolete(path, record, &saved, &found)) {
            self.step(&saved_path, Action::Remove);
            return Ok(());
        }
        if self.changes.owned.saved.contains(path) {
            // Another file is saved now, and this one gets a numbered name.
            return Ok(());
        }
        let is_empty = matches!(found, Found::Nothing);
        let was_deleted = is_empty && !self.installation.was_interrupted;
        if was_deleted && self.packages.record_of(path).is_none() {
            // Whoever deleted our file meant to delete the original. It is kept aside, as no package can restore it.
            self.keep(&saved_path, KeptBecause::Displaced);
        } else if self.changes.owned.files.contains_key(path) {
            self.changes.owned.saved.insert(path.to_owned());
            if let Some(record) = record {
                self.changes.owned.saved_from.insert(path.to_owned(), record.clone());
            }
        } else if is_empty || self.scanner.is_ours(path, &found) {
            self.step(path, Action::Restore);
        } else {
            self.keep(&saved_path, KeptBecause::Displaced);
        }
        Ok(())
    }

    /// Whether the package that a saved file came from has since been removed, upgraded or reinstalled.
    fn is_obsolete(&self, path: &str, record: &Utf8Path, saved: &Found, found: &Found) -> bool {
        match (saved, found) {
            (Found::Folder, _) => false,
            (Found::File { contents, .. }, Found::File { contents: again, .. }) if contents == again => true,
            _ if self.installation.prefix.join(record).exists() => false,
            _ => !self.scanner.is_ours(path, found) || self.packages.record_of(path).is_none(),
        }
    }

    /// Lists the paths that an interrupted change may have been writing.
    fn find_drafts(&mut self) -> Result<()> {
        for path in self.installation.owned.files.keys().map(String::as_str).chain([MANIFEST]) {
            if matches!(self.scanner.folder_state(parent(path))?, FolderState::Usable) {
                self.changes.drafts.push(path.to_owned());
            }
        }
        Ok(())
    }

    fn remove_unneeded_folders(&mut self) -> Result<()> {
        for folder in &self.installation.owned.folders {
            if !self.needed.contains(folder) && matches!(self.listed(folder)?, Found::Folder) {
                self.step(folder, Action::RemoveFolder);
            }
        }
        Ok(())
    }
}

/// Whether a file starts with the line that every generated one has.
fn has_generated_heading(contents: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&contents[..contents.len().min(64)]);
    ["Generated by cuda-shim", "Written by cuda-shim"].iter().any(|mark| start.contains(mark))
}

/// Whether only some first blocks of a file reached the disk. The others are missing, or read as zeros.
fn is_cut_by_power_loss(found: &[u8], whole: &[u8]) -> bool {
    const SECTOR: usize = 512;
    let intact = found.iter().zip(whole).take_while(|(a, b)| a == b).count() / SECTOR * SECTOR;
    found[intact..].iter().all(|byte| *byte == 0)
}
