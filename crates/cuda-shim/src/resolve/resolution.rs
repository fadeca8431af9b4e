//! From a detected toolkit to the files that present it.

use std::cell::OnceCell;

use camino::Utf8PathBuf;
use cuda_shim_detect::packages::{PackageNeeds, PackageVariables};

use cuda_shim_detect::{Component, Prefix, Problem, Toolkit};
use cuda_shim_render::Architectures;
use cuda_shim_render::apply::manifest::{Outcome, Record};

use crate::ui::failure::Result;

use super::context::CommandContext;
use super::host_compiler::{self, Verdicts};
use super::request::EffectiveRequest;
use super::{architectures, python_hook};

/// A toolkit, with all that had to be asked of the machine to present it.
pub struct Resolution {
    pub toolkit: Toolkit,
    pub problems: Vec<Problem>,
    pub verdicts: Verdicts,
    /// What is worth saying about `--arch`.
    pub arch_notes: Vec<String>,
    /// How activation differs for the sake of the prefix's packages.
    pub package_variables: PackageVariables,
    pub record: Record,
    package_needs: OnceCell<Vec<PackageNeeds>>,
}

impl Resolution {
    /// Detects a toolkit. It starts a process only for a compiler that the manifest does not know, and for `--arch`.
    pub fn new(context: &CommandContext, effective: &EffectiveRequest) -> Result<Self> {
        let detection = context.detect(effective);
        let toolkit = detection.toolkit.map_err(|problem| context.installer(effective).failure(&problem))?;
        Self::of(context, effective, toolkit, detection.problems)
    }

    /// What each Python package that uses CUDA needs, and where that comes from.
    pub fn package_needs(&self, context: &CommandContext) -> &[PackageNeeds] {
        self.package_needs.get_or_init(|| context.packages.needs(&context.host, Some(&self.toolkit)))
    }

    pub fn of(
        context: &CommandContext,
        effective: &EffectiveRequest,
        toolkit: Toolkit,
        problems: Vec<Problem>,
    ) -> Result<Self> {
        let earlier = context.recorded.as_ref().map(|record| record.result.clone()).unwrap_or_default();
        let prefix = context.prefix.as_ref().map(|prefix| prefix.path.as_path());
        let version =
            |component: &Component| Some((component.name().to_owned(), component.version.as_ref()?.to_string()));
        let mut result = Outcome {
            version: Some(toolkit.version.clone()),
            path: toolkit.source.path.clone(),
            outside: toolkit.outside_installs(prefix),
            outside_files: outside_files(context.prefix.as_ref(), &toolkit),
            program: match earlier.program.clone() {
                recorded if effective.repeats_install && recorded.is_file() => recorded,
                _ => Utf8PathBuf::try_from(std::env::current_exe()?).map_err(|error| error.into_io_error())?,
            },
            components: toolkit.components.iter().filter_map(version).collect(),
            compilers: earlier.compilers.clone(),
            ..Outcome::default()
        };

        let path =
            if effective.repeats_install { earlier.compiler_folders.clone() } else { context.host.folders("PATH") };
        let verdicts = host_compiler::choose(context, &toolkit, &path, &mut result);
        if effective.repeats_install {
            // This machine may lack the compilers that others which share the prefix have.
            result.compiler_folders = path;
        }
        let mut arch_notes = Vec::new();
        result.architectures = match &effective.options.arch {
            // A refresh may run where the GPUs are not, such as on a cluster's login node.
            Some(_) if effective.keeps_architectures && earlier.version == result.version => {
                earlier.architectures.clone()
            }
            Some(spec) => {
                let resolved = architectures::resolve(spec, &toolkit, context)?;
                arch_notes = resolved.notes().to_vec();
                Some(Architectures { cmake: resolved.cmake(), torch: resolved.torch() })
            }
            None => None,
        };

        // What was announced for one toolkit says nothing of another.
        if effective.repeats_install || (earlier.path == result.path && earlier.architectures == result.architectures) {
            result.replaced = earlier.replaced;
        }
        if !effective.repeats_install {
            result.replaced.extend(python_hook::replaced_values(
                &context.host,
                &toolkit,
                result.architectures.is_some(),
            ));
        }

        let mut request = effective.request.clone();
        request.remembered.clear();
        let record =
            Record { request, options: effective.options.clone(), sources: Some(effective.sources.clone()), result };
        let package_variables = context.packages.variables(&toolkit);
        Ok(Self { package_variables, toolkit, problems, verdicts, arch_notes, record, package_needs: OnceCell::new() })
    }
}

fn outside_files(prefix: Option<&Prefix>, toolkit: &Toolkit) -> Vec<Utf8PathBuf> {
    let files = toolkit.nvcc.iter().map(|nvcc| nvcc.path.clone()).chain(toolkit.header("cuda.h"));
    files.filter(|path| prefix.is_none_or(|prefix| !prefix.contains(path))).collect()
}
