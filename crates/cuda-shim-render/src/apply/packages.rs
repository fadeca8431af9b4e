//! Which conda package or wheel a file in the prefix belongs to.

use std::cell::OnceCell;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::Prefix;
use cuda_shim_detect::formats::text;
use serde::Deserialize;

/// The package records of a prefix. They are read only when asked about, which few changes do.
pub(super) struct PackageRecords<'a> {
    prefix: &'a Utf8Path,
    /// Each record's path from the prefix, and its text.
    records: OnceCell<Vec<(Utf8PathBuf, String)>>,
}

impl<'a> PackageRecords<'a> {
    pub(super) fn of(prefix: &'a Utf8Path) -> Self {
        Self { prefix, records: OnceCell::new() }
    }

    /// The record that lists `path`. Both are paths from the prefix.
    pub(super) fn record_of(&self, path: &str) -> Option<&Utf8Path> {
        let name = Utf8Path::new(path).file_name()?;
        let records = self.records.get_or_init(|| read_records(self.prefix));
        // Searching is far quicker than parsing.
        let mut likely = records.iter().filter(|(_, text)| text.contains(name));
        likely.find(|(record, text)| lists(record, text, path.into())).map(|(record, _)| record.as_path())
    }
}

fn read_records(prefix: &Utf8Path) -> Vec<(Utf8PathBuf, String)> {
    let mut paths = with_extension(&prefix.join("conda-meta"), "json");
    for folder in Prefix::open(prefix).map(|prefix| prefix.site_packages).unwrap_or_default() {
        paths.extend(with_extension(&folder, "dist-info").iter().map(|info| info.join("RECORD")));
    }
    let read = |path: &Utf8PathBuf| Some((path.strip_prefix(prefix).ok()?.to_owned(), text::read(path).ok()?));
    paths.iter().filter_map(read).collect()
}

fn with_extension(folder: &Utf8Path, extension: &str) -> Vec<Utf8PathBuf> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    entries.map(|entry| entry.into_path()).filter(|path| path.extension() == Some(extension)).collect()
}

fn lists(record: &Utf8Path, text: &str, path: &Utf8Path) -> bool {
    #[derive(Deserialize)]
    struct CondaRecord {
        files: Vec<Utf8PathBuf>,
    }
    if record.extension() == Some("json") {
        return serde_json::from_str::<CondaRecord>(text)
            .is_ok_and(|conda| conda.files.iter().any(|file| file == path));
    }
    // A wheel's record is CSV whose first field starts from site-packages. None of our paths would need quotes there.
    let Some(site_packages) = record.ancestors().nth(2) else { return false };
    let mut files = text.lines().filter_map(|line| line.split(',').next());
    files.any(|file| joined(site_packages, file) == path)
}

/// `relative` from `folder`, with each `..` resolved by name.
fn joined(folder: &Utf8Path, relative: &str) -> Utf8PathBuf {
    let mut path = folder.to_owned();
    for name in Utf8Path::new(relative) {
        if name == ".." {
            path.pop();
        } else {
            path.push(name);
        }
    }
    path
}
