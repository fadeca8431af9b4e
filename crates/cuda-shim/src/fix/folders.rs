//! The folders that `fix` fills in a prefix. Each is replaced whole, by a rename.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::own_folders::{COMPAT_DIR, COMPILER_PACKAGES};
use cuda_shim_render::apply::Lock;
use cuda_shim_render::paths::{COMPILER_DIR, STATE, WHEELS_DIR};
use fs_err as fs;

use crate::ui::failure::{Failure, Result};
use crate::ui::report;

/// How the names of drafts start, and those of the folders that they have replaced.
const DRAFT: &str = ".fetched-";

/// Where cuda-shim-auto notes what it has done.
const AUTO_STATE: &str = "lib/cuda-shim/auto.txt";

/// The right to change one prefix's fetched folders.
pub(super) struct Folders {
    prefix: Utf8PathBuf,
    pub had_to_wait: bool,
    /// Each draft, and the folder that it is to become.
    drafts: Vec<(Utf8PathBuf, Utf8PathBuf)>,
    /// Every rename so far, as from and to.
    renames: Vec<(Utf8PathBuf, Utf8PathBuf)>,
    _lock: Lock,
}

impl Folders {
    pub fn lock(prefix: &Utf8Path) -> Result<Self> {
        if leaves_prefix(prefix) {
            let message = format!("{} is outside the prefix, since a folder on the way is a link", prefix.join(STATE));
            return Err(Failure::machine(message).with_fix("replace that link with a folder"));
        }
        // The prefix's own lock stays free, so that no activation waits for a download.
        let state = prefix.join(STATE);
        fs::create_dir_all(&state).map_err(cuda_shim_render::Error::from)?;
        let free = Lock::try_take(&state)?;
        let had_to_wait = free.is_none();
        if had_to_wait {
            report::line("Waiting for another `cuda-shim fix` in this prefix.");
        }
        let lock = free.map_or_else(|| Lock::wait(&state), Ok)?;
        remove_leftovers(prefix)?;
        Ok(Self { prefix: prefix.to_owned(), had_to_wait, drafts: Vec::new(), renames: Vec::new(), _lock: lock })
    }

    /// A path that nothing has yet, for a draft.
    pub fn new_draft(&self) -> io::Result<Utf8PathBuf> {
        let state = self.prefix.join(STATE);
        fs::create_dir_all(&state)?;
        let unused = tempfile::Builder::new().prefix(DRAFT).tempdir_in(state)?;
        Utf8PathBuf::try_from(unused.path().to_owned()).map_err(|error| error.into_io_error())
    }

    /// Notes that `draft` is whole, and is to become `folder`.
    pub fn add_draft(&mut self, draft: Utf8PathBuf, folder: Utf8PathBuf) {
        self.drafts.retain(|(_, known)| *known != folder);
        self.drafts.push((draft, folder));
    }

    /// What `folder` will hold: its draft if it has one.
    pub fn latest<'a>(&'a self, folder: &'a Utf8Path) -> &'a Utf8Path {
        self.drafts.iter().find(|(_, known)| known == folder).map_or(folder, |(draft, _)| draft)
    }

    pub fn put_drafts_in_place(&mut self) -> io::Result<()> {
        for (draft, folder) in std::mem::take(&mut self.drafts) {
            fs::create_dir_all(folder.parent().unwrap_or(&folder))?;
            self.set_aside(&folder)?;
            fs::rename(&draft, &folder)?;
            self.renames.push((draft.clone(), folder.clone()));
            // conda writes the folder that it installs to into some files, so that name has to lead here.
            #[cfg(unix)]
            if folder.join("conda-meta").is_dir() {
                fs::os::unix::fs::symlink(folder.file_name().unwrap_or_default(), &draft)?;
            }
        }
        Ok(())
    }

    pub fn set_aside(&mut self, folder: &Utf8Path) -> io::Result<()> {
        if folder.symlink_metadata().is_err() {
            return Ok(());
        }
        let backup = self.new_draft()?;
        match fs::rename(folder, &backup) {
            Ok(()) => self.renames.push((folder.to_owned(), backup)),
            // A folder in a lower layer of an image cannot be renamed.
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => remove_fetched(folder)?,
            Err(error) => return Err(error),
        }
        Ok(())
    }

    pub fn keep_changes(mut self) {
        self.renames.clear();
    }
}

impl Drop for Folders {
    /// What cannot be removed now is removed by the next `fix`, or by `uninstall`.
    fn drop(&mut self) {
        for (from, to) in self.renames.drain(..).rev() {
            remove_fetched(&from).and_then(|()| fs::rename(to, from)).ok();
        }
        remove_leftovers(&self.prefix).ok();
        remove_empty_parents(&self.prefix);
    }
}

/// Removes all that `fix` has fetched, for `uninstall`. It returns whether there was anything.
pub fn remove_all(prefix: &Utf8Path) -> io::Result<bool> {
    if leaves_prefix(prefix) {
        return Ok(false);
    }
    let folders: Vec<Utf8PathBuf> = [COMPILER_DIR, COMPAT_DIR, WHEELS_DIR, AUTO_STATE]
        .map(|folder| prefix.join(folder))
        .into_iter()
        .filter(|it| it.exists())
        .collect();
    folders.iter().try_for_each(|folder| remove_fetched(folder))?;
    Ok(remove_leftovers(prefix)? || !folders.is_empty())
}

/// `fix` makes these before there is a manifest to record that. A folder with files in it stays.
pub fn remove_empty_parents(prefix: &Utf8Path) {
    for folder in [WHEELS_DIR, STATE, "lib"] {
        fs::remove_dir(prefix.join(folder)).ok();
    }
}

/// Removes drafts, replaced folders, and the names that led to folders which are gone.
fn remove_leftovers(prefix: &Utf8Path) -> io::Result<bool> {
    let entries = prefix.join(STATE).read_dir_utf8().into_iter().flatten().flatten();
    let is_leftover = |name: &str, path: &Utf8Path| {
        (name.starts_with(DRAFT) || name == "compiler.old") && !(path.is_symlink() && path.exists())
    };
    let leftovers: Vec<_> = entries.filter(|entry| is_leftover(entry.file_name(), entry.path())).collect();
    leftovers.iter().try_for_each(|entry| remove_fetched(entry.path()))?;
    Ok(!leftovers.is_empty())
}

fn remove_fetched(folder: &Utf8Path) -> io::Result<()> {
    let Ok(found) = folder.symlink_metadata() else { return Ok(()) };
    if !found.is_dir() {
        return fs::remove_file(folder);
    }
    // The mark of a whole folder goes first.
    fs::remove_file(folder.join(COMPILER_PACKAGES)).ok();
    fs::remove_dir_all(folder)
}

/// Whether a link leads cuda-shim's folders out of `prefix`.
fn leaves_prefix(prefix: &Utf8Path) -> bool {
    let wheels = prefix.join(WHEELS_DIR);
    let nearest = wheels.ancestors().take_while(|path| *path != prefix).find_map(|path| path.canonicalize().ok());
    nearest.zip(prefix.canonicalize().ok()).is_some_and(|(real, prefix)| !real.starts_with(prefix))
}
