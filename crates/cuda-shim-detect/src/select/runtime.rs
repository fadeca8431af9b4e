//! Works out what the loader will do with each chosen library.

use camino::{Utf8Path, Utf8PathBuf};

use crate::Origin;
use crate::context::Context;
use crate::format::elf::{Dynamic, Elf};
use crate::listing::{real_path, same_file};
use crate::search::Search;
use crate::toolkit::{Files, LibraryKind, Toolkit};

/// Fills in the run-time facts of each shared library, and the toolkit's companions.
pub(crate) fn resolve(context: &Context, search: &Search, toolkit: &mut Toolkit) {
    let own_sites = search.sites.iter().filter(|site| site.source.origin == Origin::Prefix);
    // Older PyTorch wheels carry their CUDA libraries inside.
    let bundled = context.prefix.iter().flat_map(|prefix| &prefix.site_packages).map(|folder| folder.join("torch/lib"));
    let prefix_folders: Vec<Utf8PathBuf> =
        own_sites.flat_map(|site| &site.lib).map(|folder| folder.path.clone()).chain(bundled).collect();
    let sonames: Vec<String> =
        toolkit.libraries.iter().filter_map(|library| Some(library.shared()?.soname.clone())).collect();

    for library in &mut toolkit.libraries {
        let LibraryKind::Shared(shared) = &mut library.kind else { continue };
        let is_other = |path: Utf8PathBuf| !same_file(&path, &library.path);
        shared.found_by_loader = context.loader.find(&shared.soname).is_some_and(|path| !is_other(path));
        let holds_one = |folder: &&Utf8PathBuf| !context.listings.of(folder).matching(&shared.soname).is_empty();
        shared.has_twin_in_prefix =
            prefix_folders.iter().filter(holds_one).any(|folder| is_other(folder.join(&shared.soname)));

        for (name, path) in beside(&library.path, &shared.dynamic, &sonames) {
            let system = context.loader.find(&name);
            // In a system folder, everything is beside everything.
            if system.as_ref().is_some_and(|system| same_file(system, &path)) {
                continue;
            }
            shared.loads_without_companions &= system.is_some_and(|system| suffices(&library.path, &name, &system));
            add_companion(name, path, &sonames, &mut toolkit.companions);
        }
    }
}

/// `$ORIGIN` is the folder of a link, not of its file, so what a library finds through it must be linked too.
fn add_companion(name: String, path: Utf8PathBuf, sonames: &[String], companions: &mut Files) {
    if companions.contains_key(&name) {
        return;
    }
    companions.insert(name, path.clone());
    let dynamic = Elf::open(&path).and_then(|elf| elf.dynamic()).unwrap_or_default();
    for (name, path) in beside(&path, &dynamic, sonames) {
        add_companion(name, path, sonames, companions);
    }
}

/// The libraries outside the toolkit that the file at `path` finds through `$ORIGIN`.
fn beside(path: &Utf8Path, dynamic: &Dynamic, sonames: &[String]) -> Vec<(String, Utf8PathBuf)> {
    let origin = path.parent().unwrap_or(path);
    let relative = dynamic
        .search_path
        .iter()
        .filter_map(|folder| folder.strip_prefix("$ORIGIN").or(folder.strip_prefix("${ORIGIN}")));
    let folders: Vec<Utf8PathBuf> = relative.map(|rest| format!("{origin}{rest}").into()).collect();
    // The driver's own libraries must come from the system, never from a stub.
    let is_wanted = |name: &&String| {
        !sonames.contains(name)
            && !name.contains('/')
            && !name.starts_with("libcuda.so")
            && !name.starts_with("libnvidia-")
    };
    let found = |name: &String| {
        let folder = folders.iter().find(|folder| folder.join(name).is_file())?;
        Some((name.clone(), real_path(folder).ok()?.join(name)))
    };
    dynamic.needed.iter().filter(is_wanted).filter_map(found).collect()
}

/// Whether the system's copy of `soname` has every symbol version that `library` needs of it.
fn suffices(library: &Utf8Path, soname: &str, system: &Utf8Path) -> bool {
    let (Ok(library), Ok(system)) = (Elf::open(library), Elf::open(system)) else { return false };
    library
        .versions_needed(soname)
        .zip(system.versions_defined())
        .is_some_and(|(needed, defined)| needed.is_subset(&defined))
}
