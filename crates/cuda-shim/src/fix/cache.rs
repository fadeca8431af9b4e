//! Where downloads are kept. A prefix gets hard links or copies, and so never depends on it.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::Host;
use fs_err as fs;
use tempfile::TempDir;

pub(super) struct Cache {
    folder: Utf8PathBuf,
    /// On the cache's file system, so that a rename adds an entry. `/tmp` is often too small for a toolkit.
    scratch: TempDir,
}

impl Cache {
    /// Where the cache folder cannot be written, nothing is kept.
    pub fn open(host: &Host) -> io::Result<Self> {
        let in_cache = host
            .cache_folder()
            .map(|folder| folder.join("downloads").join(host.platform().to_string()))
            .and_then(|folder| {
                fs::create_dir_all(&folder).ok()?;
                Some(Self { scratch: tempfile::Builder::new().prefix(".scratch-").tempdir_in(&folder).ok()?, folder })
            });
        in_cache.map_or_else(
            || {
                let scratch = tempfile::Builder::new().prefix("cuda-shim-").tempdir()?;
                Ok(Self { folder: utf8(scratch.path())?, scratch })
            },
            Ok,
        )
    }

    pub fn path(&self, name: &str) -> Utf8PathBuf {
        self.folder.join(name)
    }

    /// A new, empty folder that lasts as long as this value.
    pub fn scratch_folder(&self) -> io::Result<Utf8PathBuf> {
        utf8(&tempfile::tempdir_in(&self.scratch)?.keep())
    }

    /// Makes a whole scratch folder the entry at `path`, in place of any other.
    pub fn store(&self, whole: &Utf8Path, path: &Utf8Path) -> io::Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::rename(path, self.scratch_folder()?.join("replaced")).ok();
        // Another process may have stored the same entry just now.
        fs::rename(whole, path).or_else(|error| if path.is_dir() { Ok(()) } else { Err(error) })
    }
}

fn utf8(path: &std::path::Path) -> io::Result<Utf8PathBuf> {
    Utf8PathBuf::try_from(path.to_owned()).map_err(|error| error.into_io_error())
}

/// Puts the file at `from` at `to` too, in place of any file there. uv may have made `from` a link into its own cache.
pub(super) fn link_file(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::remove_file(to).ok();
    fs::hard_link(fs::canonicalize(from)?, to).or_else(|_| fs::copy(from, to).map(drop))
}

pub(super) fn link_tree(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    for entry in from.read_dir_utf8()? {
        let entry = entry?;
        let link = if entry.file_type()?.is_dir() { link_tree } else { link_file };
        link(entry.path(), &to.join(entry.file_name()))?;
    }
    Ok(())
}
