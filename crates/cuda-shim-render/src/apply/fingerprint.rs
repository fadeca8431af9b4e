//! Fingerprints, which tell whether a file is still as cuda-shim wrote it.

use std::time::{SystemTime, UNIX_EPOCH};

use camino::Utf8Path;
use memchr::memmem;

use crate::plan::{Entry, hash};

/// The fingerprint of a block in someone else's script.
pub(super) const BLOCK: &str = "block";
/// The fingerprint of a file that is ours whatever it holds.
pub(super) const ANY: &str = "any";
/// The fingerprint of the copy of a program. Any file counts, since copying a prefix changes the file's time.
pub(super) const PROGRAM: &str = "program";

/// How the fingerprint of a hard link starts. Such a file is large or one of thousands, so it is never read.
pub(super) const SIZED: &str = "size:";

/// Leaves the prefix out, since cloning or packing an environment rewrites it in every text file.
pub(super) fn of_file(contents: &[u8], prefix: &Utf8Path) -> String {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for at in memmem::find_iter(contents, prefix.as_str()) {
        pieces.push(&contents[start..at]);
        start = at + prefix.as_str().len();
    }
    pieces.push(&contents[start..]);
    hash(pieces)
}

/// Whether a file must be read to be compared with this fingerprint.
pub(super) fn needs_contents(fingerprint: &str) -> bool {
    fingerprint != PROGRAM && !fingerprint.starts_with(SIZED)
}

pub(super) fn of_link(target: &Utf8Path) -> String {
    hash(["link", target.as_str()])
}

pub(super) fn of_size_and_time(size: u64, modified: SystemTime) -> String {
    let age = modified.duration_since(UNIX_EPOCH).unwrap_or_default();
    format!("{SIZED}{size}@{}", age.as_nanos())
}

pub(super) fn of_entry(entry: &Entry, prefix: &Utf8Path) -> Option<String> {
    match entry {
        Entry::File { contents, .. } => Some(of_file(contents, prefix)),
        Entry::Link(target) => Some(of_link(target)),
        Entry::HardLink { size, modified, .. } => Some(of_size_and_time(*size, *modified)),
        Entry::Program { .. } => Some(PROGRAM.into()),
        Entry::Block(_) => Some(BLOCK.into()),

        Entry::Watch(_) | Entry::Cache(_) => Some(ANY.into()),
        Entry::Folder => None,
    }
}
