//! The file operations that are particular to Windows. None needs an administrator's rights.

use std::fs::{File, Metadata};
use std::io;
use std::os::windows::fs::MetadataExt;
use std::time::Duration;

use camino::Utf8Path;
use fs_err::os::windows::fs::OpenOptionsExt;

const FILE_ATTRIBUTE_DIRECTORY: u32 = 0x10;
const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
const ERROR_SHARING_VIOLATION: i32 = 32;

/// A folder cannot be locked. This file is open to one process at a time, and goes when that process ends in any way.
const LOCK: &str = ".cuda-shim-lock";

/// Polls, since Windows has no call that waits for a file to be closed.
pub(in crate::apply) fn lock(prefix: &Utf8Path) -> io::Result<File> {
    let mut refusals = 0;
    loop {
        match try_lock(prefix) {
            Ok(Some(file)) => return Ok(file),
            Ok(None) => refusals = 0,
            // Opening a file that is being deleted also fails with "access denied".
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied && refusals < 3 => refusals += 1,
            Err(error) => return Err(error),
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub(in crate::apply) fn try_lock(prefix: &Utf8Path) -> io::Result<Option<File>> {
    let path = prefix.join(LOCK);
    let mut options = fs_err::OpenOptions::new();
    options.write(true).create(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    match options.options().open(&path) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Ok(None),
        opened => opened.map(Some).map_err(|error| io::Error::new(error.kind(), format!("{path}: {error}"))),
    }
}

/// There is never one to set, since Windows gives each new path its folder's access list.
#[derive(Clone, Copy)]
pub(in crate::apply) enum Access {}

impl Access {
    pub(in crate::apply) fn of_file(_: &Utf8Path) -> Option<Self> {
        None
    }

    pub(super) fn inside(_: &Utf8Path) -> Option<Self> {
        None
    }
}

pub(super) fn create(path: &Utf8Path, _executable: bool, _: Option<Access>) -> io::Result<fs_err::File> {
    fs_err::File::create_new(path)
}

pub(super) fn create_folder(path: &Utf8Path, _: Option<Access>) -> io::Result<()> {
    fs_err::create_dir(path)
}

/// A junction is made as a folder and then redirected, so it gets its name only when it is whole.
pub(super) fn link(target: &Utf8Path, path: &Utf8Path, _: Option<Access>) -> io::Result<()> {
    super::through_draft(path, |draft| {
        junction::create(target, draft)
            .map_err(|error| io::Error::new(error.kind(), format!("cannot link {path} to {target}: {error}")))
    })
}

/// Nothing can be renamed onto a folder, which a junction is.
pub(super) fn replace_link(target: &Utf8Path, path: &Utf8Path, access: Option<Access>) -> io::Result<()> {
    super::remove_file(path).and_then(|()| link(target, path, access))
}

/// Removing a junction leaves its target as it is.
pub(super) fn unlink(path: &Utf8Path, metadata: &Metadata) -> io::Result<()> {
    let is_folder = metadata.file_attributes() & FILE_ATTRIBUTE_DIRECTORY != 0;
    if is_folder { fs_err::remove_dir(path) } else { fs_err::remove_file(path) }
}

/// Only a file's name says whether it is a program.
pub(in crate::apply) fn is_executable(_: &Metadata) -> bool {
    true
}

/// Whether the file at `path` belongs to this process's user.
pub fn is_this_users(path: &Utf8Path) -> bool {
    gix_sec::identity::is_path_owned_by_current_user(path.as_std_path()).unwrap_or(false)
}

/// Whether this process can replace the file at `path` with one of the same owner.
pub fn can_keep_owner(path: &Utf8Path) -> bool {
    is_this_users(path)
}
