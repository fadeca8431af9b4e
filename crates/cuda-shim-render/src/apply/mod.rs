//! The only code that writes to a prefix.
//!
//! A change first records every path that it may touch in a journal, then renames file by file, with the manifest last.
//! Whenever it stops, the next change owns the union of the old and the new, and can finish or undo it.

mod block;
mod changes;
mod comparison;
mod disk;
mod fingerprint;
mod leftovers;
mod lock;
pub mod manifest;
mod packages;

mod scanner;
#[cfg(test)]
mod tests;

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
pub use changes::{Action, Changes, Kept, KeptBecause};
use cuda_shim_detect::Host;
use cuda_shim_detect::formats::text::SIZE_LIMIT;
use disk::Writer;

pub use disk::{can_keep_owner, is_this_users};
pub use lock::Lock;

use crate::activation::{leftover_hook_plan, leftover_hooks};
use crate::apply::manifest::{Manifest, Owned, Record};
use crate::paths::{JOURNAL, MANIFEST, PACKAGE_HOOK, UNINSTALLED_MARKER};
use crate::plan::{Entry, Plan};
use crate::{Error, Result};

/// What cuda-shim owns in a prefix right now.
pub struct Installation {
    prefix: Utf8PathBuf,
    manifest: Option<Manifest>,
    was_interrupted: bool,
    owned: Owned,
    /// The prefix paths that the owned files may contain. A moved or copied prefix has more than one.
    known_prefixes: Vec<Utf8PathBuf>,
}

impl Installation {
    /// Reads the manifest and any journal. Take the [`Lock`] first if a change is to follow.
    pub fn read(prefix: &Utf8Path) -> Result<Self> {
        let (manifest, journal) = (Manifest::read(&prefix.join(MANIFEST))?, Manifest::read(&prefix.join(JOURNAL))?);
        let mut owned = Owned::default();
        let mut known_prefixes = Vec::new();
        for listed in manifest.iter().chain(&journal) {
            owned.merge(&listed.owned);
            known_prefixes.push(listed.prefix.clone());
        }
        known_prefixes.push(prefix.to_owned());
        known_prefixes.dedup();
        if manifest.is_none() {
            let (files, folders) = leftover_hooks(prefix);
            owned.folders.extend(folders);
            owned.files.extend(files.into_iter().map(|path| (path, fingerprint::ANY.to_owned())));
        }
        Ok(Self { prefix: prefix.to_owned(), manifest, was_interrupted: journal.is_some(), owned, known_prefixes })
    }

