//! Which environment the shell has activated.

use camino::{Utf8Path, Utf8PathBuf};

use super::host::Host;
use super::prefix::Prefix;
use super::same_file;
use crate::formats::text;
use crate::own_folders::{ROOT, SERVED_PREFIX_FILE, base_of};

impl Prefix {
    /// The path of the active environment: a venv, conda's, or any folder that cuda-shim has activated.
    ///
    /// Of several, it is the one whose programs come first on `PATH`. In a conda build it is that of the build's tools.
    pub fn active(host: &Host) -> Option<Utf8PathBuf> {
        if let Some(tools) = host.variable("CONDA_BUILD").and(host.variable("BUILD_PREFIX")) {
            return Some(host.absolute(tools));
        }
        let mut active: Vec<(Utf8PathBuf, Vec<Utf8PathBuf>)> = Vec::new();
        if let Some(output_dir) = active_output_dir(host) {
            active.extend(prefix_of(output_dir, host).map(|prefix| (prefix, vec![output_dir.join(ROOT).join("bin")])));
        }
        for name in ["VIRTUAL_ENV", "CONDA_PREFIX"] {
            let Some(prefix) = host.variable(name).map(|path| host.absolute(path)) else { continue };
            let programs = vec![prefix.join("bin"), prefix.join("Scripts")];
            active.push((prefix, programs));
        }
        let path = host.folders("PATH");
        let place_on_path =
            |programs: &[Utf8PathBuf]| path.iter().position(|folder| programs.contains(folder)).unwrap_or(usize::MAX);
        active.into_iter().min_by_key(|(_, programs)| place_on_path(programs)).map(|(prefix, _)| prefix)
    }
}

/// The prefix, or the folder of `env` and `run`, whose root `CUDA_HOME` names.
pub fn active_output_dir(host: &Host) -> Option<&Utf8Path> {
    let root = host.variable("CUDA_HOME").map(Utf8Path::new).filter(|root| root.ends_with(ROOT) && root.is_dir())?;
    base_of(root, ROOT)
}

/// The prefix that a folder of `env` and `run` serves. A file without its final newline was cut short.
pub fn served_prefix(output_dir: &Utf8Path) -> Option<Utf8PathBuf> {
    Some(text::read(&output_dir.join(SERVED_PREFIX_FILE)).ok()?.strip_suffix('\n')?.into())
}

/// A folder of `env` and `run` is no prefix itself, and may serve none.
fn prefix_of(output_dir: &Utf8Path, host: &Host) -> Option<Utf8PathBuf> {
    let mut parents = host.data_folder().into_iter().chain(host.cache_folder());
    let is_run_folder = parents.any(|parent| output_dir.parent().is_some_and(|own| same_file(own, &parent)));
    served_prefix(output_dir).or((!is_run_folder).then(|| output_dir.to_owned()))
}
