//! Why planning or changing a prefix can fail.

/// The result of planning or changing a prefix.
pub type Result<T> = std::result::Result<T, Error>;

/// Why planning or changing a prefix failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file operation failed. The message names the path.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A template could not be filled.
    #[error(transparent)]
    Template(#[from] minijinja::Error),
}