    /// The manifest of the last install that finished.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.manifest.as_ref()
    }

    /// What it takes to make the prefix hold `plan`. `force` moves other owners' files aside.
    pub fn changes(&self, plan: &Plan, record: &Record, force: bool) -> Result<Changes> {
        let mut changes = Changes::between(self, plan, force, true)?;
        let manifest = Manifest::new(&self.prefix, record.clone(), changes.owned.clone());
        if self.was_interrupted || self.manifest.as_ref() != Some(&manifest) {
            changes.manifest = Some(self.checked_text(MANIFEST, &manifest)?);
        }
        if !changes.is_empty() {
            let mut both = self.owned.clone();
            both.merge(&changes.owned);
            // The journal names the prefix path that the old files contain. `read` always adds the present one.
            let journal = Manifest::new(&self.known_prefixes[0], Record::default(), both);
            changes.journal = Some(self.checked_text(JOURNAL, &journal)?);
        }
        Ok(changes)
    }

    fn checked_text(&self, path: &str, manifest: &Manifest) -> Result<String> {
        let text = manifest.to_text();
        self.check_size(path, text.as_bytes()).map(|()| text)
    }

    /// Refuses contents that the next command could not read back.
    fn check_size(&self, path: &str, contents: &[u8]) -> Result<()> {
        if contents.len() as u64 > SIZE_LIMIT {
            return Err(Error::TooLarge(self.prefix.join(path)));
        }
        Ok(())
    }

    /// Carries out what [`Self::changes`] gave for `plan`.
    pub fn install(&self, plan: &Plan, changes: &Changes, _: &Lock) -> Result<()> {
        self.remove_uninstalled_marker()?;
        let Some(journal) = &changes.journal else {
            // A change that was killed before it began has left only this.
            return Ok(disk::remove_file(&disk::draft_of(&self.prefix.join(JOURNAL)))?);
        };
        self.writer().write_durably(&self.prefix.join(JOURNAL), journal.as_bytes())?;
        self.apply(plan, changes)?;
        Ok(disk::remove_file(&self.prefix.join(JOURNAL))?)
    }

    /// Removes all that is owned and puts back what was moved aside. An active shell keeps its deactivate hook.
    pub fn uninstall(&self, host: &Host, _: &Lock) -> Result<Changes> {
        let folders: Vec<String> = self.owned.folders.iter().cloned().collect();
        let leftover_hook = if self.owned.files.is_empty() {
            Plan::default()
        } else {
            leftover_hook_plan(&self.prefix, &folders, host)?
        };
        let changes = Changes::between(self, &leftover_hook, false, false)?;
        let (manifest, journal) = (self.prefix.join(MANIFEST), self.prefix.join(JOURNAL));
        // A rename needs no space, so this works on a full disk. A journal already lists all that the manifest does.
        match (&self.manifest, self.was_interrupted) {
            (Some(_), false) => fs_err::rename(&manifest, &journal)?,
            (Some(_), true) => disk::remove_file(&manifest)?,
            (None, _) => {}
        }
        self.apply(&leftover_hook, &changes)?;
        disk::remove_file(&disk::draft_of(&journal))?;
        disk::remove_file(&journal)?;
        if self.prefix.join(PACKAGE_HOOK).exists() {
            let marker = self.prefix.join(UNINSTALLED_MARKER);
            if let Some(folder) = marker.parent() {
                self.writer().make_folder(folder)?;
            }
            self.writer().write_durably(&marker, b"")?;
        }
        Ok(changes)
    }

    fn remove_uninstalled_marker(&self) -> io::Result<()> {
        let marker = self.prefix.join(UNINSTALLED_MARKER);
        if marker.exists() {
            disk::remove_file(&marker)?;
            if let Some(folder) = marker.parent() {
                disk::remove_empty_folder(folder)?;
            }
        }
        Ok(())
    }

    fn apply(&self, plan: &Plan, changes: &Changes) -> io::Result<()> {
        for path in &changes.drafts {
            disk::remove_file(&disk::draft_of(&self.prefix.join(path)))?;
        }
        let writer = self.writer();
        let (stamps, steps): (Vec<_>, Vec<_>) = changes.steps.iter().partition(|(_, action)| *action == Action::Stamp);
        // Stamps are removed first and written last, so that the next activation finishes an interrupted change.
        let mut pending = Vec::new();
        for (path, _) in stamps {
            let (entry, path) = (plan.get(path), self.prefix.join(path));
            // The steps themselves change watched folders.
            let affected = match entry {
                Some(Entry::Watch(list)) => {
                    list.affected_by(changes.steps.iter().map(|(path, _)| self.prefix.join(path)))
                }
                _ => Vec::new(),
            };
            let access = disk::Access::of_file(&path);
            disk::remove_file(&path)?;
            pending.push((path, entry, access, affected));
        }
        for (path, action) in steps {
            writer.perform(&self.prefix.join(path), *action, plan.get(path))?;
        }
        if let Some(manifest) = &changes.manifest {
            writer.write_durably(&self.prefix.join(MANIFEST), manifest.as_bytes())?;
        }
        for (path, entry, access, affected) in pending {
            match entry {
                Some(Entry::Cache(text)) => writer.write_text(&path, text, access)?,

                Some(Entry::Watch(list)) => writer.write_text(&path, &list.renewed(&affected).to_text(), access)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Only the owner's first install chooses modes. Whoever writes later, under any umask, must not lock anyone out.
    fn writer(&self) -> Writer {
        let is_owners_first_install = self.manifest.is_none() && is_this_users(&self.prefix);
        Writer { follows_umask: is_owners_first_install }
    }
}
