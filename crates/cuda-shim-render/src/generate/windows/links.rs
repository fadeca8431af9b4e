//! Links that need no administrator: junctions for folders, and hard links for files.

use std::io;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf, Utf8Prefix};

use crate::generate::Inputs;
use crate::plan::{Entry, Plan};

pub(super) struct Linker<'a> {
    inputs: &'a Inputs<'a>,
    has_junctions: bool,
}

impl<'a> Linker<'a> {
    pub(super) fn new(inputs: &'a Inputs<'a>) -> Self {
        Self { inputs, has_junctions: can_link_folders(inputs.home) }
    }

    /// Makes `path`, which is from the home, stand for the file or folder `target`.
    pub(super) fn link(&self, plan: &mut Plan, path: String, target: &Utf8Path) -> io::Result<()> {
        // A cross build's root is on Linux.
        if !cfg!(windows) {
            self.inputs.link(plan, path, target);
            return Ok(());
        }
        let metadata = fs_err::metadata(target)?;
        // A junction reads back with backslashes only.
        let target: Utf8PathBuf = target.components().collect();
        if metadata.is_file() {
            plan.add(path, Entry::HardLink { target, size: metadata.len(), modified: metadata.modified()? });
        } else if self.has_junctions && is_on_a_drive(&target) {
            plan.add_link(path, target);
        } else {
            for entry in target.read_dir_utf8()? {
                let entry = entry?;
                self.link(plan, format!("{path}/{}", entry.file_name()), entry.path())?;
            }
        }
        Ok(())
    }
}

/// A junction cannot lead to a network share.
fn is_on_a_drive(path: &Utf8Path) -> bool {
    matches!(path.components().next(), Some(Utf8Component::Prefix(start)) if matches!(start.kind(), Utf8Prefix::Disk(_)))
}

/// Whether junctions work under `home`, which is not written to.
#[cfg(windows)]
fn can_link_folders(home: &Utf8Path) -> bool {
    const ERROR_NOT_A_REPARSE_POINT: i32 = 4390;
    // A file system without reparse points, such as FAT, fails with another error.
    let asked = home.ancestors().find(|folder| folder.is_dir()).and_then(|folder| folder.read_link().err());
    let is_known = asked.is_some_and(|error| error.raw_os_error() == Some(ERROR_NOT_A_REPARSE_POINT));
    // Wine gives the right error, but reports success for junctions that it does not make.
    let works = |trial: tempfile::TempDir| {
        let link = trial.path().join("link");
        junction::create(trial.path(), &link).is_ok() && link.join("link").exists()
    };
    is_known && tempfile::tempdir().is_ok_and(works)
}

#[cfg(unix)]
fn can_link_folders(_: &Utf8Path) -> bool {
    true
}
