//! The names that version 0.1.0 made public and that have since moved or changed. They keep its users compiling.

#![allow(deprecated)]

/// What the crate's root had.
pub mod root {
    use std::time::SystemTime;

    use camino::{Utf8Path, Utf8PathBuf};
    use cuda_shim_detect::Toolkit;
    use cuda_shim_detect::probe::compiler::HostCompiler;

    use crate::generate::{self, PrefixInputs, Program};
    use crate::{Architectures, Options, Rendered, Result};

    #[deprecated = "renamed to `MISSING_NVCC_DIR`"]
    pub const NOWHERE: &str = crate::MISSING_NVCC_DIR;

    #[deprecated = "moved to `apply`"]
    pub use crate::apply::{manifest, plan};

    #[deprecated = "replaced by `generate::Inputs`"]
    pub struct Inputs<'a> {
        pub toolkit: &'a Toolkit,
        pub home: &'a Utf8Path,
        pub real_lib: &'a Utf8Path,
        pub options: &'a Options,
        pub architectures: Option<&'a Architectures>,
        pub host_compiler: Option<&'a HostCompiler>,
        pub prefix: Option<Activated<'a>>,
    }

    #[deprecated = "replaced by `generate::PrefixInputs`"]
    #[derive(Clone, Copy)]
    pub struct Activated<'a> {
        pub is_conda: bool,
        pub has_nvcc: bool,
        pub venv_scripts: &'a [String],
        pub watched: &'a [(Utf8PathBuf, SystemTime)],
        pub program: &'a Utf8Path,
    }

    #[deprecated = "replaced by `generate::render`"]
    pub fn render(old: &Inputs) -> Result<Rendered> {
        let prefix = old.prefix.map(|activated| prefix_inputs(old.home, &activated));
        let program = old.prefix.and_then(|activated| Program::at(activated.program).ok());
        generate::render(&generate::Inputs {
            architectures: old.architectures,
            host_compiler: old.host_compiler,
            prefix: prefix.as_ref(),
            program: program.as_ref(),
            ..generate::Inputs::new(old.toolkit, old.home, old.real_lib, old.options)
        })
    }

    fn prefix_inputs(home: &Utf8Path, old: &Activated) -> PrefixInputs {
        let mut inputs = PrefixInputs { is_conda: old.is_conda, has_nvcc: old.has_nvcc, ..PrefixInputs::default() };
        for script in old.venv_scripts {
            inputs.venv_scripts.push(script.clone());
            let leaving = script.replace("activate.bat", "deactivate.bat");
            if leaving != *script && home.join(&leaving).is_file() {
                inputs.venv_scripts.push(leaving);
            }
        }
        for (folder, modified) in old.watched {
            inputs.watched.add_as_of(folder, *modified);
        }
        inputs
    }
}
