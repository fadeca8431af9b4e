//! Plans the scripts that activate a prefix along with its conda environment or venv.
//!
//! An activate hook finds its prefix when it runs and holds no value, so a refresh never rewrites a running script.

use camino::Utf8Path;
use cuda_shim_detect::Host;
use serde::Serialize;

use super::language::Language;
use super::model::Activator;
use super::statement::Call;
use crate::plan::{Entry, Plan};

use crate::paths::{CONDA_UNPACK, MANIFEST, PROGRAM, STATE};
use crate::{Result, text};

/// What a hook says when it cannot start the binary. The prefix follows.
const PROGRAM_GONE: &str = "cuda-shim: CUDA is not set up, because files in this environment's lib/cuda-shim are gone; \
                            run: cuda-shim install --prefix";

/// The context of the templates that enter an activation.
#[derive(Serialize)]
struct EnterContext {
    activator: &'static str,
    /// The copy of the binary, from the prefix.
    program: &'static str,
    /// The script that starts it, from the prefix.
    script: String,
    gone: &'static str,
}

/// Conda runs hooks in byte order and reverses it on leaving, so both of ours run after conda-forge's `~cuda-nvcc_*`.
fn activate_hook(language: Language) -> String {
    format!("etc/conda/activate.d/~~cuda-shim.{}", language.extension)
}

pub(super) fn deactivate_hook(language: Language) -> String {
    format!("etc/conda/deactivate.d/00-cuda-shim.{}", language.extension)
}

/// Which of a prefix's own scripts run a hook.
#[derive(Clone, Debug, Default)]
pub struct ShellHooks {
    /// Whether conda activates it.
    pub is_conda: bool,
    /// Whether it came out of conda-pack.
    pub has_conda_unpack: bool,
    /// The activate scripts of a venv, and cmd's `deactivate.bat`, as paths from it.
    pub venv_scripts: Vec<String>,
}

/// Adds the conda hooks, the blocks for a venv's scripts, and the scripts that those read. `prefix` is canonical.
pub(crate) fn add_hooks(plan: &mut Plan, prefix: &Utf8Path, inputs: &ShellHooks) -> Result<()> {
    // A hook file serves every shell, so it is rendered for an empty host and gets no fallback statements.
    // It is installed and removed together with the copy of the binary that it starts.
    let leave = |activator: Activator, language| {
        let program = prefix.join(PROGRAM).components().collect();
        Call::leave(language, &activator.key(prefix), &[program], &Host::new([], ""))
    };
    if inputs.is_conda {
        for &language in Language::WITH_HOOKS {
            let context = add_enter_script(plan, Activator::Conda, language)?;
            plan.add_file(activate_hook(language), language.render_file("conda-activate", &context)?);
            let leaving = language.render_file("call", leave(Activator::Conda, language))?;
            plan.add_file(deactivate_hook(language), leaving);
        }
    }
    for script in &inputs.venv_scripts {
        let language = Language::of_script(script).filter(|language| Language::WITH_HOOKS.contains(language));
        let Some(language) = language else { continue };
        // cmd has no functions, so its `deactivate` is a second script.
        let block = if script.ends_with("deactivate.bat") {
            language.render("call", leave(Activator::Venv, language))?
        } else {
            language.render("venv-block", add_enter_script(plan, Activator::Venv, language)?)?
        };
        plan.add(script, Entry::Block(block));
    }
    if inputs.has_conda_unpack {
        let context = minijinja::context! { state => STATE, manifest => MANIFEST };
        plan.add(CONDA_UNPACK, Entry::Block(text::render("conda/unpack-block.py", context)?));
    }
    Ok(())
}

fn add_enter_script(plan: &mut Plan, activator: Activator, language: Language) -> Result<EnterContext> {
    let script = format!("{STATE}/shell/{}.{}", activator.name(), language.extension);
    let context = EnterContext { activator: activator.name(), program: PROGRAM, script, gone: PROGRAM_GONE };
    plan.add_file(&context.script, language.render_file("enter", &context)?);
    Ok(context)
}
