//! Gathers what the Python hook needs to know.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use cuda_shim_detect::locate::compiler_folder;
use cuda_shim_detect::packages::PackageNeeds;
use cuda_shim_detect::{Platform, Prefix};
use cuda_shim_render::apply::manifest::Record;
use cuda_shim_render::generate::PythonInputs;
use cuda_shim_render::paths::WHEELS_DIR;
use itertools::Itertools;

use super::context::CommandContext;
use super::resolution::Resolution;

/// `None` where the prefix gets no hook. `resolution` is `None` where it has no toolkit.
pub fn inputs(context: &CommandContext, record: &Record, resolution: Option<&Resolution>) -> Option<PythonInputs> {
    let prefix = context.prefix.as_ref().filter(|_| !record.options.no_python_hook)?;
    let mut inputs = PythonInputs::of(prefix)?;
    inputs.ninja_folders = ninja_folders(prefix);
    inputs.torch_compiler = resolution.and_then(|resolution| resolution.verdicts.torch.replacement().cloned());
    Some(inputs)
}

/// The folders in which the Python hook looks for ninja: the prefix's own, and any that `fix` has put it in.
pub fn ninja_folders(prefix: &Prefix) -> Vec<Utf8PathBuf> {
    let wheels = prefix.path.join(WHEELS_DIR).read_dir_utf8().into_iter().flatten().flatten().map(|it| it.into_path());
    let program = Platform::current().program("ninja");
    let fetched =
        wheels.chain(compiler_folder(&prefix.path)).flat_map(|top| [top.join("bin"), top.join("Library/bin")]);
    let own = prefix.path.join(if cfg!(windows) { "Scripts" } else { "bin" });
    [own].into_iter().chain(fetched.filter(|folder| folder.join(&program).is_file())).collect()
}

/// By top-level import name, the libraries that the loader would miss, in the order of loading.
pub fn preloads(all: &[PackageNeeds]) -> BTreeMap<String, Vec<Utf8PathBuf>> {
    let mut by_import: BTreeMap<String, Vec<Utf8PathBuf>> = BTreeMap::new();
    for needs in all.iter().filter(|needs| !needs.preloads.is_empty()) {
        for name in needs.package.imports() {
            // Several packages can share a namespace.
            let libraries = by_import.entry(name.clone()).or_default();
            *libraries = libraries.iter().chain(&needs.preloads).unique().cloned().collect();
        }
    }
    by_import
}
