//! The error that a command fails with.

use std::io;
use std::process::ExitCode;

use camino::Utf8Path;
use cuda_shim_render::Error;
use cuda_shim_render::paths::{COMPILER_DIR, JOURNAL, MANIFEST, STATE, WHEELS_DIR, base_of};
use cuda_shim_render::text::quoted;

use crate::ui::report;

/// The result of a command, or of a step of one.
pub type Result<T> = std::result::Result<T, Failure>;

/// The cause, the fix and the exit status.
#[derive(Clone, Debug)]
pub struct Failure {
    pub message: String,
    pub fix: Option<String>,
    /// What only `--verbose` shows.
    pub details: Option<String>,
    pub status: u8,
}

impl Failure {
    /// A problem with the machine.
    pub fn machine(message: impl Into<String>) -> Self {
        Self { message: message.into(), fix: None, details: None, status: 1 }
    }

    /// A wrong flag or config file.
    pub fn usage(message: impl Into<String>) -> Self {
        Self { status: 2, ..Self::machine(message) }
    }

    pub fn is_usage(&self) -> bool {
        self.status == 2
    }

    pub fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub fn report(self) -> ExitCode {
        let details = self.details.filter(|_| report::is_verbose()).map(|details| format!("; {details}"));
        report::message("error", &(self.message + &details.unwrap_or_default()), self.fix.as_deref());
        self.status.into()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { fix: fix_of(&error), ..Self::machine(error.to_string()) }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::machine(error.to_string())
    }
}

/// What the user can do about it.
fn fix_of(error: &Error) -> Option<String> {
    use std::io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
    Some(match error {
        Error::Io(error) if matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem) => {
            "ask the prefix's owner, or use `cuda-shim run` or `cuda-shim env`, which need no write to it".into()
        }
        Error::Io(error) if matches!(error.kind(), StorageFull | QuotaExceeded) => {
            "free some space, then `cuda-shim install` finishes the change and `cuda-shim uninstall` undoes it".into()
        }
        Error::RefusedPath { .. } => "move it to a path without that character".into(),
        Error::Damaged { path, .. } => {
            let prefix = base_of(path, if path.ends_with(MANIFEST) { MANIFEST } else { JOURNAL })?;
            let (removal, prefix) = (remove_own_files(prefix), quoted(prefix.as_str()));
            format!("{removal} && cuda-shim install --prefix {prefix} --force  # or restore the file")
        }
        Error::NewerFormat { .. } => "upgrade cuda-shim, or uninstall with the release that wrote it".into(),
        Error::Obstructed(_) => "move it away, or use `cuda-shim run` or `cuda-shim env`".into(),
        Error::TooLarge(path) if path.ends_with(MANIFEST) => {
            "it lists every linked file, so move unrelated files out of the toolkit's and the libraries' folders".into()
        }
        Error::TooLarge(path) if path.ends_with(JOURNAL) => {
            let prefix = quoted(path.parent()?.as_str());
            format!("cuda-shim uninstall --prefix {prefix}  # then install again; it lists old and new files")
        }
        _ => return None,
    })
}

/// A command that removes the journal and cuda-shim's own files. It keeps what `fix` has fetched.
fn remove_own_files(prefix: &Utf8Path) -> String {
    let [state, journal] = [STATE, JOURNAL].map(|path| quoted(prefix.join(path).as_str()));
    if [COMPILER_DIR, WHEELS_DIR].iter().any(|folder| prefix.join(folder).is_dir()) {
        format!(
            "find {state} -mindepth 1 -maxdepth 1 ! -name '.fetched-*' ! -name 'comp*' ! -name wheels -exec rm -rf {{}} + && rm -f {journal}"
        )
    } else {
        format!("rm -rf {state} {journal}")
    }
}
