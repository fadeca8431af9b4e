//! The steps from a prefix as it is to what a plan asks for.

use crate::apply::manifest::Owned;

/// One step on one path. Steps are taken in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    /// Remove a file of ours.
    Remove,
    /// Take our block out of a script. It needs disk space, so it follows the removals.
    RemoveBlock,
    /// Put back what `--force` moved aside.
    Restore,
    /// Remove a folder of ours, if it is empty.
    RemoveFolder,
    /// Make a folder.
    MakeFolder,
    /// Move someone else's file aside.
    Save,
    /// Write a new file.
    Create,
    /// Write a file of ours again.
    Replace,
    /// Write a watch list or a cache. These are absent during a change, and come back after the manifest.
    Stamp,
}

/// A path that is left as it is, although the plan differs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kept {
    /// From the prefix.
    pub path: String,
    /// Why it is left.
    pub reason: KeptBecause,
}

/// Why a path is left as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeptBecause {
    /// cuda-shim did not write it, or a package has put its own file there since.
    Foreign,
    /// It was changed after cuda-shim wrote it.
    Edited,
    /// A file, or a link out of the prefix, is where one of its folders should be.
    Unreachable,
    /// `--force` moved it aside, and our file in its place has since been replaced or deleted.
    Displaced,
}

/// The steps from a prefix as it is to what a plan asks for.
#[derive(Debug, Default)]
pub struct Changes {
    /// Paths from the prefix, in the order of work.
    pub steps: Vec<(String, Action)>,
    /// The paths that are left as they are.
    pub kept: Vec<Kept>,
    /// The paths that an interrupted change may have left a draft beside.
    pub(super) drafts: Vec<String>,
    /// The copies of cuda-shim that another build of it replaces. No build tool reads them.
    pub(super) replaced_programs: Vec<String>,
    /// What is owned afterwards.
    pub(super) owned: Owned,
    /// The manifest's new text, if it differs.
    pub(super) manifest: Option<String>,
    /// The journal's text, if anything is to be written.
    pub(super) journal: Option<String>,
}

impl Changes {
    /// Whether nothing at all would be written.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.manifest.is_none()
    }

    /// Whether every file that build tools read is already right. Stamps, the program and the manifest may still lag.
    pub fn files_are_current(&self) -> bool {
        self.steps.iter().all(|(path, action)| *action == Action::Stamp || self.replaced_programs.contains(path))
    }
}
