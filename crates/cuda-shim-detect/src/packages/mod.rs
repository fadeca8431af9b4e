//! What a prefix's Python packages need of CUDA. The choice of toolkit, the Python hook, `doctor` and `fix` all ask here.
//!
//! `scan` reads one package's files, and `cache` keeps that until the package changes. `package` adds what the catalog
//! and the package's name say. `supply` finds each library, and so tells what is missing and what has to be preloaded.

mod cache;

mod fallback;
mod package;
mod pytorch;
mod scan;
mod supply;
mod variables;

use std::cell::OnceCell;
use std::rc::Rc;

pub use cache::CACHE_FILE;

pub use fallback::Fallback;
pub use package::CudaPackage;
pub use pytorch::{TORCH, has_cpu_only_torch};
pub use supply::{NeededLibrary, PackageNeeds};
pub use variables::PackageVariables;

pub use crate::catalog::python::pytorch::{PublishedBuilds, PyTorchBuild, PyTorchVersion};
use crate::{Host, Prefix, Toolkit};

/// The packages of one prefix. They are read on first use, since most commands never need them.
#[derive(Debug, Default)]
pub struct InstalledPackages {
    prefix: Option<Prefix>,
    survey: OnceCell<cache::Survey>,
}

impl InstalledPackages {
    /// Reads nothing yet.
    pub fn of(prefix: Option<&Prefix>) -> Self {
        Self { prefix: prefix.cloned(), survey: OnceCell::new() }
    }

    /// The packages that use CUDA, in the order of import and then by name. CUDA's own wheels are left out.
    pub fn using_cuda(&self) -> &[Rc<CudaPackage>] {
        &self.survey().packages
    }

    /// Each package that is built for one CUDA major, with that major.
    pub fn majors(&self) -> impl Iterator<Item = (&CudaPackage, u32)> {
        self.using_cuda().iter().filter_map(|package| Some((package.as_ref(), package.major?)))
    }

    /// The newest of [`Self::majors`].
    pub fn newest_major(&self) -> Option<u32> {
        self.survey().newest_major()
    }

    /// What each package needs, and where that comes from. The shell's variables do not affect it.
    pub fn needs(&self, host: &Host, toolkit: Option<&Toolkit>) -> Vec<PackageNeeds> {
        let Some(prefix) = self.prefix.as_ref().filter(|_| !self.using_cuda().is_empty()) else { return Vec::new() };
        supply::resolve(host, prefix, self.survey(), toolkit.filter(|toolkit| toolkit.platform == host.platform()))
    }

    /// How the packages change activation's variables.
    pub fn variables(&self, toolkit: &Toolkit) -> PackageVariables {
        let prefix = self.prefix.as_ref();
        prefix.map(|prefix| PackageVariables::of(prefix, self.using_cuda(), toolkit)).unwrap_or_default()
    }

    /// What [`CACHE_FILE`] should hold. `None` where there is no package to remember.
    pub fn cache_text(&self) -> Option<String> {
        self.survey().to_text()
    }

    fn survey(&self) -> &cache::Survey {
        self.survey.get_or_init(|| self.prefix.as_ref().map(cache::Survey::of).unwrap_or_default())
    }
}
