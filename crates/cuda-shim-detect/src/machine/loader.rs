//! The one model of where glibc's dynamic loader finds a library.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use crate::formats::elf::{Dynamic, Elf};
use crate::formats::{ld_cache, text};
use crate::{Cpu, Host, Platform};

/// The loader of a program that is started from a host's shell.
pub struct Loader {
    cache: Vec<u8>,
    cpu: Cpu,
    /// The folder that the cache's paths start from.
    root: Utf8PathBuf,
    /// What `$LIB` stands for.
    lib: String,
    default_folders: Vec<Utf8PathBuf>,
    library_path: Vec<Utf8PathBuf>,
}

/// The step of the loader's search that found a library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoundBy {
    /// The RPATH of the file that needs it, or of one that led to that file.
    Rpath,
    /// `LD_LIBRARY_PATH`.
    LibraryPath,
    /// The RUNPATH of the file that needs it.
    Runpath,
    /// The loader's cache or its default folders.
    System,
}

/// A loaded file's path and dynamic section. `$ORIGIN` is the folder of that path.
pub type Loaded<'a> = (&'a Utf8Path, &'a Dynamic);

impl Loader {
    /// The loader that runs programs for `platform` on this machine.
    pub fn new(host: &Host, platform: Platform) -> Self {
        let cache = text::read_bytes(&host.system_path("/etc/ld.so.cache")).unwrap_or_default();
        let lib = library_folder_name(host, platform);
        let mut folders = vec![format!("/{lib}"), format!("/usr/{lib}")];
        if lib.contains('/') {
            folders.extend(["/lib".into(), "/usr/lib".into()]);
        }
        // With a merged /usr, `/lib` and `/lib64` are links to the others.
        if host.system_path("/lib").is_symlink() {
            folders.retain(|folder| folder.starts_with("/usr"));
        }
        let default_folders = folders.iter().map(|folder| host.system_path(folder)).collect();
        let library_path = host.folders("LD_LIBRARY_PATH");
        Self { cache, cpu: platform.cpu, root: host.system_path("/"), lib, default_folders, library_path }
    }

    /// The file that is loaded for `soname`. `needers` is the file that asks for it, then each that led to that one.
    pub fn resolve(&self, soname: &str, needers: &[Loaded]) -> Option<(Utf8PathBuf, FoundBy)> {
        let in_search_path = |needer: &Loaded| self.first_in(self.search_folders(*needer), soname);
        // A RUNPATH turns off every RPATH, and serves only its own file's needs.
        let with_runpath = needers.first().filter(|(_, dynamic)| dynamic.is_runpath);
        if with_runpath.is_none()
            && let Some(path) = needers.iter().filter(|(_, dynamic)| !dynamic.is_runpath).find_map(in_search_path)
        {
            return Some((path, FoundBy::Rpath));
        }
        if let Some(path) = self.first_in(self.library_path.iter().cloned(), soname) {
            return Some((path, FoundBy::LibraryPath));
        }
        if let Some(path) = with_runpath.and_then(in_search_path) {
            return Some((path, FoundBy::Runpath));
        }
        Some((self.find(soname)?, FoundBy::System))
    }

    /// The file that the cache or the default folders give for `soname`, whatever the shell and the program.
    pub fn find(&self, soname: &str) -> Option<Utf8PathBuf> {
        let defaults = self.default_folders.iter().map(|folder| folder.join(soname));
        let cached = self.cached(soname).into_iter().filter(|path| path.file_name() == Some(soname));
        cached.chain(defaults).find(|path| path.is_file())
    }

    /// The names that start with `start`, of the libraries on `LD_LIBRARY_PATH` and in the cache or the default folders.
    pub fn names_starting_with(&self, start: &str) -> BTreeSet<String> {
        let folders = self.library_path.iter().chain(&self.default_folders);
        let entries = folders.filter_map(|folder| folder.read_dir_utf8().ok()).flatten().flatten();
        let paths = entries.map(|entry| entry.into_path()).chain(self.cached(start));
        paths.filter_map(|path| path.file_name().filter(|name| name.starts_with(start)).map(str::to_owned)).collect()
    }

    /// The cache's libraries whose name starts with `start`.
    pub(crate) fn cached(&self, start: &str) -> Vec<Utf8PathBuf> {
        ld_cache::paths(&self.cache, self.cpu, start).map(|path| self.root.join(path.trim_start_matches('/'))).collect()
    }

    /// The folders of a file's RPATH or RUNPATH. One that depends on the working folder or on `$PLATFORM` is left out.
    pub fn search_folders(&self, (path, dynamic): Loaded) -> impl Iterator<Item = Utf8PathBuf> {
        let origin = path.parent().unwrap_or(path).as_str();
        let expanded = dynamic.search_path.iter().map(move |folder| {
            let folder = folder.replace("${LIB}", &self.lib).replace("$LIB", &self.lib);
            Utf8PathBuf::from(folder.replace("${ORIGIN}", "$ORIGIN").replace("$ORIGIN", origin))
        });
        expanded.filter(|folder| folder.has_root())
    }

    /// The loader passes over a file for another processor, and stops at a damaged one.
    fn first_in(&self, folders: impl Iterator<Item = Utf8PathBuf>, soname: &str) -> Option<Utf8PathBuf> {
        let is_taken =
            |path: &Utf8PathBuf| Elf::open(path).is_ok_and(|elf| elf.cpu().map_or(true, |cpu| cpu == Some(self.cpu)));
        folders.map(|folder| folder.join(soname)).find(is_taken)
    }
}

/// The folder that the system's glibc was built for: Debian's `lib/<multiarch>`, Fedora's `lib64` or Arch's `lib`.
fn library_folder_name(host: &Host, platform: Platform) -> String {
    let multiarch = format!("lib/{}", platform.multiarch());
    let in_usr = |name: &str| host.system_path("/usr").join(name);
    let is_real_folder = |name: &&str| in_usr(name).is_dir() && (*name != "lib64" || !in_usr(name).is_symlink());
    let folders: Vec<&str> = [&multiarch, "lib64", "lib"].into_iter().filter(is_real_folder).collect();
    let with_libc = folders.iter().find(|name| in_usr(name).join("libc.so.6").exists());
    with_libc.or(folders.first()).map_or(multiarch.clone(), |name| (*name).to_owned())
}

/// Whether a library comes with the NVIDIA driver, and so never from a toolkit or a package of the prefix.
pub fn is_driver_library(soname: &str) -> bool {
    soname.starts_with("libcuda.so") || soname.starts_with("libnvidia-")
}
