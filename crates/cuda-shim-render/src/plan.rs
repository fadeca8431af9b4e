//! What a prefix should hold. Planning writes nothing, so dry runs, staleness checks and installs share it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};

use crate::watch::WatchList;

/// One thing to put in a prefix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A whole file.
    File {
        /// Its bytes.
        contents: Vec<u8>,
        /// Whether it is a program.
        executable: bool,
    },
    /// A symbolic link to this target. On Windows it is a junction, so its target is an absolute path to a folder.
    Link(Utf8PathBuf),
    /// A hard link, or a copy where there can be none. Neither names its original, so size and time identify it.
    HardLink {
        /// The original.
        target: Utf8PathBuf,
        /// The original's size.
        size: u64,
        /// The original's modification time.
        modified: SystemTime,
    },
    /// A copy of an executable, inside cuda-shim's own folder. Its size and time tell whether it is current.
    Program {
        /// The original, which may be the copy itself.
        source: Utf8PathBuf,
        /// The original's size.
        size: u64,
        /// The original's modification time, which the copy gets.
        modified: SystemTime,
    },
    /// These lines, between marker lines at the end of a script that someone else owns.
    Block(String),
    /// The paths that the other files depend on. It is absent while a change is under way.
    Watch(WatchList),
    /// Text that only saves time. No build reads it, so it never makes a prefix stale, and an edit is not kept.
    Cache(String),
    /// A folder that must exist even if it stays empty.
    Folder,
}

impl Entry {
    /// Whether it is written last, and does not count among the files that can be stale.
    pub(crate) fn is_stamp(&self) -> bool {
        matches!(self, Self::Watch(_) | Self::Cache(_))
    }
}

/// Entries by their path from the prefix.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    entries: BTreeMap<String, Entry>,
}

impl Plan {
    /// Every entry with its path from the prefix, which has `/` between its names on every system.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.entries.iter().map(|(path, entry)| (path.as_str(), entry))
    }

    /// The entry for a path from the prefix.
    pub fn get(&self, path: &str) -> Option<&Entry> {
        self.entries.get(path)
    }

    /// A hash of all that builds and programs read.
    pub fn digest(&self) -> String {
        let parts = self.entries().flat_map(|(path, entry)| {
            let contents = match entry {
                Entry::File { contents, .. } => contents.as_slice(),
                Entry::Link(target) | Entry::HardLink { target, .. } => target.as_str().as_bytes(),
                _ => &[],
            };
            [path.as_bytes(), contents]
        });
        hash(parts)
    }

    /// Does nothing if the path has an entry already.
    pub(crate) fn add(&mut self, path: impl Into<String>, entry: Entry) {
        self.entries.entry(path.into()).or_insert(entry);
    }

    /// Keeps one of the paths that differ only in case, such as `cudnn.pc` and `cuDNN.pc`.
    pub(crate) fn fold_case(&mut self) {
        let mut seen = BTreeSet::new();
        self.entries.retain(|path, _| seen.insert(path.to_lowercase()));
    }

    pub(crate) fn add_file(&mut self, path: impl Into<String>, contents: impl Into<Vec<u8>>) {
        self.add(path, Entry::File { contents: contents.into(), executable: false });
    }

    pub(crate) fn add_script(&mut self, path: impl Into<String>, text: String) {
        self.add(path, Entry::File { contents: text.into(), executable: true });
    }

    pub(crate) fn add_link(&mut self, path: impl Into<String>, target: impl AsRef<Utf8Path>) {
        self.add(path, Entry::Link(target.as_ref().to_owned()));
    }
}

/// 64-bit FNV-1a. Manifests and cache paths depend on it staying the same in every release.
pub fn hash(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
    for part in parts {
        for byte in part.as_ref().iter().chain(&[0]) {
            hash = (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
    format!("{hash:016x}")
}
