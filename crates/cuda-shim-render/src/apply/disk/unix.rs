//! The file operations that are particular to Unix.

use std::fs::{File, Metadata, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown, lchown};

use camino::Utf8Path;
use fs_err::os::unix::fs::OpenOptionsExt;
use rustix::fs::OFlags;

const SET_GROUP_ID: u32 = 0o2000;
const STICKY: u32 = 0o1000;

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

/// The owner, group and mode that a path is to have.
///
/// Failing to set them is no error: only root can give a file away, and file systems such as FAT store none of them.
#[derive(Clone, Copy)]
pub(in crate::apply) struct Access {
    user: u32,
    group: u32,
    file_mode: u32,
    folder_mode: u32,
}

impl Access {
    /// That of the regular file at `path`.
    pub(in crate::apply) fn of_file(path: &Utf8Path) -> Option<Self> {
        let file = path.symlink_metadata().ok().filter(Metadata::is_file)?;
        let mode = file.mode() & 0o777;
        Some(Self { user: file.uid(), group: file.gid(), file_mode: mode, folder_mode: mode })
    }

    /// That of a new path in `folder`: open to the same users, but never writable by everyone.
    pub(super) fn inside(folder: &Utf8Path) -> Option<Self> {
        let folder = folder.metadata().ok()?;
        // In a sticky folder, such as /tmp, users may add files but not change each other's.
        let allowed = if folder.mode() & STICKY == 0 { 0o775 } else { 0o755 };
        let mode = folder.mode() & (allowed | SET_GROUP_ID) | 0o700;
        Some(Self { user: folder.uid(), group: folder.gid(), file_mode: mode & 0o666, folder_mode: mode })
    }

    /// Takes an open file, since the prefix's owner could swap a path for a link while root works on it.
    fn set(self, file: &File, mode: u32) {
        if fchown(file, Some(self.user), Some(self.group)).is_err() {
            drop(fchown(file, None, Some(self.group)));
        }
        drop(file.set_permissions(Permissions::from_mode(mode)));
    }
}

pub(super) fn create(path: &Utf8Path, executable: bool, access: Option<Access>) -> io::Result<fs_err::File> {
    let mut mode = access.map_or(0o666, |access| access.file_mode);
    if executable && mode & 0o111 == 0 {
        // Whoever may read it may run it.
        mode |= (mode & 0o444) >> 2;
    }
    let file = fs_err::OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?;
    if let Some(access) = access {
        access.set(file.file(), mode);
    }
    Ok(file)
}

pub(super) fn create_folder(path: &Utf8Path, access: Option<Access>) -> io::Result<()> {
    fs_err::create_dir(path)?;
    if let Some(access) = access {
        let flags = (OFlags::DIRECTORY | OFlags::NOFOLLOW).bits().cast_signed();
        access.set(fs_err::OpenOptions::new().read(true).custom_flags(flags).open(path)?.file(), access.folder_mode);
    }
    Ok(())
}

pub(super) fn link(target: &Utf8Path, path: &Utf8Path, access: Option<Access>) -> io::Result<()> {
    fs_err::os::unix::fs::symlink(target, path)?;
    if let Some(Access { user, group, .. }) = access
        && lchown(path, Some(user), Some(group)).is_err()
    {
        drop(lchown(path, None, Some(group)));
    }
    Ok(())
}

pub(super) fn replace_link(target: &Utf8Path, path: &Utf8Path, access: Option<Access>) -> io::Result<()> {
    super::through_draft(path, |draft| link(target, draft, access))
}

pub(super) fn unlink(path: &Utf8Path, _: &Metadata) -> io::Result<()> {
    fs_err::remove_file(path)
}

pub(in crate::apply) fn is_executable(metadata: &Metadata) -> bool {
    metadata.permissions().mode() & 0o111 != 0
}

/// Whether the file at `path` belongs to this process's user.
pub fn is_this_users(path: &Utf8Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.uid() == rustix::process::geteuid().as_raw())
}

/// Whether this process can replace the file at `path` with one of the same owner.
pub fn can_keep_owner(path: &Utf8Path) -> bool {
    is_this_users(path) || rustix::process::geteuid().is_root() && path.exists()
}
