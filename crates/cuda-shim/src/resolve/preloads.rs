//! The libraries that the Python hook loads for the packages that need them.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use cuda_shim_detect::{Prefix, Toolkit};

use super::context::CommandContext;

/// By top-level import name, the libraries that the loader would miss, in the order of loading.
pub fn preloads(_: &CommandContext, _: &Prefix, _: Option<&Toolkit>) -> BTreeMap<String, Vec<Utf8PathBuf>> {
    BTreeMap::new()
}
