//! Plans the scripts that activate a prefix along with its conda environment or venv.

use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::Operation;
use super::frame::{Change, Frame, Maker, kind};
use super::language::Language;
use crate::Result;
use crate::apply::plan::{Entry, Plan};

/// Where the scripts that hooks read, and the stamps, are kept.
const FOLDER: &str = "lib/cuda-shim/shell";
/// The note in a conda frame that names the language of the hook that pushed it.
pub(super) const LANGUAGE_NOTE: &str = "HOOK";
/// What a hook says when it cannot refresh. The prefix follows.
const PROGRAM_GONE: &str = "cuda-shim: CUDA is not set up, because the cuda-shim program is gone and cannot check this \
                            environment; get it back, then run: cuda-shim install --prefix";

/// What hooks are made from.
pub(crate) struct Hooks<'a> {
    /// The prefix, in canonical form.
    pub prefix: &'a Utf8Path,
    pub conda: bool,
    /// The venv's activate scripts, as paths from the prefix.
    pub venv_scripts: &'a [String],
    pub operations: &'a [Operation],
    /// Folders whose modification time changes when packages do, each with the time that was seen.
    pub watched: &'a [(Utf8PathBuf, SystemTime)],
    /// The cuda-shim binary.
    pub program: &'a Utf8Path,
    pub windows: bool,
}

/// A path that follows the prefix when that moves, if it is inside.
#[derive(Serialize)]
struct Place<'a> {
    inside: bool,
    path: &'a Utf8Path,
}

#[derive(Serialize)]
struct Watch<'a> {
    folder: Place<'a>,
    stamp: String,
}

#[derive(Serialize)]
struct Context<'a> {
    #[serde(flatten)]
    frame: Frame,
    gone: &'static str,
    /// The script that pushes the frame. A hook reads it after any refresh, and so gets the new values.
    values: String,
    /// The prefix in two pieces, which conda's cloning and conda-pack do not recognise and rewrite.
    made_for: (&'a str, &'a str),
    watches: &'a [Watch<'a>],
    program: Place<'a>,
}

/// Conda runs hooks in byte order and reverses it on leaving, so both of ours run after conda-forge's `~cuda-nvcc_*`.
fn activate_hook(language: Language) -> String {
    format!("etc/conda/activate.d/~~cuda-shim.{}", language.0)
}

pub(super) fn deactivate_hook(language: Language) -> String {
    format!("etc/conda/deactivate.d/00-cuda-shim.{}", language.0)
}

/// Adds the conda hooks, the blocks for a venv's scripts, and the files that those read.
pub(crate) fn add_hooks(plan: &mut Plan, hooks: &Hooks) -> Result<()> {
    if !hooks.conda && hooks.venv_scripts.is_empty() {
        return Ok(());
    }
    let mut watches = Vec::new();
    for (index, (folder, time)) in hooks.watched.iter().enumerate() {
        let stamp = format!("{FOLDER}/{index}.stamp");
        plan.add(&stamp, Entry::Stamp(*time));
        watches.push(Watch { folder: hooks.place(folder), stamp });
    }
    let served = Language::served(hooks.windows);
    for &language in served.iter().filter(|_| hooks.conda) {
        let context = hooks.context(Maker::Conda, language, &watches);
        plan.add_file(activate_hook(language), language.render("conda-activate", &context)?);
        plan.add_file(deactivate_hook(language), language.render("conda-deactivate", &context)?);
        plan.add_file(&context.values, language.render("conda-values", &context)?);
    }
    for script in hooks.venv_scripts {
        let Some(language) = Language::of_script(script).filter(|language| served.contains(language)) else { continue };
        let context = hooks.context(Maker::Venv, language, &watches);
        plan.add(script, Entry::Block(language.render("venv-block", &context)?));
        plan.add_file(&context.values, language.render("venv-values", &context)?);
        // cmd has no functions, so its `deactivate` is a second script.
        let leaving = script.replace("activate.bat", "deactivate.bat");
        if language == Language::CMD && hooks.prefix.join(&leaving).is_file() {
            plan.add(leaving, Entry::Block(language.render("remove", &context)?));
        }
    }
    Ok(())
}

impl<'a> Hooks<'a> {
    fn place(&self, path: &'a Utf8Path) -> Place<'a> {
        path.strip_prefix(self.prefix).map_or(Place { inside: false, path }, |path| Place { inside: true, path })
    }

    fn context(&self, maker: Maker, language: Language, watches: &'a [Watch<'a>]) -> Context<'a> {
        let mut changes = Change::list(self.operations, self.windows);
        if maker == Maker::Conda {
            // Conda writes its own copy of PATH back after a deactivate hook, so our folder would leak.
            changes.retain(|change| change.kind != kind::PATH);
            changes.push(Change { name: LANGUAGE_NOTE.into(), kind: kind::NOTE, value: language.0.into() });
        }
        Context {
            frame: Frame::new(maker.key(self.prefix), changes, self.windows),
            gone: PROGRAM_GONE,
            values: format!("{FOLDER}/{}.{}", maker.name(), language.0),
            made_for: self.prefix.as_str().split_at_checked(1).unwrap_or_default(),
            watches,
            program: self.place(self.program),
        }
    }
}
