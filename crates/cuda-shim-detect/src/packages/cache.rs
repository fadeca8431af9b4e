//! Keeps each package's scan until the package changes. `install` writes the file, and this only reads it.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use std::time::UNIX_EPOCH;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::package::CudaPackage;
use super::scan::Scan;
use crate::formats::text;
use crate::machine::distributions::{self, Distribution};
use crate::{Prefix, Version, catalog};

/// Where the scans are kept, from the prefix.
pub const CACHE_FILE: &str = "lib/cuda-shim/packages.json";

/// All that a prefix's packages say about CUDA.
#[derive(Debug, Default)]
pub(super) struct Survey {
    pub(super) packages: Vec<Rc<CudaPackage>>,
    /// The CUDA libraries that any package holds under their own names. One in NVIDIA's wheel has that wheel's version.
    pub(super) provided: Vec<(Utf8PathBuf, Option<Version>)>,
    cache: Cache,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Cache {
    /// A scan depends on the code and the catalog that made it.
    made_by: String,
    /// By [`key`]. Most packages have nothing to do with CUDA, and so no scan.
    scans: BTreeMap<String, Option<Scan>>,
}

impl Survey {
    pub(super) fn of(prefix: &Prefix) -> Self {
        let mut survey = Self { cache: Cache { made_by: this_scanner(), scans: BTreeMap::new() }, ..Self::default() };
        let mut earlier = Cache::read(prefix).filter(|cache| cache.made_by == survey.cache.made_by).unwrap_or_default();
        let mut seen = BTreeSet::new();
        // Python imports only the first of two copies of a package.
        for package in distributions::installed(prefix).iter().filter(|package| seen.insert(package.name.clone())) {
            let key = key(package);
            let scan = earlier.scans.remove(&key).map_or_else(|| Scan::of(package), Option::unwrap_or_default);
            let version =
                if catalog::is_cuda_itself(&package.name) { Version::leading(&package.version) } else { None };
            survey
                .provided
                .extend(scan.provides.iter().map(|path| (package.site_packages().join(path), version.clone())));
            survey.packages.extend(CudaPackage::new(package, &scan).map(Rc::new));
            survey.cache.scans.insert(key, Some(scan).filter(|scan| *scan != Scan::default()));
        }
        survey
    }

    pub(super) fn newest_major(&self) -> Option<u32> {
        self.packages.iter().filter_map(|package| package.major).max()
    }

    pub(super) fn to_text(&self) -> Option<String> {
        let text = serde_json::to_string(&self.cache).ok()?;
        (!self.cache.scans.is_empty()).then(|| text + "\n")
    }
}

impl Cache {
    /// `None` if the file is absent or damaged.
    fn read(prefix: &Prefix) -> Option<Self> {
        serde_json::from_slice(&text::read_bytes(&prefix.path.join(CACHE_FILE)).ok()?).ok()
    }
}

/// A key that changes with the package. Every installer writes `RECORD` last, and anew for each install.
fn key(package: &Distribution) -> String {
    let record = package.record.join("RECORD").metadata().ok();
    let modified = record.as_ref().and_then(|file| file.modified().ok()?.duration_since(UNIX_EPOCH).ok());
    let size = record.map_or(0, |file| file.len());
    format!("{} {} {size} {}", package.name, package.version, modified.unwrap_or_default().as_nanos())
}

fn this_scanner() -> String {
    let mut hasher = DefaultHasher::new();
    catalog::TEXT.hash(&mut hasher);
    format!("{} {:016x}", env!("CARGO_PKG_VERSION"), hasher.finish())
}
