//! The file from which a prefix is activated without any detection.
//!
//! Each line is a keyword, a space and a value. A line break inside a value is followed by a tab. A reader passes over
//! keywords that it does not know.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::Version;
use cuda_shim_detect::formats::text;

use super::{HEADING, Operation};
use crate::paths::{ACTIVATION, JOURNAL, WATCHED};
use crate::watch::WatchList;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// All that activation needs to know of a toolkit. Nothing in it depends on a shell, so it has no `CUDACXX` guard.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActivationFile {
    /// The prefix or the cache folder that it was written for.
    pub home: Utf8PathBuf,
    /// The toolkit's release.
    pub release: Version,
    /// Whether the toolkit has a compiler.
    pub has_nvcc: bool,
    /// For hooks and `env`.
    pub operations: Vec<Operation>,
    /// For `run`, which also puts add-ons on the loader's path.
    pub run_operations: Vec<Operation>,
}

impl ActivationFile {
    /// The file of `home`, if this version of cuda-shim wrote it for that very path.
    pub fn read(home: &Utf8Path) -> Option<Self> {
        Self::parse(&text::read(&home.join(ACTIVATION)).ok()?).filter(|file| file.home == home)
    }

    /// As [`Self::read`], but only if nothing that the prefix's files depend on has changed.
    pub fn read_if_current(prefix: &Utf8Path) -> Option<Self> {
        // A change writes the watch list last, so what is read after it is at least as new.
        let watched = WatchList::parse(&text::read(&prefix.join(WATCHED)).ok()?)?;
        if !watched.is_current() || prefix.join(JOURNAL).exists() {
            return None;
        }
        Self::read(prefix)
    }

    /// The toolkit's release if it has no nvcc, in which case a build could take another release's.
    pub fn release_without_nvcc(&self) -> Option<&Version> {
        (!self.has_nvcc).then_some(&self.release)
    }

    pub(crate) fn to_text(&self) -> String {
        let mut lines = vec![
            format!("version {VERSION}"),
            format!("home {}", self.home),
            format!("release {}", self.release),
            format!("has-nvcc {}", self.has_nvcc),
        ];
        lines.extend(self.operations.iter().map(|operation| format!("activate {operation}")));
        lines.extend(self.run_operations.iter().map(|operation| format!("run {operation}")));
        keyword_file(&format!("# {HEADING}\n"), &lines)
    }

    /// Reads what this version of cuda-shim writes.
    pub fn parse(text: &str) -> Option<Self> {
        let joined = text.strip_suffix("\nend\n")?.replace("\n\t", "\0");
        let lines: Vec<_> = joined.split('\n').filter_map(|line| line.split_once(' ')).collect();
        let values = |keyword: &'static str| {
            lines.iter().filter(move |(other, _)| *other == keyword).map(|(_, value)| value.replace('\0', "\n"))
        };
        if values("version").next()? != VERSION {
            return None;
        }
        Some(Self {
            home: values("home").next()?.into(),
            release: Version::leading(&values("release").next()?)?,
            has_nvcc: values("has-nvcc").next()?.parse().ok()?,
            operations: values("activate").map(|text| text.parse().ok()).collect::<Option<_>>()?,
            run_operations: values("run").map(|text| text.parse().ok()).collect::<Option<_>>()?,
        })
    }
}

/// The text of a file in this format, which the Python hook's settings share. `end` shows that it was not cut short.
pub(crate) fn keyword_file(heading: &str, lines: &[String]) -> String {
    let lines: String = lines.iter().map(|line| line.replace('\n', "\n\t") + "\n").collect();
    format!("{heading}{lines}end\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_value_comes_back_and_a_cut_file_is_refused() {
        let set = Operation::Set { name: "A".into(), value: "a b\n\tc=d:\r\nend\n".into() };
        let prepend = Operation::Prepend { name: "B".into(), value: String::new() };
        let file = ActivationFile {
            home: "/an env".into(),
            release: Version::new([12, 4]),
            has_nvcc: false,
            operations: vec![set.clone()],
            run_operations: vec![prepend, set],
        };
        let text = file.to_text();
        assert_eq!(ActivationFile::parse(&text), Some(file));
        assert!((0..text.len()).all(|end| ActivationFile::parse(&text[..end]).is_none()));
    }
}
