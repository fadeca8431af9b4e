//! Works out what the loader will do with each chosen library.

use std::collections::{BTreeSet, HashMap};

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
    let sonames = toolkit.libraries.iter().filter_map(|library| Some(library.shared()?.soname.clone())).collect();
    let mut companions =
        Companions { context, sonames, found: Files::new(), folders: HashMap::new(), on_system: HashMap::new() };

    for library in &mut toolkit.libraries {
        let LibraryKind::Shared(shared) = &mut library.kind else { continue };
        let is_other = |path: Utf8PathBuf| !same_file(&path, &library.path);
        shared.found_by_loader = context.loader.find(&shared.soname).is_some_and(|path| !is_other(path));
        let holds_one = |folder: &&Utf8PathBuf| context.listings.of(folder).has(&shared.soname);
        shared.has_twin_in_prefix =
            prefix_folders.iter().filter(holds_one).any(|folder| is_other(folder.join(&shared.soname)));
        let names = companions.add_those_of(&library.path, &shared.dynamic);
        shared.loads_without_companions = names.is_empty() || companions.system_suffices(&library.path, &names);
    }
    toolkit.companions.extend(companions.found);
}

/// What libraries find through `$ORIGIN`. That is the folder of a link, not of its file, so these must be linked too.
struct Companions<'a> {
    context: &'a Context<'a>,
    /// The toolkit's own, which are linked anyway.
    sonames: BTreeSet<String>,
    found: Files,
    /// Run-path entries with their links resolved.
    folders: HashMap<String, Option<Utf8PathBuf>>,
    /// The symbol versions that the system's copy of a companion defines.
    on_system: HashMap<String, Option<BTreeSet<Vec<u8>>>>,
}

impl Companions<'_> {
    /// Adds the companions of the file at `path`, and theirs. It returns the names of the first.
    fn add_those_of(&mut self, path: &Utf8Path, dynamic: &Dynamic) -> Vec<String> {
        let origin = path.parent().unwrap_or(path);
        let relative = dynamic
            .search_path
            .iter()
            .filter_map(|folder| folder.strip_prefix("$ORIGIN").or(folder.strip_prefix("${ORIGIN}")));
        let real = |rest| {
            self.folders
                .entry(format!("{origin}{rest}"))
                .or_insert_with_key(|folder| real_path(folder.as_ref()).ok())
                .clone()
        };
        let folders: Vec<Utf8PathBuf> = relative.filter_map(real).collect();

        let mut names = Vec::new();
        // The driver's own libraries must come from the system, never from a stub.
        for name in
            dynamic.needed.iter().filter(|name| !name.starts_with("libcuda.so") && !name.starts_with("libnvidia-"))
        {
            let folder = folders.iter().find(|folder| self.context.listings.of(folder).has(name));
            let Some(path) = folder.map(|folder| folder.join(name)).filter(|_| !self.sonames.contains(name)) else {
                continue;
            };
            if !self.found.contains_key(name) {
                // In a system folder, everything is beside everything.
                if !path.is_file() || self.context.loader.find(name).is_some_and(|system| same_file(&system, &path)) {
                    continue;
                }
                self.found.insert(name.clone(), path.clone());
                self.add_those_of(&path, &Elf::open(&path).and_then(|elf| elf.dynamic()).unwrap_or_default());
            }
            names.push(name.clone());
        }
        names
    }

    /// Whether the system has a copy of each of these with every symbol version that `library` needs of it.
    fn system_suffices(&mut self, library: &Utf8Path, names: &[String]) -> bool {
        let Ok(library) = Elf::open(library) else { return false };
        names.iter().all(|name| {
            let read = || {
                let system = Elf::open(&self.context.loader.find(name)?).ok()?;
                Some(system.versions_defined()?.into_iter().map(<[u8]>::to_vec).collect())
            };
            let defined = self.on_system.entry(name.clone()).or_insert_with(read).as_ref();
            defined
                .zip(library.versions_needed(name))
                .is_some_and(|(defined, needed)| needed.iter().all(|version| defined.contains(*version)))
        })
    }
}
