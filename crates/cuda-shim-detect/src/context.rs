//! What every step of one detection shares.

use crate::catalog::Catalog;
use crate::listing::Listings;
use crate::locate::{Site, conda_build};
use crate::memo::Memo;
use crate::{Advisor, Host, Loader, Nvcc, Platform, Prefix, Request};

pub(crate) struct Context<'a> {
    pub(crate) host: &'a Host,
    pub(crate) prefix: Option<&'a Prefix>,
    pub(crate) request: &'a Request,
    /// What programs are built for.
    pub(crate) platform: Platform,
    pub(crate) catalog: Catalog,
    pub(crate) listings: Listings,
    /// The prefix, variables and `PATH` mostly lead to the same installs and compilers.
    pub(crate) sites: Memo<Vec<Site>>,
    pub(crate) compilers: Memo<Option<Nvcc>>,
    pub(crate) loader: Loader,
    pub(crate) advisor: Advisor,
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
            listings: Listings::default(),
            sites: Memo::default(),
            compilers: Memo::default(),
            loader: Loader::new(host, platform),
            advisor: Advisor::new(host, prefix),
        }
    }
}
