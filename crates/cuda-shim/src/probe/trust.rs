//! Keeps a command that only looks from running programs that the working folder chose.
//!
//! A cloned repository's `cuda-shim.toml` can name any prefix or toolkit, and that prefix's manifest any compiler. So
//! under such a file, only programs that the user's own shell, flags or system lead to are run.

use std::cell::RefCell;
use std::collections::BTreeSet;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use cuda_shim_detect::machine::interpreter::absolute_path_folders;
use cuda_shim_detect::{Host, Origin, Toolkit};

use crate::ui::Notice;

/// Which programs a command may run. The default allows all.
#[derive(Default)]
pub struct Trust {
    limits: Option<Limits>,
    refused: RefCell<BTreeSet<Utf8PathBuf>>,
}

struct Limits {
    /// The folders of `PATH`.
    program_folders: Vec<Utf8PathBuf>,
    /// Folders that are trusted with all that is below them.
    trees: Vec<Utf8PathBuf>,
}

impl Trust {
    /// Allows the programs on `PATH`, the system's, and those below the folders that the user `named`.
    pub fn only(host: &Host, named: impl IntoIterator<Item = Utf8PathBuf>) -> Self {
        let system = ["/usr/bin", "/usr/lib", "/opt/rh"].map(|folder| host.system_path(folder));
        let limits = Limits {
            program_folders: absolute_path_folders(host).map(Utf8Path::to_owned).collect(),
            trees: named.into_iter().chain(system).collect(),
        };
        Self { limits: Some(limits), ..Self::default() }
    }

    /// Whether `program` may be run. A refusal is kept for [`Self::note`].
    pub fn allows(&self, program: &Utf8Path) -> bool {
        let Some(limits) = &self.limits else { return true };
        let climbs_out = program.components().any(|component| component == Utf8Component::ParentDir);
        let is_on_path = limits.program_folders.iter().any(|folder| program.parent() == Some(folder));
        let is_in_tree = !climbs_out && limits.trees.iter().any(|tree| program.starts_with(tree));
        let is_allowed = is_on_path || is_in_tree;
        if !is_allowed {
            self.refused.borrow_mut().insert(program.to_owned());
        }
        is_allowed
    }

    /// The toolkit's nvcc, if it has one that may be run.
    pub fn nvcc<'t>(&self, toolkit: &'t Toolkit) -> Option<&'t Utf8Path> {
        let is_users =
            matches!(toolkit.source.origin, Origin::Variable(_) | Origin::Path | Origin::System | Origin::Data);
        toolkit.nvcc.as_ref().map(|nvcc| nvcc.path.as_path()).filter(|path| is_users || self.allows(path))
    }

    /// Whether any program was not run.
    pub fn has_refused(&self) -> bool {
        !self.refused.borrow().is_empty()
    }

    /// [`Self::note`], to print.
    pub fn skipped_probes(&self) -> Option<Notice> {
        self.note().map(Notice::Note)
    }

    /// Says what was not asked, if anything.
    pub fn note(&self) -> Option<String> {
        let programs: Vec<String> = self.refused.borrow().iter().map(Utf8PathBuf::to_string).collect();
        let text = format!(
            "did not run {}, which only the working folder chose; if you trust it, name the place with --prefix or --cuda",
            programs.join(", ")
        );
        (!programs.is_empty()).then_some(text)
    }
}
