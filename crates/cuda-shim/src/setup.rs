//! From a detected toolkit to the files that present it.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::compiler::Verdict;
use cuda_shim_detect::{Component, Nvcc, Prefix, Problem, Toolkit, real_path};
use cuda_shim_render::manifest::{Outcome, Record};
use cuda_shim_render::{Activated, Architectures, Inputs, Rendered, render};

use crate::failure::Result;
use crate::situation::{Situation, Wanted, times};
use crate::{gpus, host_compiler};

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

/// A toolkit, with all that had to be asked of the machine to present it.
pub struct Setup {
    pub toolkit: Toolkit,
    pub problems: Vec<Problem>,
    /// What nvcc makes of the host compiler.
    pub verdict: Verdict,
    /// What is worth saying about `--arch`.
    pub arch_notes: Vec<String>,
    pub record: Record,
}

impl Setup {
    /// Detects a toolkit. It starts a process only for a compiler that the manifest does not know, and for `--arch`.
    pub fn new(situation: &Situation, wanted: &Wanted) -> Result<Self> {
        let detection = situation.detect(wanted);
        Self::of(situation, wanted, detection.toolkit?, detection.problems)
    }

    pub fn of(situation: &Situation, wanted: &Wanted, toolkit: Toolkit, problems: Vec<Problem>) -> Result<Self> {
        let earlier = situation.recorded.as_ref().map(|record| record.result.clone()).unwrap_or_default();
        let prefix = situation.prefix.as_ref().map(|prefix| prefix.path.as_path());
        let version = |part: &Component| Some((part.name().to_owned(), part.version.as_ref()?.to_string()));
        let mut result = Outcome {
            version: Some(toolkit.version.clone()),
            path: toolkit.source.path.clone(),
            outside: toolkit.outside_installs(prefix),
            program: match earlier.program.clone() {
                recorded if wanted.repeats_install && recorded.is_file() => recorded,
                _ => Utf8PathBuf::try_from(std::env::current_exe()?).map_err(|error| error.into_io_error())?,
            },
            components: toolkit.components.iter().filter_map(version).collect(),
            compilers: earlier.compilers.clone(),
            ..Outcome::default()
        };

        let path =
            if wanted.repeats_install { earlier.compiler_folders.clone() } else { situation.host.folders("PATH") };
        let verdict = host_compiler::choose(&situation.host, &toolkit, prefix, &path, &mut result);
        let mut arch_notes = Vec::new();
        result.architectures = match &wanted.options.arch {
            // A refresh may run where the GPUs are not, such as on a cluster's login node.
            Some(_) if wanted.repeats_install && earlier.version == result.version => earlier.architectures,
            Some(spec) => {
                let resolved = gpus::architectures(spec, &toolkit, &situation.host)?;
                arch_notes = resolved.notes().to_vec();
                Some(Architectures { cmake: resolved.cmake(), torch: resolved.torch() })
            }
            None => None,
        };

        let mut request = wanted.request.clone();
        request.remembered.clear();
        let record = Record { request, options: wanted.options.clone(), result };
        Ok(Self { toolkit, problems, verdict, arch_notes, record })
    }

    /// The files for a prefix, hooks included.
    pub fn for_prefix(&self, situation: &Situation, prefix: &Prefix) -> Result<Rendered> {
        let is_venv = prefix.path.join("pyvenv.cfg").is_file();
        let scripts = VENV_SCRIPTS.into_iter().filter(|script| is_venv && prefix.path.join(script).is_file());
        let folders = [self.toolkit.include_folders(), self.toolkit.library_folders()].concat();
        let tools = self.toolkit.nvcc.iter().filter_map(|nvcc| nvcc.path.parent()).map(Utf8Path::to_owned);
        // The system's packages rewrite this, and matter unless the prefix has a whole toolkit of its own.
        let is_whole = self.toolkit.nvcc.as_ref().is_some_and(|nvcc| nvcc.path.starts_with(&prefix.path));
        let system = (!is_whole).then(|| situation.host.system_path("/etc/ld.so.cache"));
        let outside =
            times(folders.into_iter().chain(tools).chain(system).filter(|folder| !folder.starts_with(&prefix.path)));
        let activated = Activated {
            is_conda: prefix.is_conda(),
            has_nvcc: Nvcc::at(&prefix.path.join("bin/nvcc")).is_some(),
            venv_scripts: &scripts.map(str::to_owned).collect::<Vec<_>>(),
            watched: &[situation.package_times.clone(), outside].concat(),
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
