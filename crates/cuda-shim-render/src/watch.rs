//! The paths that a prefix's files depend on, so that a few `stat` calls tell whether those files are still right.
//!
//! As text, each path is one line: `<modification time in ns> <size> <inode> <path>`. The numbers are those of what the
//! path leads to, so a retargeted link shows. All three are 0 for a missing path, and the inode is 0 on Windows.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::time::{SystemTime, UNIX_EPOCH};

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::machine::real_path;

/// Paths, each as it was when it was looked at.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WatchList(BTreeMap<Utf8PathBuf, Stat>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Stat {
    modified: u128,
    size: u64,
    inode: u64,
}

impl WatchList {
    /// Adds a path as it is now, unless it is listed already.
    pub fn add(&mut self, path: impl Into<Utf8PathBuf>) {
        let path = path.into();
        // A line cannot hold a line break, so the nearest folder without one stands for such a path.
        if let Some(path) = path.ancestors().find(|path| !path.as_str().contains('\n')) {
            self.0.entry(path.to_owned()).or_insert_with(|| Stat::of(path));
        }
    }

    /// Adds a path with the time that it had earlier, so that a change since then counts as one.
    pub fn add_as_of(&mut self, path: &Utf8Path, modified: SystemTime) {
        self.add(path);
        if let Some(stat) = self.0.get_mut(path) {
            stat.modified = nanoseconds(modified);
        }
    }

    /// Whether every path is still as it was.
    pub fn is_current(&self) -> bool {
        self.is_current_where(|_| true)
    }

    /// Whether every path that `counts` is still as it was.
    pub fn is_current_where(&self, counts: impl Fn(&Utf8Path) -> bool) -> bool {
        self.0.iter().all(|(path, stat)| !counts(path) || Stat::of(path) == *stat)
    }

    /// Whether this lists the same paths as `other`, and is current.
    pub(crate) fn supersedes(&self, other: &Self) -> bool {
        self.0.keys().eq(other.0.keys()) && self.is_current()
    }

    /// The listed paths that writing to `written` will change, and that nobody else has changed so far.
    pub fn affected_by(&self, written: impl IntoIterator<Item = Utf8PathBuf>) -> Vec<Utf8PathBuf> {
        let written: Vec<Utf8PathBuf> = written.into_iter().collect();
        let changing: BTreeSet<&Utf8Path> = written.iter().flat_map(|path| path.ancestors().take(2)).collect();
        // A venv's `lib64` is a link to its `lib`.
        let is_changing = |path: &Utf8Path| {
            changing.contains(path) || real_path(path).is_ok_and(|real| changing.contains(real.as_path()))
        };
        let affected = self.0.iter().filter(|(path, stat)| is_changing(path) && Stat::of(path) == **stat);
        affected.map(|(path, _)| path.clone()).collect()
    }

    /// The same list, after another look at `paths`.
    pub fn renewed(&self, paths: &[Utf8PathBuf]) -> Self {
        let mut list = self.clone();
        list.0.extend(paths.iter().map(|path| (path.clone(), Stat::of(path))));
        list
    }

    /// The list as its file holds it.
    pub fn to_text(&self) -> String {
        self.0
            .iter()
            .map(|(path, Stat { modified, size, inode })| format!("{modified} {size} {inode} {path}\n"))
            .collect()
    }

    /// Reads what [`Self::to_text`] wrote. A list is never empty, so an empty text is a damaged one.
    pub fn parse(text: &str) -> Option<Self> {
        let parse_line = |line: &str| {
            let mut words = line.splitn(4, ' ');
            let stat = Stat {
                modified: words.next()?.parse().ok()?,
                size: words.next()?.parse().ok()?,
                inode: words.next()?.parse().ok()?,
            };
            Some((words.next()?.into(), stat))
        };
        text.strip_suffix('\n')?.split('\n').map(parse_line).collect::<Option<_>>().map(Self)
    }
}

impl Stat {
    fn of(path: &Utf8Path) -> Self {
        let Ok(metadata) = path.metadata() else { return Self::default() };
        Self { modified: metadata.modified().map_or(0, nanoseconds), size: metadata.len(), inode: inode(&metadata) }
    }
}

fn nanoseconds(time: SystemTime) -> u128 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos()
}

#[cfg(unix)]
fn inode(metadata: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(metadata)
}

#[cfg(windows)]
fn inode(_: &Metadata) -> u64 {
    0
}
