//! Looks at what is in a prefix, without following a link out of it.

use std::collections::HashMap;
use std::io;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::formats::text;
use cuda_shim_detect::machine::real_path;

use super::{Installation, block, disk, fingerprint};
use crate::paths::PYTHON_HOOK_PACKAGE;
use crate::plan::Entry;
use crate::watch::WatchList;

/// What is at a path.
pub(super) enum Found {
    Nothing,
    File {
        contents: Vec<u8>,
        executable: bool,
        modified: SystemTime,
    },
    /// A file that was not read.
    Unread {
        /// Its size and time.
        fingerprint: String,
        executable: bool,
    },
    Link(Utf8PathBuf),
    Folder,
    /// Something that cannot be ours, such as a FIFO or a huge file.
    Other,
    /// One of its parent folders is this file, or this link out of the prefix.
    Unreachable(String),
}

impl Found {
    /// Whether this, found at `path`, is just what `entry` asks for.
    pub(super) fn is(&self, entry: &Entry, path: &str) -> bool {
        match (entry, self) {
            (Entry::File { contents, executable }, Self::File { contents: there, executable: runs, .. }) => {
                contents == there && (*runs || !executable)
            }
            (Entry::Link(target), Self::Link(there)) => target == there,
            (Entry::HardLink { size, modified, .. }, Self::Unread { fingerprint: there, .. }) => {
                fingerprint::of_size_and_time(*size, *modified) == *there
            }
            (Entry::Program { size, modified, .. }, Self::Unread { fingerprint: there, executable }) => {
                *executable && fingerprint::of_size_and_time(*size, *modified) == *there
            }

            (Entry::Watch(list), Self::File { contents, .. }) => {
                // A command that waited for the lock has an older list than the one that the lock's holder wrote.
                let written = || WatchList::parse(str::from_utf8(contents).ok()?);
                contents == list.to_text().as_bytes() || written().is_some_and(|written| written.supersedes(list))
            }
            (Entry::Cache(text), Self::File { contents, .. }) => contents == text.as_bytes(),
            (Entry::Block(lines), Self::File { contents, .. }) => {
                block::replaced(path.into(), contents, Some(lines)) == *contents
            }
            _ => false,
        }
    }
}

/// Whether files can be put in a folder.
#[derive(Clone)]
pub(super) enum FolderState {
    Usable,
    /// It does not exist, or is a file of ours that will be removed.
    Missing,
    /// This file, or this link out of the prefix, is at its path or at a parent's.
    Blocked(String),
}

pub(super) struct Scanner<'a> {
    installation: &'a Installation,
    folders: HashMap<String, FolderState>,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(installation: &'a Installation) -> Self {
        Self { installation, folders: HashMap::from([(String::new(), FolderState::Usable)]) }
    }

    pub(super) fn at(&mut self, path: &str) -> io::Result<Found> {
        let fingerprints = self.installation.owned.files.get(path);
        let reads_files = fingerprints.is_none_or(|known| known.split(' ').any(fingerprint::needs_contents));
        self.scan(path, reads_files, false)
    }

    fn scan(&mut self, path: &str, reads_files: bool, expects_link: bool) -> io::Result<Found> {
        match self.folder_state(parent(path))? {
            FolderState::Usable => read(&self.installation.prefix.join(path), reads_files, expects_link),
            FolderState::Missing => Ok(Found::Nothing),
            FolderState::Blocked(by) => Ok(Found::Unreachable(by)),
        }
    }

    /// What is at the place of a planned entry.
    pub(super) fn at_planned(&mut self, path: &str, entry: &Entry) -> io::Result<Found> {
        let reads_files = !matches!(entry, Entry::HardLink { .. } | Entry::Program { .. });
        let expects_link = matches!(entry, Entry::Link(_));
        self.scan(path, reads_files, expects_link)
    }

    pub(super) fn folder_state(&mut self, folder: &str) -> io::Result<FolderState> {
        if let Some(state) = self.folders.get(folder) {
            return Ok(state.clone());
        }
        let prefix = &self.installation.prefix;
        let leads_inside =
            || real_path(&prefix.join(folder)).is_ok_and(|real| real.starts_with(prefix) && real.is_dir());
        let state = match self.at(folder)? {
            Found::Folder => FolderState::Usable,
            Found::Nothing => FolderState::Missing,
            Found::Unreachable(by) => FolderState::Blocked(by),
            found if self.is_ours(folder, &found) => FolderState::Missing,
            Found::Link(_) if leads_inside() => FolderState::Usable,
            _ => FolderState::Blocked(folder.to_owned()),
        };
        self.folders.insert(folder.to_owned(), state.clone());
        Ok(state)
    }

    /// Whether `found` is what cuda-shim left at `path`, unchanged.
    pub(super) fn is_ours(&self, path: &str, found: &Found) -> bool {
        let Some(fingerprints) = self.installation.owned.files.get(path) else { return false };
        let has = |fingerprint: &str| fingerprints.split(' ').any(|known| known == fingerprint);
        let has_contents = |contents: &[u8]| {
            self.installation.known_prefixes.iter().any(|prefix| has(&fingerprint::of_file(contents, prefix)))
        };
        // Nobody edits the Python hook's files or a stamp on purpose.
        let is_replaceable = parent(path).ends_with(PYTHON_HOOK_PACKAGE) || has(fingerprint::ANY);
        match found {
            Found::File { .. } | Found::Other if is_replaceable => true,
            Found::Link(target) => has(&fingerprint::of_link(target)),
            // A generated import library may be replaced by a package's own, which is a hard link.
            Found::Unread { fingerprint, .. } => {
                has(fingerprint)
                    || has(fingerprint::PROGRAM)
                    || text::read_bytes(&self.installation.prefix.join(path))
                        .is_ok_and(|contents| has_contents(&contents))
            }
            Found::File { contents, modified, .. } => {
                // A power cut leaves a file that was not yet on the disk empty, or full of zeros.
                contents.iter().all(|byte| *byte == 0) && !has(fingerprint::BLOCK)
                    || has_contents(contents)
                    || has(&fingerprint::of_size_and_time(contents.len() as u64, *modified))
            }
            _ => false,
        }
    }
}

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

fn read(path: &Utf8Path, reads_files: bool, expects_link: bool) -> io::Result<Found> {
    // Most paths are links, and trying `readlink` first saves an `lstat` on each.
    if expects_link && let Ok(target) = path.read_link_utf8() {
        return Ok(Found::Link(target));
    }
    let metadata = match fs_err::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Found::Nothing),
        other => other?,
    };
    if metadata.is_symlink() {
        return Ok(path.read_link_utf8().map_or(Found::Other, Found::Link));
    }
    if metadata.is_dir() {
        return Ok(Found::Folder);
    }
    if metadata.is_file() && !reads_files {
        let fingerprint = fingerprint::of_size_and_time(metadata.len(), metadata.modified()?);
        return Ok(Found::Unread { fingerprint, executable: disk::is_executable(&metadata) });
    }
    Ok(match text::read_bytes(path) {
        Ok(contents) => {
            Found::File { contents, executable: disk::is_executable(&metadata), modified: metadata.modified()? }
        }
        Err(_) => Found::Other,
    })
}
