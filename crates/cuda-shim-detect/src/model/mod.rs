//! The data that detection takes and returns.

pub mod arch;
pub(crate) mod platform;
pub(crate) mod problem;
pub(crate) mod request;
pub(crate) mod toolkit;
pub(crate) mod version;
