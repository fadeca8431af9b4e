//! The file operations of a change. Each one happens whole or not at all, and none writes through an existing file.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io::{self, Write};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};

pub(crate) use system::can_link_folders;
pub use system::is_this_users;
use system::{create, link, replace_link, unlink};
pub(super) use system::{is_executable, lock, try_lock};

use super::{Action, block};
use crate::apply::plan::Entry;

pub(super) fn perform(path: &Utf8Path, action: Action, entry: Option<&Entry>) -> io::Result<()> {
    match (action, entry) {
        (Action::Remove, _) => remove_file(path),
        (Action::RemoveBlock, _) => write_block(path, None),
        (Action::Restore, _) => fs_err::rename(saved_name(path.as_str()), path),
        (Action::RemoveFolder, _) => remove_empty_folder(path),
        (Action::MakeFolder, _) => fs_err::create_dir_all(path),
        (Action::Save, _) => save(path),
        (_, Some(Entry::File { contents, executable })) => write(path, contents, *executable),
        (Action::Create, Some(Entry::Link(target))) => link(target, path),
        (_, Some(Entry::Link(target))) => replace_link(target, path),
        (_, Some(Entry::HardLink { target, .. })) => through_draft(path, |draft| link_or_copy(target, draft)),
        (_, Some(Entry::Program { source, modified, .. })) => copy_program(source, *modified, path),
        (_, Some(Entry::Block(lines))) => write_block(path, Some(lines)),
        (_, Some(Entry::Stamp(time))) => through_draft(path, |draft| create(draft, false)?.file().set_modified(*time)),
        (_, Some(Entry::Folder) | None) => Ok(()),
    }
}

/// Where a file is prepared. The name is fixed, so that the next change can clear it away.
pub(super) fn draft_of(path: &Utf8Path) -> Utf8PathBuf {
    format!("{path}.cuda-shim-draft").into()
}

/// Where `--force` keeps the file that was at `path`.
pub(super) fn saved_name(path: &str) -> String {
    format!("{path}.cuda-shim-saved")
}

pub(super) fn write(path: &Utf8Path, contents: &[u8], executable: bool) -> io::Result<()> {
    through_draft(path, |draft| create(draft, executable)?.write_all(contents))
}

/// Packages' files are hard links into a shared cache, so even a small edit is a new file renamed into place.
fn through_draft(path: &Utf8Path, prepare: impl Fn(&Utf8Path) -> io::Result<()>) -> io::Result<()> {
    let draft = draft_of(path);
    let prepared = prepare(&draft).or_else(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => remove_file(&draft).and_then(|()| prepare(&draft)),
        _ => Err(error),
    });
    prepared.and_then(|()| fs_err::rename(&draft, path)).inspect_err(|_| drop(remove_file(&draft)))
}

/// Windows refuses a hard link to another volume, or to a file that the user may not change. Its copies keep the time.
fn link_or_copy(target: &Utf8Path, path: &Utf8Path) -> io::Result<()> {
    match fs_err::hard_link(target, path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => fs_err::copy(target, path).map(drop),
        linked => linked,
    }
}

fn copy_program(source: &Utf8Path, modified: SystemTime, path: &Utf8Path) -> io::Result<()> {
    through_draft(path, |draft| {
        let mut copy = create(draft, true)?;
        io::copy(fs_err::File::open(source)?.file_mut(), copy.file_mut())
            .map_err(|error| io::Error::new(error.kind(), format!("cannot copy {source} to {path}: {error}")))?;
        copy.file().set_modified(modified)
    })
}

fn write_block(path: &Utf8Path, lines: Option<&str>) -> io::Result<()> {
    let (script, permissions) = (fs_err::read(path)?, fs_err::metadata(path)?.permissions());
    through_draft(path, |draft| {
        create(draft, false)?.write_all(&block::replaced(path, &script, lines))?;
        fs_err::set_permissions(draft, permissions.clone())
    })
}

/// What an earlier `--force` saved is kept too, under a numbered name.
fn save(path: &Utf8Path) -> io::Result<()> {
    let saved = Utf8PathBuf::from(saved_name(path.as_str()));
    if saved.symlink_metadata().is_ok() {
        let mut numbered = (1..).map(|number| Utf8PathBuf::from(format!("{saved}.{number}")));
        let free = numbered.find(|name| name.symlink_metadata().is_err()).expect("the numbers do not end");
        fs_err::rename(&saved, free)?;
    }
    fs_err::rename(path, saved)
}

pub(super) fn remove_file(path: &Utf8Path) -> io::Result<()> {
    // A read-only file system refuses even to remove what is not there.
    path.symlink_metadata().map_or(Ok(()), |metadata| unlink(path, &metadata))
}

/// A folder that others have put files in stays.
pub(super) fn remove_empty_folder(path: &Utf8Path) -> io::Result<()> {
    match fs_err::remove_dir(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::DirectoryNotEmpty | io::ErrorKind::NotFound) => Ok(()),
        other => other,
    }
}
