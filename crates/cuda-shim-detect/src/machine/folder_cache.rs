//! Folder contents, read once per detection.

use std::fs::FileType;
use std::io;
use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};

use crate::Problem;
use crate::machine::path_cache::PathCache;

/// Remembers each folder that was listed.
#[derive(Default)]
pub(crate) struct FolderCache(PathCache<Rc<Listing>>);

impl FolderCache {
    pub(crate) fn list(&self, folder: &Utf8Path) -> Rc<Listing> {
        self.0.at(folder, || Rc::new(Listing::read(folder)))
    }
}

/// A folder's entries, sorted by name. A folder that does not exist is empty.
pub(crate) struct Listing {
    folder: Utf8PathBuf,
    entries: Vec<(String, FileType)>,
    /// Why a folder that exists could not be listed.
    pub(crate) problem: Option<Problem>,
}

impl Listing {
    fn read(folder: &Utf8Path) -> Self {
        let entry = |entry: std::fs::DirEntry| Some((entry.file_name().into_string().ok()?, entry.file_type().ok()?));
        let (mut entries, problem) = match std::fs::read_dir(folder) {
            Ok(entries) => (entries.flatten().filter_map(entry).collect::<Vec<_>>(), None),
            Err(error) => (Vec::new(), (!is_absent(&error)).then(|| Problem::unreadable(folder, error))),
        };
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Self { folder: folder.to_owned(), entries, problem }
    }

    /// The names that match a pattern, which has at most one `*`.
    pub(crate) fn matching(&self, pattern: &str) -> Vec<&str> {
        let start = pattern.split('*').next().unwrap_or_default();
        let first = self.entries.partition_point(|(name, _)| name.as_str() < start);
        let names = self.entries[first..].iter().map(|(name, _)| name.as_str());
        names.take_while(|name| name.starts_with(start)).filter(|name| matches(pattern, name)).collect()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.entries.binary_search_by(|(entry, _)| entry.as_str().cmp(name)).is_ok()
    }

    /// The paths of the folders that match a pattern.
    pub(crate) fn folders(&self, pattern: &str) -> Vec<Utf8PathBuf> {
        let is_folder = |name: &&str| self.file_type(name).is_ok_and(|kind| kind.is_dir());
        self.matching(pattern).into_iter().filter(is_folder).map(|name| self.folder.join(name)).collect()
    }

    /// The path of an entry that is, or leads to, a file or a folder.
    pub(crate) fn usable(&self, name: &str) -> Result<Utf8PathBuf, Problem> {
        let path = self.folder.join(name);
        match self.file_type(name) {
            Ok(kind) if kind.is_file() || kind.is_dir() => Ok(path),
            Ok(_) => Err(Problem::unreadable(&path, "not a regular file")),
            Err(error) if is_absent(&error) => Err(Problem::unreadable(&path, "a link that leads nowhere")),
            Err(error) => Err(Problem::unreadable(&path, error)),
        }
    }

    /// The path of an entry that is a file and not a link.
    pub(crate) fn regular_file(&self, name: &str) -> Option<Utf8PathBuf> {
        let index = self.entries.binary_search_by(|(entry, _)| entry.as_str().cmp(name)).ok()?;
        self.entries[index].1.is_file().then(|| self.folder.join(name))
    }

    fn file_type(&self, name: &str) -> io::Result<FileType> {
        match self.entries.binary_search_by(|(entry, _)| entry.as_str().cmp(name)).map(|index| self.entries[index].1) {
            Ok(kind) if !kind.is_symlink() => Ok(kind),
            _ => Ok(self.folder.join(name).metadata()?.file_type()),
        }
    }
}

/// Whether `name` matches a pattern with at most one `*`.
pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == name,
    }
}

pub(crate) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
