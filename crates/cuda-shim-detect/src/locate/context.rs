//! What every step of one detection shares.

use super::Install;
use super::layouts::conda_build;
use crate::catalog::Catalog;
use crate::machine::Loader;
use crate::machine::folder_cache::FolderCache;
use crate::machine::path_cache::PathCache;
use crate::{Host, Nvcc, Platform, Prefix, Request};

pub(crate) struct Context<'a> {
    pub(crate) host: &'a Host,
    pub(crate) prefix: Option<&'a Prefix>,
    pub(crate) request: &'a Request,
    /// What programs are built for.
    pub(crate) platform: Platform,
    pub(crate) catalog: Catalog,
    pub(crate) folders: FolderCache,
    /// Cached, like `compilers`, because the prefix, variables and `PATH` mostly lead to the same places.
    pub(super) installs: PathCache<Vec<Install>>,
    pub(super) compilers: PathCache<Option<Nvcc>>,
    pub(crate) loader: Loader,
}

impl<'a> Context<'a> {
    pub(crate) fn new(host: &'a Host, prefix: Option<&'a Prefix>, request: &'a Request) -> Self {
        let platform = request.target.or_else(|| conda_build::target(host)).unwrap_or(host.platform());
        Self {
            host,
            prefix,
            request,
            platform,
            catalog: Catalog::new(&request.libraries),
            folders: FolderCache::default(),
            installs: PathCache::default(),
            compilers: PathCache::default(),
            loader: Loader::new(host, platform),
        }
    }
}
