//! Compares and resolves paths.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};

/// `path` with every link resolved, spelled as build tools expect: on Windows, without `\\?\`.
pub fn real_path(path: &Utf8Path) -> io::Result<Utf8PathBuf> {
    Utf8PathBuf::try_from(dunce::canonicalize(path)?).map_err(camino::FromPathBufError::into_io_error)
}

/// Whether two paths lead to one file. Neither is opened, since that would wait on a FIFO and fail on an unreadable file.
pub fn same_file(a: &Utf8Path, b: &Utf8Path) -> bool {
    a == b || identity(a).is_some_and(|first| Some(first) == identity(b))
}

#[cfg(unix)]
fn identity(path: &Utf8Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Utf8Path) -> Option<Utf8PathBuf> {
    real_path(path).ok()
}

/// `path` with a leading `~` replaced by `home`, for paths that no shell expanded, as in `--prefix=~/env`.
pub fn expand_home(path: &Utf8Path, home: Option<&Utf8Path>) -> Result<Utf8PathBuf, String> {
    let Some(first) = path.iter().next().filter(|first| first.starts_with('~')) else { return Ok(path.to_owned()) };
    match home {
        Some(home) if first == "~" => Ok(home.iter().chain(path.iter().skip(1)).collect()),
        None if first == "~" => Err(format!("`{path}` starts with ~, and HOME is not set; write the full path")),
        _ => Err(format!("`{path}` names another user's home folder; write the full path, or ./{path}")),
    }
}
