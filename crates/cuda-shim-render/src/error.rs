//! Why planning or changing a prefix can fail.

use camino::Utf8PathBuf;
use cuda_shim_detect::remedy::quoted;

use crate::paths::{JOURNAL, MANIFEST, STATE};

/// The result of planning or changing a prefix.
pub type Result<T> = std::result::Result<T, Error>;

/// Why planning or changing a prefix failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file operation failed. The message names the path.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A path has a character that build tools cannot carry.
    #[error("{path} has {character} in it, which CMake, nvcc or conda cannot carry")]
    RefusedPath { path: Utf8PathBuf, character: String },
    /// A manifest or a journal cannot be trusted.
    #[error("{path} is damaged: {cause}")]
    Damaged { path: Utf8PathBuf, cause: String },
    /// A manifest or a journal was written by a later release.
    #[error("{path} has format {format}, which is newer than this cuda-shim reads")]
    NewerFormat { path: Utf8PathBuf, format: i64 },
    /// Something that is not ours stands where the manifest's folder must be.
    #[error("{0} is in the way: it is not a folder inside the prefix")]
    Obstructed(Utf8PathBuf),
    /// A stand-in for a driver library could not be laid out.
    #[error("cannot generate a stub: {0}")]
    Stub(#[from] object::build::Error),
    /// A template could not be filled.
    #[error(transparent)]
    Template(#[from] minijinja::Error),
}

impl Error {
    /// What the user can do about it.
    pub fn fix(&self) -> Option<String> {
        use std::io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        Some(match self {
            Self::Io(error) if matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem) => {
                "ask the prefix's owner, or use `cuda-shim run` or `cuda-shim env`, which need no write to it".into()
            }
            Self::Io(error) if matches!(error.kind(), StorageFull | QuotaExceeded) => {
                "free some space, then `cuda-shim install` finishes the change and `cuda-shim uninstall` undoes it"
                    .into()
            }
            Self::RefusedPath { .. } => "move it to a path without that character".into(),
            Self::Damaged { path, .. } => {
                let prefix =
                    path.ancestors().nth(if path.ends_with(MANIFEST) { MANIFEST.split('/').count() } else { 1 })?;
                let [prefix, state, journal] =
                    [prefix, &prefix.join(STATE), &prefix.join(JOURNAL)].map(|path| quoted(path.as_str()));
                format!(
                    "rm -rf {state} {journal} && cuda-shim install --prefix {prefix} --force  # or restore the file"
                )
            }
            Self::NewerFormat { .. } => "upgrade cuda-shim, or uninstall with the release that wrote it".into(),
            Self::Obstructed(_) => "move it away, or use `cuda-shim run` or `cuda-shim env`".into(),
            _ => return None,
        })
    }
}
