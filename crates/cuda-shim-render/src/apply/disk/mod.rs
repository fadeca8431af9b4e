//! The file operations of a change. Each one happens whole or not at all, and none writes through an existing file.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io::{self, Write};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};

pub(super) use system::{Access, is_executable, lock, try_lock};
pub use system::{can_keep_owner, is_this_users};
use system::{create, create_folder, link, replace_link, unlink};

use super::{Action, block};
use crate::paths::PYTHON_HOOK_BYTECODE;
use crate::plan::Entry;

/// Writes files, links and folders. A file that replaces another keeps that one's owner and mode.
pub(super) struct Writer {
    /// Whether new paths get this process's owner and umask. If not, they get the owner and mode of their folder.
    pub(super) follows_umask: bool,
}

impl Writer {
    pub(super) fn perform(&self, path: &Utf8Path, action: Action, entry: Option<&Entry>) -> io::Result<()> {
        match (action, entry) {
            (Action::Remove, _) => remove_file(path),
            (Action::RemoveBlock, _) => self.write_block(path, None),
            (Action::Restore, _) => fs_err::rename(saved_name(path.as_str()), path),
            // Python fills this folder of ours, so the manifest cannot list its files.
            (Action::RemoveFolder, _) if path.ends_with(PYTHON_HOOK_BYTECODE) => fs_err::remove_dir_all(path),
            (Action::RemoveFolder, _) => remove_empty_folder(path),
            (Action::MakeFolder, _) => self.make_folder(path),
            (Action::Save, _) => save(path),
            (_, Some(Entry::File { contents, executable })) => {
                self.write_with(path, *executable, |file| file.write_all(contents))
            }
            (Action::Create, Some(Entry::Link(target))) => link(target, path, self.inherited(path)),
            (_, Some(Entry::Link(target))) => replace_link(target, path, self.inherited(path)),
            (_, Some(Entry::HardLink { target, .. })) => through_draft(path, |draft| link_or_copy(target, draft)),
            (_, Some(Entry::Program { source, modified, .. })) => self.copy_program(source, *modified, path),
            (_, Some(Entry::Block(lines))) => self.write_block(path, Some(lines)),
            (_, Some(Entry::Watch(_) | Entry::Cache(_) | Entry::Folder) | None) => Ok(()),
        }
    }

    /// Writes what cannot be made again. Without the sync, a power cut could keep the rename and lose the contents.
    pub(super) fn write_durably(&self, path: &Utf8Path, contents: &[u8]) -> io::Result<()> {
        self.write_with(path, false, |file| {
            file.write_all(contents)?;
            match file.sync_data() {
                // Some file systems have no sync.
                Err(error) if matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput) => {
                    Ok(())
                }
                other => other,
            }
        })
    }

    /// Writes a watch list or a cache. `earlier` is the access of the one that was removed from `path`.
    pub(super) fn write_text(&self, path: &Utf8Path, text: &str, earlier: Option<Access>) -> io::Result<()> {
        let access = earlier.or_else(|| self.inherited(path));
        through_draft(path, |draft| create(draft, false, access)?.write_all(text.as_bytes()))
    }

    /// Makes a folder and any missing parent.
    pub(super) fn make_folder(&self, path: &Utf8Path) -> io::Result<()> {
        if path.is_dir() {
            return Ok(());
        }
        if let Some(parent) = path.parent() {
            self.make_folder(parent)?;
        }
        create_folder(path, self.inherited(path))
    }

    fn write_block(&self, path: &Utf8Path, lines: Option<&str>) -> io::Result<()> {
        self.write_durably(path, &block::replaced(path, &fs_err::read(path)?, lines))
    }

    fn copy_program(&self, source: &Utf8Path, modified: SystemTime, path: &Utf8Path) -> io::Result<()> {
        self.write_with(path, true, |copy| {
            io::copy(fs_err::File::open(source)?.file_mut(), copy.file_mut())
                .map_err(|error| io::Error::new(error.kind(), format!("cannot copy {source} to {path}: {error}")))?;
            copy.file().set_modified(modified)
        })
    }

    fn write_with(
        &self,
        path: &Utf8Path,
        executable: bool,
        fill: impl Fn(&mut fs_err::File) -> io::Result<()>,
    ) -> io::Result<()> {
        let access = Access::of_file(path).or_else(|| self.inherited(path));
        through_draft(path, |draft| fill(&mut create(draft, executable, access)?))
    }

    /// The access for something new at `path`, unless the umask decides.
    fn inherited(&self, path: &Utf8Path) -> Option<Access> {
        if self.follows_umask { None } else { Access::inside(path.parent()?) }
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
