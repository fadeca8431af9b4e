//! Writes a package's lost files again. It is the one change that `fix` makes to the user's packages.
//!
//! The package is downloaded at its version, with no dependencies, from the kind of source that installed it. Its record
//! stays as it is, and no file is removed.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::machine::distributions;
use fs_err as fs;

use super::runner::Runner;
use super::{conda, pip};
use crate::remedy::damage::{self, CondaRecord};
use crate::ui::failure::Result;

/// Each whole file, and where it belongs.
pub(super) struct Download(Vec<(Utf8PathBuf, Utf8PathBuf)>);

/// `records` are `.dist-info` folders and files of `conda-meta`.
pub(super) fn download(runner: &Runner, records: &[Utf8PathBuf]) -> Result<Download> {
    let (of_wheels, of_conda): (Vec<_>, Vec<_>) = records.iter().partition(|record| record.is_dir());
    let mut files = Vec::new();
    for record in of_wheels {
        let Some(wheel) =
            distributions::installed_in(record.parent().unwrap_or(record)).into_iter().find(|it| it.record == *record)
        else {
            continue;
        };
        let whole = pip::cached(runner, &[damage::at_installed_version(&wheel)])?.remove(0);
        // A header that differs is the user's patch, unless another wheel has written it or it is the only fault.
        let is_overwritten = damage::rival(&wheel, &distributions::installed_in(wheel.site_packages())).is_some();
        let compares_headers = is_overwritten || damage::differences(&wheel, false).is_empty();
        for file in wheel.files().into_iter().filter(|file| {
            is_overwritten || damage::difference(file, compares_headers).is_some() || !file.path.exists()
        }) {
            let Ok(relative) = file.path.strip_prefix(wheel.site_packages()) else { continue };
            let source = whole.site_packages().join(relative);
            if source.is_file() && !file.path.starts_with(record) && !relative.starts_with("..") {
                files.push((source, file.path));
            }
        }
    }
    let records: Vec<CondaRecord> = of_conda.into_iter().filter_map(|record| CondaRecord::read(record)).collect();
    // The environment and the compiler folder may have different versions of one package.
    for records in records.chunk_by(|a, b| a.environment() == b.environment()) {
        let whole = runner.cache.scratch_folder()?.join("environment");
        conda::create_like(runner, &whole, records)?;
        for record in records {
            files.extend(record.missing_files().map(|file| (whole.join(file), record.environment().join(file))));
        }
    }
    Ok(Download(files))
}

impl Download {
    pub fn write(&self) -> io::Result<()> {
        self.0.iter().try_for_each(|(from, to)| replace(from, to))
    }
}

/// A rename leaves other hard links to the old file alone, such as those in a package manager's cache.
fn replace(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    let folder = to.parent().unwrap_or(to);
    fs::create_dir_all(folder)?;
    #[cfg(unix)]
    if let Ok(target) = fs::read_link(from) {
        return fs::os::unix::fs::symlink(target, to);
    }
    let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(from, &draft)?;
    Ok(draft.persist(to)?)
}
