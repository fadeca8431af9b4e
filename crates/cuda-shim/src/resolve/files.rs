//! Gathers what the generated files depend on, and has them planned.

use camino::Utf8Path;
use cuda_shim_detect::machine::real_path;
use cuda_shim_detect::{Nvcc, Prefix};
use cuda_shim_render::{Activated, Inputs, Rendered, render};

use super::context::{CommandContext, times};
use super::host_compiler;
use super::resolution::Resolution;
use crate::cli::failure::Result;

/// The activate scripts that venv, virtualenv and uv write.
const VENV_SCRIPTS: [&str; 8] = [
    "bin/activate",
    "bin/activate.csh",
    "bin/activate.fish",
    "bin/Activate.ps1",
    "bin/activate.ps1",
    "Scripts/activate",
    "Scripts/activate.bat",
    "Scripts/Activate.ps1",
];

impl Resolution {
    /// The files for a prefix, hooks included.
    pub fn for_prefix(&self, context: &CommandContext, prefix: &Prefix) -> Result<Rendered> {
        let is_venv = prefix.path.join("pyvenv.cfg").is_file();
        let scripts = VENV_SCRIPTS.into_iter().filter(|script| is_venv && prefix.path.join(script).is_file());
        let folders = [self.toolkit.include_folders(), self.toolkit.library_folders()].concat();
        let tools = self.toolkit.nvcc.iter().filter_map(|nvcc| nvcc.path.parent()).map(Utf8Path::to_owned);
        // The system's packages rewrite this, and matter unless the prefix has a whole toolkit of its own.
        let is_whole = self.toolkit.nvcc.as_ref().is_some_and(|nvcc| nvcc.path.starts_with(&prefix.path));
        let system = (!is_whole).then(|| context.host.system_path("/etc/ld.so.cache"));
        let outside =
            times(folders.into_iter().chain(tools).chain(system).filter(|folder| !folder.starts_with(&prefix.path)));
        let activated = Activated {
            is_conda: prefix.is_conda(),
            has_nvcc: Nvcc::at(&prefix.path.join("bin/nvcc")).is_some(),
            venv_scripts: &scripts.map(str::to_owned).collect::<Vec<_>>(),
            watched: &[context.package_times.clone(), outside].concat(),
            program: &self.record.result.program,
        };
        self.render(&prefix.path, Some(activated))
    }

    /// The files for a cache folder.
    pub fn for_cache(&self, folder: &Utf8Path) -> Result<Rendered> {
        self.render(folder, None)
    }

    fn render(&self, home: &Utf8Path, prefix: Option<Activated>) -> Result<Rendered> {
        let lib = home.join("lib");
        Ok(render(&Inputs {
            toolkit: &self.toolkit,
            home,
            real_lib: &real_path(&lib).unwrap_or(lib),
            options: &self.record.options,
            architectures: self.record.result.architectures.as_ref(),
            host_compiler: host_compiler::replacement(&self.verdict),
            prefix,
        })?)
    }
}
