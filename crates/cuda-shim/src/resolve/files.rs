//! Gathers what the generated files depend on, and has them planned.

use crate::probe::compiler::{self, Verdict};
use camino::{Utf8Path, Utf8PathBuf};

use cuda_shim_detect::machine::real_path;

use cuda_shim_detect::{Nvcc, Prefix};
use cuda_shim_render::activation::{ActivationFile, ShellHooks};
use cuda_shim_render::apply::manifest::Record;
use cuda_shim_render::generate::{Inputs, OwnBinary, PrefixInputs, Rendered, render, render_hooks_only};
use cuda_shim_render::paths::{ACTIVATION, CONDA_UNPACK, PROGRAM};
use cuda_shim_render::plan::Plan;
use cuda_shim_render::text::quoted;

use super::context::CommandContext;

use super::resolution::Resolution;
use super::{mixing, python_hook, watched};
use crate::ui::failure::{Failure, Result};

/// The scripts that venv, virtualenv and uv write.
const VENV_SCRIPTS: [&str; 9] = [
    "bin/activate",
    "bin/activate.csh",
    "bin/activate.fish",
    "bin/Activate.ps1",
    "bin/activate.ps1",
    "Scripts/activate",
    "Scripts/activate.bat",
    "Scripts/deactivate.bat",
    "Scripts/Activate.ps1",
];

impl Resolution {
    /// The files for a prefix, hooks included.
    pub fn for_prefix(&self, context: &CommandContext, prefix: &Prefix) -> Result<Rendered> {
        let mut inputs = prefix_inputs(context, prefix, &self.record, Some(self));
        inputs.watched = watched::list(context, prefix, self);
        self.render(context, &prefix.path, Some(&prefix.path), Some(&inputs))
    }

    /// The files for a folder that `env` or `run` keeps outside the prefix.
    pub fn for_run_folder(&self, context: &CommandContext, folder: &Utf8Path) -> Result<Rendered> {
        self.render(context, folder, context.prefix.as_ref().map(|prefix| prefix.path.as_path()), None)
    }

    fn render(
        &self,
        context: &CommandContext,
        output_dir: &Utf8Path,
        chosen_for: Option<&Utf8Path>,
        prefix: Option<&PrefixInputs>,
    ) -> Result<Rendered> {
        let lib = output_dir.join("lib");
        let real_lib = real_path(&lib).unwrap_or(lib);
        let program = program_to_copy(output_dir)?;
        let default_compiler_folder = self.default_compiler_folder(chosen_for);
        let conda_compiler = chosen_for.and_then(|prefix| compiler::of_conda(prefix, self.toolkit.platform));
        let other_toolkit = mixing::other_toolkit_in_usr(&context.host, &self.toolkit);
        Ok(render(&Inputs {
            toolkit: &self.toolkit,
            home: output_dir,
            real_lib: &real_lib,
            options: &self.record.options,
            architectures: self.record.result.architectures.as_ref(),
            package_variables: Some(&self.package_variables),
            host_compiler: self.verdicts.nvcc.replacement(),
            default_compiler_folder: default_compiler_folder.as_deref(),
            conda_compiler: conda_compiler.as_ref().map(|(_, cxx)| cxx.as_path()),
            other_toolkit: other_toolkit.as_ref().map(|(usr, _)| usr.as_path()),
            chosen_for,
            prefix,
            program: Some(&program),
        })?)
    }

    /// Where the `gcc` is that nvcc was found to accept.
    fn default_compiler_folder(&self, prefix: Option<&Utf8Path>) -> Option<Utf8PathBuf> {
        if self.toolkit.nvcc.is_none() || self.verdicts.nvcc != Verdict::Accepted {
            return None;
        }
        let own = prefix.map(|prefix| prefix.join("bin"));
        let mut folders = own.iter().chain(&self.record.result.compiler_folders);
        folders.find(|folder| folder.join("gcc").is_file()).filter(|folder| folder.join("g++").is_file()).cloned()
    }
}

/// What a prefix keeps while it has no toolkit.
pub fn hooks_only(context: &CommandContext, prefix: &Prefix, record: &Record) -> Result<Plan> {
    let mut inputs = prefix_inputs(context, prefix, record, None);
    inputs.watched = watched::without_toolkit(context, prefix, record);
    Ok(render_hooks_only(&prefix.path, &inputs, &program_to_copy(&prefix.path)?)?)
}

/// The activation of an output folder whose files have just been checked.
pub fn read_activation(output_dir: &Utf8Path) -> Result<ActivationFile> {
    ActivationFile::read(output_dir).ok_or_else(|| {
        Failure::machine(format!("{} was edited or cannot be read", output_dir.join(ACTIVATION)))
            .with_fix(format!("rm -f {}  # it is then written again", quoted(output_dir.join(ACTIVATION).as_str())))
    })
}

/// This process's binary.
pub fn this_program() -> Option<Utf8PathBuf> {
    Utf8PathBuf::try_from(std::env::current_exe().ok()?).ok()
}

/// The binary that hooks will start: this one, so that it can read the files. If this one is gone, the existing copy.
fn program_to_copy(output_dir: &Utf8Path) -> Result<OwnBinary> {
    let found = this_program().into_iter().chain([output_dir.join(PROGRAM)]).find_map(|path| OwnBinary::at(&path).ok());
    found.ok_or_else(|| {
        Failure::machine("cuda-shim cannot copy its own binary, which is gone or has a path that is not UTF-8")
            .with_fix("start it from another folder")
    })
}

fn prefix_inputs(
    context: &CommandContext,
    prefix: &Prefix,
    record: &Record,
    resolution: Option<&Resolution>,
) -> PrefixInputs {
    let has = |file: &&str| prefix.path.join(file).is_file();
    let needs =
        resolution.map_or_else(|| context.needs_without_toolkit(), |resolution| resolution.package_needs(context));
    let venv_scripts =
        if has(&"pyvenv.cfg") { VENV_SCRIPTS.into_iter().filter(has).map(str::to_owned).collect() } else { Vec::new() };
    PrefixInputs {
        shell_hooks: ShellHooks { is_conda: prefix.is_conda(), has_conda_unpack: has(&CONDA_UNPACK), venv_scripts },
        has_nvcc: Nvcc::at(&prefix.path.join("bin/nvcc")).is_some(),
        package_cache: context.packages.cache_text(),
        preloads: python_hook::preloads(needs),
        python: python_hook::inputs(context, record, resolution),
        ..PrefixInputs::default()
    }
}
