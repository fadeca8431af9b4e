//! Gathers what the Python hook needs to know.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use camino::{Utf8DirEntry, Utf8Path, Utf8PathBuf};
use cuda_shim_detect::locate::{compiler_folder, is_generated};
use cuda_shim_detect::own_folders::COMPAT_DIR;
use cuda_shim_detect::packages::PackageNeeds;
use cuda_shim_detect::{Host, Platform, Prefix, Toolkit};
use cuda_shim_render::activation::uncovered_host;
use cuda_shim_render::apply::manifest::Record;
use cuda_shim_render::apply::{Changes, is_this_users};
use cuda_shim_render::generate::PythonInputs;
use cuda_shim_render::paths::{PYTHON_HOOK_PACKAGE, WHEELS_DIR};
use cuda_shim_templates::COMPILE_PYTHON_HOOK;
use itertools::Itertools;

use super::context::CommandContext;
use super::resolution::Resolution;
use crate::probe::child::output_within;

/// The hook's modules that can run at every start of an unchanged prefix.
const STARTING_MODULES: [&str; 3] = ["__init__.py", "inherited.py", "search.py"];
const COMPILE_LIMIT: Duration = Duration::from_secs(10);

/// `None` where the prefix gets no hook. `resolution` is `None` where it has no toolkit.
pub fn inputs(context: &CommandContext, record: &Record, resolution: Option<&Resolution>) -> Option<PythonInputs> {
    let prefix = context.prefix.as_ref().filter(|_| !record.options.no_python_hook)?;
    let mut inputs = PythonInputs::of(prefix)?;
    inputs.ninja_folders = ninja_folders(prefix);
    inputs.torch_compiler = resolution.and_then(|resolution| resolution.verdicts.torch.replacement().cloned());
    if resolution.is_some() {
        inputs.replaced = record.result.replaced.clone();
        let with_size = |path: &Utf8PathBuf| Some((path.clone(), path.metadata().ok()?.len()));
        inputs.outside_files = record.result.outside_files.iter().filter_map(with_size).collect();
    }
    inputs.records = prefix.package_folders().into_iter().map(|it| (it.clone(), record_names(&it))).collect();
    let needs = resolution.map_or_else(|| context.needs_without_toolkit(), |it| it.package_needs(context));
    for needs in needs {
        for name in needs.package.imports() {
            inputs.fallbacks.extend(needs.fallbacks.iter().map(|fallback| (name.clone(), fallback.clone())));
        }
    }
    if prefix.path.join(COMPAT_DIR).is_dir() {
        inputs.driver_imports = needs.iter().flat_map(|needs| needs.package.imports()).cloned().collect();
    }
    Some(inputs)
}

/// Has the prefix's Python compile the hook after `changes`. An image or another user would do that at every start.
pub fn write_bytecode(prefix: &Prefix, changes: &Changes) {
    let Some(package) = prefix.own_site_packages().map(|folder| folder.join(PYTHON_HOOK_PACKAGE)) else { return };
    let has_new_code =
        changes.steps.iter().any(|(path, _)| path.contains(PYTHON_HOOK_PACKAGE) && path.ends_with(".py"));
    let cached = package.join("__pycache__").read_dir_utf8().into_iter().flatten().flatten();
    let is_whole =
        |file: &Utf8DirEntry| file.path().extension() == Some("pyc") && file.metadata().is_ok_and(|it| it.len() > 0);
    let compiled: Vec<Utf8DirEntry> = cached.filter(is_whole).collect();
    let is_compiled =
        |module: &&str| compiled.iter().any(|file| file.file_name().starts_with(module.trim_end_matches("py")));
    // Another user's interpreter is not ours to run.
    if (has_new_code || !STARTING_MODULES.iter().all(is_compiled)) && is_this_users(&package) {
        let mut command = Command::new(prefix.python());
        command.args(["-I", "-S", "-B", "-c", COMPILE_PYTHON_HOOK]);
        command.args(STARTING_MODULES.map(|name| package.join(name)));
        // Without bytecode the hook is only slower.
        drop(output_within(&mut command, COMPILE_LIMIT));
    }
}

/// The user's values that activation replaces, which `install` announces. Any other value stays the user's.
pub fn replaced_values(host: &Host, toolkit: &Toolkit, has_architectures: bool) -> BTreeMap<String, String> {
    let mut names: Vec<&str> = PythonInputs::toolkit_variables();
    if toolkit.nvcc.is_none() && toolkit.foreign_nvcc.is_none() {
        names.retain(|name| *name != "CUDACXX");
    }
    if has_architectures {
        names.extend(PythonInputs::architecture_variables());
    }
    let addons = toolkit.components.iter().filter_map(|component| component.spec.addon.as_ref());
    names.extend(addons.flat_map(|addon| &addon.variables).map(String::as_str));

    let before_activation = uncovered_host(host);
    let of_user = |name: &str| {
        let value = host.variable(name)?;
        let is_ours = before_activation.variable(name) != Some(value) || is_generated(value.as_ref());
        (!is_ours).then(|| (name.to_owned(), value.to_owned()))
    };
    names.into_iter().filter_map(of_user).collect()
}

/// The names of the wheels' or the conda packages' records in a folder.
fn record_names(folder: &Utf8Path) -> Vec<String> {
    let names = folder.read_dir_utf8().into_iter().flatten().flatten().map(|entry| entry.file_name().to_owned());
    names.filter(|name| name.ends_with("-info") || name.ends_with(".json")).collect()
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
///
/// A package that has only fallbacks has an empty list.
pub fn preloads(all: &[PackageNeeds]) -> BTreeMap<String, Vec<Utf8PathBuf>> {
    let mut by_import: BTreeMap<String, Vec<Utf8PathBuf>> = BTreeMap::new();
    for needs in all.iter().filter(|needs| !needs.preloads.is_empty() || !needs.fallbacks.is_empty()) {
        for name in needs.package.imports() {
            // Several packages can share a namespace.
            let libraries = by_import.entry(name.clone()).or_default();
            *libraries = libraries.iter().chain(&needs.preloads).unique().cloned().collect();
        }
    }
    by_import
}
