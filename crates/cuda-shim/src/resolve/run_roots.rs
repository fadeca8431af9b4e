//! The folders in which `env` and `run` keep their own files. Programs and build folders remember these paths.

use std::io;

use camino::Utf8Path;
use cuda_shim_detect::Host;
use cuda_shim_detect::machine::{active_output_dir, served_prefix};
use cuda_shim_detect::own_folders::SERVED_PREFIX_FILE;
use cuda_shim_render::apply::Lock;

use fs_err as fs;

/// Notes that `folder` is of no use once `prefix` is gone.
pub fn record_prefix(folder: &Utf8Path, prefix: &Utf8Path, _: &Lock) -> io::Result<()> {
    if served_prefix(folder).as_deref() == Some(prefix) {
        return Ok(());
    }
    fs::write(folder.join(SERVED_PREFIX_FILE), format!("{prefix}\n"))
}

/// Whether `CUDA_HOME` is the root of a folder that `env` or `run` made for `prefix`.
pub fn is_in_effect_for(prefix: &Utf8Path, host: &Host) -> bool {
    active_output_dir(host).and_then(served_prefix).is_some_and(|recorded| recorded == prefix)
}

/// Removes the folders in `parent` whose prefix is gone. One that cannot be removed now is tried again next time.
pub fn prune(parent: &Utf8Path) {
    for entry in parent.read_dir_utf8().into_iter().flatten().flatten() {
        let folder = entry.path();
        let is_unused = served_prefix(folder).is_some_and(|prefix| matches!(prefix.try_exists(), Ok(false)));
        if is_unused && let Ok(Some(_lock)) = Lock::try_take(folder) {
            let _ = fs::remove_dir_all(folder);
        }
    }
}
