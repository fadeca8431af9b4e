//! The data that detection takes and returns.

pub(crate) mod candidate;
pub(crate) mod problem;
pub(crate) mod request;
pub(crate) mod shortfall;
pub(crate) mod toolkit;
