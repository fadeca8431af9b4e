//! Why planning or changing a prefix can fail.

use camino::Utf8PathBuf;
use cuda_shim_detect::formats::text::SIZE_LIMIT;

/// The result of planning or changing a prefix.
pub type Result<T> = std::result::Result<T, Error>;

/// Why planning or changing a prefix failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file operation failed. The message names the path.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A path has a character that build tools cannot carry.
    #[error("{path} has {character} in it, which CMake, nvcc or conda cannot carry")]
    RefusedPath {
        /// The path.
        path: Utf8PathBuf,
        /// The character, in words.
        character: String,
    },
    /// A manifest or a journal cannot be trusted.
    #[error("{path} is damaged: {cause}")]
    Damaged {
        /// The file.
        path: Utf8PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A manifest or a journal was written by a later release.
    #[error("{path} has format {format}, which is newer than this cuda-shim reads")]
    NewerFormat {
        /// The file.
        path: Utf8PathBuf,
        /// The number of its format.
        format: i64,
    },
    /// Something that is not ours stands where the manifest's folder must be.
    #[error("{0} is in the way: it is not a folder inside the prefix")]
    Obstructed(Utf8PathBuf),
    /// A file would be too large for a later command to read back.
    #[error("{0} would be larger than the limit of {limit} MiB, so nothing was written", limit = SIZE_LIMIT >> 20)]
    TooLarge(Utf8PathBuf),
    /// A stub of a driver library could not be built.
    #[error("cannot generate a stub: {0}")]
    Stub(#[from] object::build::Error),
    /// A template could not be filled.
    #[error(transparent)]
    Template(#[from] minijinja::Error),
}
