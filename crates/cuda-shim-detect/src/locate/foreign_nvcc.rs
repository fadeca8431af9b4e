//! Finds an nvcc of another release where a build started from this shell would find it.

use camino::{Utf8Path, Utf8PathBuf};

use super::search::TOOLKIT_VARIABLES;
use crate::formats::text;
use crate::machine::folder_cache::FolderCache;
use crate::own_folders::ROOT;
use crate::{Host, Nvcc, Version};

/// The first nvcc that is not of `release`, among the variables, `PATH` and the system folders that CMake searches.
///
/// It touches every folder of `PATH`, so call it only for a toolkit that has no nvcc.
pub fn foreign_nvcc(host: &Host, release: &Version) -> Option<Nvcc> {
    let in_toolkit = |folder: Utf8PathBuf| folder.join("bin").join(host.platform().program("nvcc"));
    let named = TOOLKIT_VARIABLES.into_iter().filter_map(|name| {
        let path = host.absolute(host.variable(name)?);
        Some(if name == "CUDACXX" { path } else { in_toolkit(path) })
    });
    let folders = FolderCache::default();
    let system =
        ["/usr/local", "/opt"].into_iter().flat_map(|parent| folders.list(&host.system_path(parent)).folders("cuda*"));
    let system = system.chain([host.system_path("/usr")]).map(in_toolkit);
    let programs = named.chain(host.programs("nvcc")).chain(system).filter(|path| path.is_file());
    let mut compilers = programs.filter_map(|path| Nvcc::at(&path).or_else(|| of_generated_root(&path)));
    compilers.find(|nvcc| nvcc.version.as_ref().is_some_and(|version| version.release() != release.release()))
}

/// The nvcc in a root that cuda-shim made, or behind its launcher in a prefix's `bin`.
pub fn of_generated_root(program: &Utf8Path) -> Option<Nvcc> {
    let top = program.parent()?.parent()?;
    let is_launcher =
        || text::read_start(program, 4096).is_ok_and(|start| memchr::memmem::find(&start, ROOT.as_bytes()).is_some());
    let root = if top.ends_with(ROOT) { top.to_owned() } else { is_launcher().then(|| top.join(ROOT))? };
    let version = Version::leading(text::read(&root.join("version.txt")).ok()?.strip_prefix("CUDA Version ")?)?;
    Some(Nvcc { path: program.to_owned(), version: Some(version) })
}
