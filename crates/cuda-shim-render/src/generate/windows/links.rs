//! Links that need no administrator: junctions for folders, and hard links for files.

use std::io;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf, Utf8Prefix};

use crate::apply::can_link_folders;
use crate::apply::plan::{Entry, Plan};
use crate::generate::Inputs;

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
