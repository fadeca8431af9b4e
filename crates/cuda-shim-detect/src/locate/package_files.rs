//! Where a prefix keeps the CUDA files that its Python packages use, whichever toolkit is chosen.

use camino::Utf8PathBuf;

use super::layouts::{fetched, wheels};
use crate::Prefix;
use crate::catalog::{self, UNIFIED_WHEELS};
use crate::machine::folder_cache::FolderCache;

/// The folders where packages keep CUDA libraries of their own, as older PyTorch wheels do.
pub(crate) fn bundled_library_folders(prefix: &Prefix) -> impl Iterator<Item = Utf8PathBuf> {
    prefix.site_packages.iter().map(|folder| folder.join("torch/lib"))
}

/// The prefix's folders of CUDA libraries, in the order of preference: the user's packages, then what `fix` fetched.
pub(crate) fn library_folders(prefix: &Prefix, major_in_use: Option<u32>, listings: &FolderCache) -> Vec<Utf8PathBuf> {
    let mut tops = wheel_tops(&prefix.site_packages, major_in_use, listings);
    tops.push(prefix.path.clone());
    tops.extend(wheel_tops(&fetched::wheel_folders(&prefix.path, listings), major_in_use, listings));
    tops.extend(fetched::compiler_folder(&prefix.path));
    bundled_library_folders(prefix).chain(tops.iter().map(|top| top.join("lib"))).collect()
}

/// Two majors can share a SONAME, as `libcurand.so.10` shows. The major in use comes first, so that PyTorch gets its own
/// copy whichever package is imported first.
fn wheel_tops(site_packages: &[Utf8PathBuf], major_in_use: Option<u32>, listings: &FolderCache) -> Vec<Utf8PathBuf> {
    let mut tops = Vec::new();
    for folder in site_packages {
        tops.extend(listings.list(&folder.join("nvidia")).folders("*"));
        let addons = catalog::built_in().iter().filter(|spec| spec.addon.is_some());
        tops.extend(addons.flat_map(|spec| listings.list(folder).folders(&spec.name)));
    }
    tops.sort_by_key(|top| match wheels::major_of_tree(top) {
        Some(major) if Some(major) == major_in_use => 0,
        None => 1,
        Some(_) => 2,
    });
    tops
}

/// The prefix's copy of a library, of any CUDA major.
pub fn library_in(prefix: &Prefix, soname: &str) -> Option<Utf8PathBuf> {
    let folders = library_folders(prefix, None, &FolderCache::default());
    folders.into_iter().map(|folder| folder.join(soname)).find(|path| path.is_file())
}

/// The ptxas of the compiler wheel that packages of this major bring along.
pub(crate) fn ptxas_of_wheel(prefix: &Prefix, major: u32) -> Option<Utf8PathBuf> {
    let wheel = if major >= UNIFIED_WHEELS { format!("cu{major}") } else { "cuda_nvcc".to_owned() };
    let mut programs = prefix.site_packages.iter().map(|folder| folder.join(format!("nvidia/{wheel}/bin/ptxas")));
    programs.find(|program| program.is_file())
}

/// The folders in which a change of NVIDIA's wheels shows.
pub fn wheel_parents(prefix: &Prefix) -> impl Iterator<Item = Utf8PathBuf> {
    prefix.site_packages.iter().map(|folder| folder.join("nvidia"))
}
