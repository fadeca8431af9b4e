//! Where the dynamic loader finds libraries when nothing points it elsewhere.

use std::collections::HashMap;

use camino::Utf8PathBuf;

use crate::format::{ld_cache, text};
use crate::{Host, Platform};

/// The loader's cache and default folders. It knows nothing of `LD_LIBRARY_PATH` or of a program's own run path.
pub struct Loader {
    cached: HashMap<String, Utf8PathBuf>,
    default_folders: Vec<Utf8PathBuf>,
}

impl Loader {
    /// The loader that runs programs for `platform` on this machine.
    pub fn new(host: &Host, platform: Platform) -> Self {
        let cache = text::read_bytes(&host.system_path("/etc/ld.so.cache")).unwrap_or_default();
        let mut cached = HashMap::new();
        for (name, path) in ld_cache::entries(&cache, platform.cpu) {
            cached.entry(name.to_owned()).or_insert_with(|| host.system_path(path));
        }
        let multiarch = platform.multiarch();
        let folders = [
            &format!("/lib/{multiarch}"),
            &format!("/usr/lib/{multiarch}"),
            "/lib64",
            "/usr/lib64",
            "/lib",
            "/usr/lib",
        ];
        Self { cached, default_folders: folders.map(|folder| host.system_path(folder)).into() }
    }

    /// The cache's entries, as SONAME and path.
    pub(crate) fn cached(&self) -> impl Iterator<Item = (&str, &Utf8PathBuf)> {
        self.cached.iter().map(|(name, path)| (name.as_str(), path))
    }

    /// The file that is loaded for `soname`.
    pub fn find(&self, soname: &str) -> Option<Utf8PathBuf> {
        let defaults = self.default_folders.iter().map(|folder| folder.join(soname));
        self.cached.get(soname).cloned().into_iter().chain(defaults).find(|path| path.is_file())
    }
}
