//! The folders in which `env` and `run` keep their own files. Programs and build folders remember these paths.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::Host;
use cuda_shim_detect::formats::text;
use cuda_shim_render::apply::Lock;
use cuda_shim_render::paths::{ROOT, base_of};
use fs_err as fs;

/// The file that names the prefix which a folder serves.
const PREFIX_FILE: &str = "prefix";

/// Where new folders go. No cache cleaner empties it.
pub fn data_folder(host: &Host) -> Option<Utf8PathBuf> {
    let named = absolute(host, "XDG_DATA_HOME").or_else(|| absolute(host, "LOCALAPPDATA"));
    Some(named.or_else(|| Some(host.home()?.join(".local/share")))?.join("cuda-shim"))
}

/// Where version 0.1.0 kept them, and where they go if the data folder cannot be written.
pub fn cache_folder(host: &Host) -> Option<Utf8PathBuf> {
    let named = absolute(host, "XDG_CACHE_HOME").or_else(|| absolute(host, "LOCALAPPDATA"));
    Some(named.or_else(|| Some(host.home()?.join(".cache")))?.join("cuda-shim"))
}

fn absolute(host: &Host, variable: &str) -> Option<Utf8PathBuf> {
    host.variable(variable).map(Utf8PathBuf::from).filter(|path| path.is_absolute())
}

/// Notes that `folder` is of no use once `prefix` is gone.
pub fn record_prefix(folder: &Utf8Path, prefix: &Utf8Path, _: &Lock) -> io::Result<()> {
    if recorded_prefix(folder).as_deref() == Some(prefix) {
        return Ok(());
    }
    fs::write(folder.join(PREFIX_FILE), format!("{prefix}\n"))
}

/// Whether `CUDA_HOME` is the root of a folder that `env` or `run` made for `prefix`.
pub fn is_in_effect_for(prefix: &Utf8Path, host: &Host) -> bool {
    active_output_dir(host).and_then(recorded_prefix).is_some_and(|recorded| recorded == prefix)
}

/// The prefix or folder whose root `CUDA_HOME` names, if that is a root of cuda-shim's.
pub(super) fn active_output_dir(host: &Host) -> Option<&Utf8Path> {
    let root = host.variable("CUDA_HOME").map(Utf8Path::new).filter(|root| root.ends_with(ROOT))?;
    base_of(root, ROOT)
}

/// A file without its final newline was cut short, and is ignored.
fn recorded_prefix(folder: &Utf8Path) -> Option<Utf8PathBuf> {
    Some(text::read(&folder.join(PREFIX_FILE)).ok()?.strip_suffix('\n')?.into())
}

/// Removes the folders in `parent` whose prefix is gone. One that cannot be removed now is tried again next time.
pub fn prune(parent: &Utf8Path) {
    for entry in parent.read_dir_utf8().into_iter().flatten().flatten() {
        let folder = entry.path();
        let is_unused = recorded_prefix(folder).is_some_and(|prefix| matches!(prefix.try_exists(), Ok(false)));
        if is_unused && let Ok(Some(_lock)) = Lock::try_take(folder) {
            let _ = fs::remove_dir_all(folder);
        }
    }
}
