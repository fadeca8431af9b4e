//! The file operations that are particular to Unix.

use std::fs::{File, Metadata, TryLockError};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use camino::Utf8Path;
use fs_err::os::unix::fs::OpenOptionsExt;

/// Locks the prefix's own folder, so that no file is left behind.
pub(in crate::apply) fn lock(prefix: &Utf8Path) -> io::Result<File> {
    let folder = fs_err::File::open(prefix)?.into_file();
    folder.lock().map(|()| folder)
}

pub(in crate::apply) fn try_lock(prefix: &Utf8Path) -> io::Result<Option<File>> {
    let folder = fs_err::File::open(prefix)?.into_file();
    match folder.try_lock() {
        Ok(()) => Ok(Some(folder)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// The mode is left to the umask, so that a shared environment works for its other users.
pub(super) fn create(path: &Utf8Path, executable: bool) -> io::Result<fs_err::File> {
    fs_err::OpenOptions::new().write(true).create_new(true).mode(if executable { 0o777 } else { 0o666 }).open(path)
}

pub(super) fn link(target: &Utf8Path, path: &Utf8Path) -> io::Result<()> {
    fs_err::os::unix::fs::symlink(target, path)
}

pub(super) fn replace_link(target: &Utf8Path, path: &Utf8Path) -> io::Result<()> {
    super::through_draft(path, |draft| link(target, draft))
}

pub(super) fn unlink(path: &Utf8Path, _: &Metadata) -> io::Result<()> {
    fs_err::remove_file(path)
}

pub(crate) fn can_link_folders(_: &Utf8Path) -> bool {
    true
}

pub(in crate::apply) fn is_executable(metadata: &Metadata) -> bool {
    metadata.permissions().mode() & 0o111 != 0
}

/// Whether the file at `path` belongs to this process's user.
pub fn is_this_users(path: &Utf8Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.uid() == rustix::process::geteuid().as_raw())
}
