//! Where the dynamic loader finds libraries when nothing points it elsewhere.

use camino::Utf8PathBuf;

use crate::formats::{ld_cache, text};
use crate::{Cpu, Host, Platform};

/// The loader's cache and default folders. It knows nothing of `LD_LIBRARY_PATH` or of a program's own run path.
pub struct Loader {
    cache: Vec<u8>,
    cpu: Cpu,
    /// The folder that the cache's paths start from.
    root: Utf8PathBuf,
    default_folders: Vec<Utf8PathBuf>,
}

impl Loader {
    /// The loader that runs programs for `platform` on this machine.
    pub fn new(host: &Host, platform: Platform) -> Self {
        let cache = text::read_bytes(&host.system_path("/etc/ld.so.cache")).unwrap_or_default();
        let multiarch = platform.multiarch();
        let folders = [
            &format!("/lib/{multiarch}"),
            &format!("/usr/lib/{multiarch}"),
            "/lib64",
            "/usr/lib64",
            "/lib",
            "/usr/lib",
        ];
        // With a merged /usr, `/lib` and `/lib64` are links to the others.
        let is_merged = host.system_path("/lib").is_symlink();
        let folders = folders.into_iter().filter(|folder| !is_merged || folder.starts_with("/usr"));
        let default_folders = folders.map(|folder| host.system_path(folder)).collect();
        Self { cache, cpu: platform.cpu, root: host.system_path("/"), default_folders }
    }

    /// The cache's libraries whose name starts with `start`.
    pub(crate) fn cached(&self, start: &str) -> Vec<Utf8PathBuf> {
        ld_cache::paths(&self.cache, self.cpu, start).map(|path| self.root.join(path.trim_start_matches('/'))).collect()
    }

    /// The file that is loaded for `soname`.
    pub fn find(&self, soname: &str) -> Option<Utf8PathBuf> {
        let defaults = self.default_folders.iter().map(|folder| folder.join(soname));
        self.cached(&format!("{soname}\0")).into_iter().chain(defaults).find(|path| path.is_file())
    }
}
