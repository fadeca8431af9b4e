//! Installed packages whose files are not what their records say. Neither `pip check` nor conda sees these.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::Prefix;
use cuda_shim_detect::catalog::wheel_major;
use cuda_shim_detect::formats::text;
use cuda_shim_detect::machine::distributions::{self, Distribution, RecordedFile};
use cuda_shim_render::paths::WHEELS_DIR;
use serde::Deserialize;

use super::Package;

/// These change a wheel's files after its record is written, and keep records of their own.
const REPACKAGERS: [&str; 4] = ["conda", "debian", "dpkg", "rpm"];

/// NVIDIA's wheels that the prefix's Python imports, and those that `fix` has fetched.
pub fn nvidia_wheels(prefix: &Prefix) -> Vec<Distribution> {
    let mut wheels = distributions::installed(prefix);
    for folder in prefix.path.join(WHEELS_DIR).read_dir_utf8().into_iter().flatten().flatten() {
        wheels.extend(distributions::installed_in(folder.path()));
    }
    wheels.retain(|wheel| wheel.name.starts_with("nvidia-") || wheel.name.starts_with("cutensor"));
    wheels
}

/// The same wheel for another CUDA major, in the same folder. An add-on's two wheels own the same files.
pub fn rival<'a>(wheel: &Distribution, all: &'a [Distribution]) -> Option<&'a Distribution> {
    let (stem, major) = wheel_major(&wheel.name);
    all.iter().filter(|other| other.site_packages() == wheel.site_packages()).find(|other| {
        let (other_stem, other_major) = wheel_major(&other.name);
        other_stem == stem && major.zip(other_major).is_some_and(|(ours, theirs)| ours != theirs)
    })
}

/// A line for each file of the wheel that is gone or changed.
///
/// People patch headers on purpose, so a header's size counts only with `compares_headers`.
pub fn differences(wheel: &Distribution, compares_headers: bool) -> Vec<String> {
    if REPACKAGERS.contains(&wheel.installer().as_str()) {
        return Vec::new();
    }
    wheel.files().iter().filter_map(|file| difference(file, compares_headers)).collect()
}

pub fn difference(file: &RecordedFile, compares_headers: bool) -> Option<String> {
    let path = &file.path;
    // Every wheel owns the package's empty `__init__.py`, so uninstalling any of them deletes it.
    let is_python = matches!(path.extension(), Some("py" | "pyc"));
    // `pip install --target` records a script at another path than it writes it to.
    let is_script = path.iter().any(|name| name == "..");
    if is_python || is_script {
        return None;
    }
    let Ok(found) = path.metadata() else { return Some(format!("{path} is missing")) };
    let is_library = path.file_name().is_some_and(|name| name.contains(".so") || name.ends_with(".dll"));
    let recorded = file.size?;
    ((is_library || compares_headers) && recorded != found.len())
        .then(|| format!("{path} has {} bytes, not {recorded}", found.len()))
}

pub fn at_installed_version(wheel: &Distribution) -> Package {
    Package::new(&wheel.name, format!("=={}", wheel.version))
}

/// One of the files in `conda-meta`.
#[derive(Deserialize)]
pub struct CondaRecord {
    pub name: String,
    pub version: String,
    #[serde(default)]
    pub url: String,
    pub md5: Option<String>,
    #[serde(default)]
    files: Vec<Utf8PathBuf>,
    #[serde(skip)]
    pub path: Utf8PathBuf,
}

impl CondaRecord {
    pub fn read(path: &Utf8Path) -> Option<Self> {
        Some(Self { path: path.to_owned(), ..serde_json::from_slice(&text::read_bytes(path).ok()?).ok()? })
    }

    /// The records in a `conda-meta` folder whose file's name `is_wanted` accepts, by name.
    pub fn all_in(folder: &Utf8Path, is_wanted: impl Fn(&str) -> bool) -> Vec<Self> {
        let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
        let wanted = entries.filter(|entry| entry.file_name().ends_with(".json") && is_wanted(entry.file_name()));
        let mut records: Vec<Self> = wanted.filter_map(|entry| Self::read(entry.path())).collect();
        records.sort_by(|a, b| a.name.cmp(&b.name));
        records
    }

    pub fn environment(&self) -> &Utf8Path {
        self.path.ancestors().nth(2).unwrap_or(&self.path)
    }

    /// Its files that are gone, as paths from the environment.
    pub fn missing_files(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        self.files.iter().filter(|file| self.environment().join(file).symlink_metadata().is_err())
    }
}

/// The environment's packages that hold a part of `package` and lack files.
///
/// conda-forge spreads a component's files over packages such as `libcublas`, `libcublas-dev` and `libcublas-static`.
pub(super) fn of_conda_package(environment: &Utf8Path, package: &str) -> Vec<CondaRecord> {
    let stem = ["-dev", "-tools", "-impl"].iter().fold(package, |name, end| name.trim_end_matches(end));
    let is_part = |record: &str| {
        let rest = record.trim_start_matches("lib").strip_prefix(stem.trim_start_matches("lib"));
        rest.is_some_and(|rest| rest.starts_with(['-', '_']))
    };
    let mut records = CondaRecord::all_in(&environment.join("conda-meta"), is_part);
    records.retain(|record| record.missing_files().next().is_some());
    records
}
