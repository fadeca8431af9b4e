//! The Python packages that a prefix has on record, read from their `.dist-info` folders.

use camino::{Utf8Path, Utf8PathBuf};

use crate::formats::text;
use crate::{Prefix, Version};

/// How much of `METADATA` is read. The requirements come before the description, which can be long.
const METADATA_START: u64 = 64 << 10;

/// One installed Python package.
#[derive(Clone, Debug)]
pub struct Distribution {
    /// Its name in lower case, with `-` between the words.
    pub name: String,
    /// Its version as written, such as `2.8.0+cu128`.
    pub version: String,
    /// Its `.dist-info` folder.
    pub record: Utf8PathBuf,
}

struct Dependency {
    name: String,
    /// What follows the name.
    versions: String,
    is_of_extra: bool,
}

/// A file that a package's `RECORD` lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordedFile {
    /// Where it was written.
    pub path: Utf8PathBuf,
    /// Its size, unless the record leaves that out.
    pub size: Option<u64>,
}

/// Every package of the prefix, in the order of import and then by name.
pub fn installed(prefix: &Prefix) -> Vec<Distribution> {
    prefix.site_packages.iter().flat_map(|folder| installed_in(folder)).collect()
}

/// Every package in one `site-packages` folder, by name.
pub fn installed_in(folder: &Utf8Path) -> Vec<Distribution> {
    let mut all = Vec::new();
    for entry in folder.read_dir_utf8().into_iter().flatten().flatten() {
        if let Some((name, version)) =
            entry.file_name().strip_suffix(".dist-info").and_then(|stem| stem.split_once('-'))
        {
            all.push(Distribution {
                name: normalized(name),
                version: version.to_owned(),
                record: entry.path().to_owned(),
            });
        }
    }
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all
}

impl Distribution {
    /// The first two numbers of its version.
    pub fn release(&self) -> Option<Version> {
        Version::leading(&self.version).map(|version| version.release())
    }

    /// The program that installed it, in lower case, such as `pip`, `uv` or `conda`. It is empty if none is on record.
    pub fn installer(&self) -> String {
        let text = text::read(&self.record.join("INSTALLER")).unwrap_or_default();
        text.split_whitespace().next().unwrap_or_default().to_lowercase()
    }

    /// The versions that it requires of another package, in any extra, such as `==13.0.88.*`.
    pub fn pin_of(&self, name: &str) -> Option<String> {
        requirements(&self.metadata()).into_iter().find(|it| it.name == name).map(|it| it.versions)
    }

    /// The packages that it always requires, each with what follows its name.
    pub(crate) fn requirements(&self) -> Vec<(String, String)> {
        let unconditional = requirements(&self.metadata()).into_iter().filter(|it| !it.is_of_extra);
        unconditional.map(|it| (it.name, it.versions)).collect()
    }

    fn metadata(&self) -> String {
        let start = text::read_start(&self.record.join("METADATA"), METADATA_START).unwrap_or_default();
        String::from_utf8_lossy(&start).into_owned()
    }

    /// The folder that its record's paths start from.
    pub fn site_packages(&self) -> &Utf8Path {
        self.record.parent().unwrap_or(&self.record)
    }

    /// The files that it installed.
    pub fn files(&self) -> Vec<RecordedFile> {
        let folder = self.site_packages();
        let record = text::read(&self.record.join("RECORD")).unwrap_or_default();
        record
            .lines()
            .filter_map(record_line)
            .map(|(path, size)| RecordedFile { path: folder.join(path), size })
            .collect()
    }
}

/// A package's name in lower case, with `-` between the words.
fn normalized(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

/// Reads lines such as `Requires-Dist: nvidia-nccl-cu12==2.27.3; platform_system == "Linux"`.
fn requirements(metadata: &str) -> Vec<Dependency> {
    let headers = metadata.lines().take_while(|line| !line.is_empty());
    let dependencies = headers.filter_map(|line| {
        let requirement = line.strip_prefix("Requires-Dist:")?.trim();
        let (requirement, marker) = requirement.split_once(';').unwrap_or((requirement, ""));
        let name_end = requirement.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c));
        let (name, rest) = requirement.split_at(name_end.unwrap_or(requirement.len()));
        let versions = rest.replace(['(', ')', ' '], "");
        Some(Dependency { name: normalized(name), versions, is_of_extra: marker.contains("extra") })
    });
    dependencies.collect()
}

/// Reads `path,hash,size`. The file is CSV, so a path with a comma is quoted.
pub fn record_line(line: &str) -> Option<(String, Option<u64>)> {
    let mut fields = line.rsplitn(3, ',');
    let (size, path) = (fields.next()?, fields.nth(1)?);
    let unquoted =
        path.strip_prefix('"').and_then(|path| path.strip_suffix('"')).map(|path| path.replace("\"\"", "\""));
    Some((unquoted.unwrap_or_else(|| path.to_owned()), size.parse().ok()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requirements_are_read_up_to_the_description() {
        let metadata = "Name: a\r\nRequires-Dist: Nvidia_NCCL-cu12 (==2.27.3) ; platform_system == \"Linux\"\r\n\
                        Requires-Dist: cuda-toolkit[cublas]==13.0.2\nRequires-Dist: b>=1\nRequires-Dist: c\n\
                        Requires-Dist: d==1; extra == 'cuda'\n\nRequires-Dist: e==1\n";
        let read: Vec<_> =
            requirements(metadata).iter().map(|it| format!("{}{} {}", it.name, it.versions, it.is_of_extra)).collect();
        assert_eq!(
            read,
            [
                "nvidia-nccl-cu12==2.27.3 false",
                "cuda-toolkit[cublas]==13.0.2 false",
                "b>=1 false",
                "c false",
                "d==1 true"
            ]
        );
    }

    #[test]
    fn a_record_line_gives_the_path_and_the_size() {
        assert_eq!(record_line("nvidia/a.h,sha256=x,12"), Some(("nvidia/a.h".into(), Some(12))));
        assert_eq!(record_line("\"a,\"\"b\",,"), Some(("a,\"b".into(), None)));
        assert_eq!(record_line("nonsense"), None);
    }
}
