//! Looks at what is in a prefix, without following a link out of it.

use std::collections::HashMap;
use std::io;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::formats::text;
use cuda_shim_detect::machine::real_path;

use super::{Installation, block, disk, fingerprint};
use crate::apply::plan::Entry;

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
    /// The way there passes this file, or this link out of the prefix.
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
                fingerprint::of_hard_link(*size, *modified) == *there
            }
            (Entry::Program { size, modified, .. }, Self::Unread { fingerprint: there, executable }) => {
                *executable && fingerprint::of_hard_link(*size, *modified) == *there
            }
            (Entry::Stamp(time), Self::File { contents, modified, .. }) => contents.is_empty() && time == modified,
            (Entry::Block(lines), Self::File { contents, .. }) => {
                block::replaced(path.into(), contents, Some(lines)) == *contents
            }
            _ => false,
        }
    }
}

/// What a folder on the way to a path is.
#[derive(Clone)]
pub(super) enum Way {
    Open,
    /// It does not exist, or is something of ours that will go.
    Missing,
    Blocked(String),
}

pub(super) struct Survey<'a> {
    installation: &'a Installation,
    ways: HashMap<String, Way>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(installation: &'a Installation) -> Self {
        Self { installation, ways: HashMap::from([(String::new(), Way::Open)]) }
    }

    pub(super) fn at(&mut self, path: &str) -> io::Result<Found> {
        let prints = self.installation.owned.files.get(path);
        self.look(path, prints.is_none_or(|prints| prints.split(' ').any(fingerprint::needs_contents)), false)
    }

    fn look(&mut self, path: &str, reads_files: bool, expects_link: bool) -> io::Result<Found> {
        match self.way(parent(path))? {
            Way::Open => read(&self.installation.prefix.join(path), reads_files, expects_link),
            Way::Missing => Ok(Found::Nothing),
            Way::Blocked(by) => Ok(Found::Unreachable(by)),
        }
    }

    /// What is at the place of a planned entry.
    pub(super) fn at_place_of(&mut self, path: &str, entry: &Entry) -> io::Result<Found> {
        self.look(
            path,
            !matches!(entry, Entry::HardLink { .. } | Entry::Program { .. }),
            matches!(entry, Entry::Link(_)),
        )
    }

    pub(super) fn way(&mut self, folder: &str) -> io::Result<Way> {
        if let Some(way) = self.ways.get(folder) {
            return Ok(way.clone());
        }
        let prefix = &self.installation.prefix;
        let leads_inside =
            || real_path(&prefix.join(folder)).is_ok_and(|real| real.starts_with(prefix) && real.is_dir());
        let way = match self.at(folder)? {
            Found::Folder => Way::Open,
            Found::Nothing => Way::Missing,
            Found::Unreachable(by) => Way::Blocked(by),
            found if self.is_ours(folder, &found) => Way::Missing,
            Found::Link(_) if leads_inside() => Way::Open,
            _ => Way::Blocked(folder.to_owned()),
        };
        self.ways.insert(folder.to_owned(), way.clone());
        Ok(way)
    }

    /// Whether `found` is what cuda-shim left at `path`, unchanged.
    pub(super) fn is_ours(&self, path: &str, found: &Found) -> bool {
        let Some(prints) = self.installation.owned.files.get(path) else { return false };
        let has = |print: &str| prints.split(' ').any(|known| known == print);
        let has_contents = |contents: &[u8]| {
            self.installation.made_for.iter().any(|prefix| has(&fingerprint::of_file(contents, prefix)))
        };
        match found {
            Found::Link(target) => has(&fingerprint::of_link(target)),
            // A generated import library gives way to a package's own, which is a hard link.
            Found::Unread { fingerprint: print, .. } => {
                has(print)
                    || has(fingerprint::PROGRAM)
                    || text::read_bytes(&self.installation.prefix.join(path))
                        .is_ok_and(|contents| has_contents(&contents))
            }
            Found::File { contents, modified, .. } => {
                has(fingerprint::ANY)
                    || contents.is_empty() && has(fingerprint::STAMP)
                    || has_contents(contents)
                    || has(&fingerprint::of_hard_link(contents.len() as u64, *modified))
            }
            _ => false,
        }
    }
}

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

fn read(path: &Utf8Path, reads_files: bool, expects_link: bool) -> io::Result<Found> {
    // Most paths are links, and this is one call for them.
    if let Some(Ok(target)) = expects_link.then(|| path.read_link_utf8()) {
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
        let fingerprint = fingerprint::of_hard_link(metadata.len(), metadata.modified()?);
        return Ok(Found::Unread { fingerprint, executable: disk::is_executable(&metadata) });
    }
    Ok(match text::read_bytes(path) {
        Ok(contents) => {
            Found::File { contents, executable: disk::is_executable(&metadata), modified: metadata.modified()? }
        }
        Err(_) => Found::Other,
    })
}
