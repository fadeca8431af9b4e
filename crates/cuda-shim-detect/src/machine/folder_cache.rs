//! Folder contents, read once per detection.

use std::fs::FileType;
use std::io;
use std::ops::Range;
use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};

use crate::Problem;
use crate::machine::path_cache::PathCache;
use crate::pattern::matches;

/// Remembers each folder that was listed.
#[derive(Default)]
pub(crate) struct FolderCache {
    listed: PathCache<Rc<Listing>>,
}

impl FolderCache {
    pub(crate) fn list(&self, folder: &Utf8Path) -> Rc<Listing> {
        self.listed.at(folder, || Rc::new(Listing::read(folder)))
    }
}

/// A folder's entries, sorted by name. A folder that does not exist is empty.
pub(crate) struct Listing {
    folder: Utf8PathBuf,
    /// Every name, in one allocation, since a shared folder may have tens of thousands.
    names: String,
    entries: Vec<Entry>,
    /// Why a folder that exists could not be listed.
    pub(crate) problem: Option<Problem>,
}

struct Entry {
    name: Range<usize>,
    file_type: FileType,
}

impl Listing {
    fn read(folder: &Utf8Path) -> Self {
        let found = std::fs::read_dir(folder);
        let problem =
            found.as_ref().err().filter(|error| !is_absent(error)).map(|error| Problem::unreadable(folder, error));
        let (mut names, mut entries) = (String::new(), Vec::new());
        for entry in found.into_iter().flatten().flatten() {
            if let (Some(name), Ok(file_type)) = (entry.file_name().to_str(), entry.file_type()) {
                let start = names.len();
                names.push_str(name);
                entries.push(Entry { name: start..names.len(), file_type });
            }
        }
        let name = |entry: &Entry| &names[entry.name.clone()];
        entries.sort_unstable_by(|a, b| name(a).cmp(name(b)));
        Self { folder: folder.to_owned(), names, entries, problem }
    }

    fn name(&self, entry: &Entry) -> &str {
        &self.names[entry.name.clone()]
    }

    fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.binary_search_by(|entry| self.name(entry).cmp(name)).ok().map(|index| &self.entries[index])
    }

    /// The names that match a pattern, which has at most one `*`.
    pub(crate) fn matching(&self, pattern: &str) -> Vec<&str> {
        let start = pattern.split('*').next().unwrap_or_default();
        let first = self.entries.partition_point(|entry| self.name(entry) < start);
        let names = self.entries[first..].iter().map(|entry| self.name(entry));
        names.take_while(|name| name.starts_with(start)).filter(|name| matches(pattern, name)).collect()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.entry(name).is_some()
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
        self.entry(name)?.file_type.is_file().then(|| self.folder.join(name))
    }

    fn file_type(&self, name: &str) -> io::Result<FileType> {
        match self.entry(name) {
            Some(entry) if !entry.file_type.is_symlink() => Ok(entry.file_type),
            _ => Ok(self.folder.join(name).metadata()?.file_type()),
        }
    }
}

pub(crate) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
