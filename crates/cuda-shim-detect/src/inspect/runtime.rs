//! Works out what the loader will do with each chosen library.

use std::collections::{BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};

use crate::context::DetectContext;
use crate::formats::elf::{Dynamic, Elf};
use crate::locate::search::Search;
use crate::machine::{COMPILER_DIR, is_driver_library, real_path, same_file, search_folders};
use crate::model::toolkit::{Library, LibraryKind, Toolkit};
use crate::{Component, Origin, locate};

/// Fills in the run-time facts of each shared library, and the toolkit's bundled dependencies.
pub(crate) fn resolve(context: &DetectContext, search: &Search, toolkit: &mut Toolkit) {
    let own_installs = search.installs.iter().filter(|install| install.origin == Origin::Prefix);
    let own_folders = own_installs.flat_map(|install| &install.lib).map(|folder| folder.path.clone());
    let bundled = context.prefix.iter().flat_map(|prefix| prefix.bundled_library_folders());
    let prefix_folders: Vec<Utf8PathBuf> = own_folders.chain(bundled).collect();
    let compiler_dir = context.prefix.iter().find_map(|prefix| real_path(&prefix.path.join(COMPILER_DIR)).ok());
    let own = |library: &Library| {
        library.shared().map(|shared| (shared.soname.clone(), (library.path.clone(), shared.dynamic.clone())))
    };
    let mut walker = DependencyWalker {
        context,
        own: toolkit.libraries.iter().filter_map(own).collect(),
        bundled_deps: HashMap::new(),
        folders: HashMap::new(),
        on_system: HashMap::new(),
    };

    for library in &mut toolkit.libraries {
        let LibraryKind::Shared(shared) = &mut library.kind else { continue };
        let is_other = |path: &Utf8PathBuf| !same_file(path, &library.path);
        shared.found_by_loader = context.loader.find(&shared.soname).is_some_and(|path| !is_other(&path));
        let holds_one = |folder: &&Utf8PathBuf| context.folders.list(folder).has(&shared.soname);
        let copies = prefix_folders.iter().filter(holds_one).map(|folder| folder.join(&shared.soname));
        let others: Vec<Utf8PathBuf> = copies.filter(is_other).collect();
        shared.soname_conflict = !others.is_empty();
        if compiler_dir.as_ref().is_some_and(|folder| library.path.starts_with(folder)) {
            shared.packages_copy = sole_joined_copy(&others, &toolkit.components);
        }
        let bundled_names =
            walker.follow(&library.path, &shared.dynamic, &mut shared.unresolved_deps, &mut BTreeSet::new());
        shared.loads_without_bundled_deps =
            bundled_names.is_empty() || walker.system_suffices(&library.path, &bundled_names);
    }
    toolkit.bundled_deps.extend(walker.bundled_deps.into_iter().filter_map(|(name, found)| Some((name, found?.0))));
}

/// The one file that all `copies` are, if a joined install has it. Only then is it known to be of the toolkit's release.
fn sole_joined_copy(copies: &[Utf8PathBuf], components: &[Component]) -> Option<Utf8PathBuf> {
    let copy = copies.first()?;
    let is_joined = components.iter().any(|it| !it.is_addon() && copy.starts_with(&it.source.path));
    (is_joined && copies.iter().all(|other| same_file(other, copy))).then(|| copy.clone())
}

/// Follows the `NEEDED` entries of libraries.
struct DependencyWalker<'a> {
    context: &'a DetectContext<'a>,
    /// The toolkit's and the add-ons' libraries, by SONAME.
    own: HashMap<String, (Utf8PathBuf, Dynamic)>,
    /// Every other name that was looked for, with the file if it is not the system's.
    ///
    /// `$ORIGIN` is the folder of a link, not of its file, so these must be linked into the root too.
    bundled_deps: HashMap<String, Option<(Utf8PathBuf, Dynamic)>>,
    /// RPATH and RUNPATH entries with their links resolved.
    folders: HashMap<Utf8PathBuf, Option<Utf8PathBuf>>,
    /// The symbol versions that the system's copy of a bundled dependency defines.
    on_system: HashMap<String, Option<BTreeSet<Vec<u8>>>>,
}

impl DependencyWalker<'_> {
    /// Follows the needs of the file at `path`. It returns the names of those that are bundled.
    fn follow(
        &mut self,
        path: &Utf8Path,
        dynamic: &Dynamic,
        unresolved_deps: &mut Vec<Utf8PathBuf>,
        seen: &mut BTreeSet<String>,
    ) -> Vec<String> {
        let real = |folder| self.folders.entry(folder).or_insert_with_key(|folder| real_path(folder).ok()).clone();
        let folders: Vec<Utf8PathBuf> = search_folders((path, dynamic)).filter_map(real).collect();

        let mut bundled_deps = Vec::new();
        // The driver's own libraries must come from the system, never from a stub.
        for name in dynamic.needed.iter().filter(|name| !is_driver_library(name)) {
            let reached = folders
                .iter()
                .find(|folder| self.context.folders.list(folder).has(name))
                .map(|folder| folder.join(name));
            let own = self.own.get(name).cloned();
            let is_own = own.is_some();
            let Some((needed, its_dynamic)) = own.or_else(|| self.bundled_dep(name, reached.as_deref(), path)) else {
                continue;
            };
            if !is_own {
                bundled_deps.push(name.clone());
            }
            if seen.insert(name.clone()) {
                if reached.is_none() && !self.is_found_by_loader(name, &needed) {
                    unresolved_deps.push(needed.clone());
                }
                self.follow(&needed, &its_dynamic, unresolved_deps, seen);
            }
        }
        bundled_deps
    }

    /// The file that `needer` means by `name`, unless it is the system's. `reached` is what its RPATH or RUNPATH gives.
    fn bundled_dep(
        &mut self,
        name: &str,
        reached: Option<&Utf8Path>,
        needer: &Utf8Path,
    ) -> Option<(Utf8PathBuf, Dynamic)> {
        // What one library takes from the system, another may have beside it.
        if self.bundled_deps.get(name).is_none_or(|known| known.is_none() && reached.is_some()) {
            let in_wheel =
                || locate::in_sibling_wheel(needer, name).filter(|_| self.context.loader.find(name).is_none());
            let path =
                reached.map(Utf8Path::to_owned).or_else(in_wheel).filter(|path| !self.is_found_by_loader(name, path));
            let read = |path: Utf8PathBuf| Dynamic::read(&path).ok().map(|dynamic| (path, dynamic));
            self.bundled_deps.insert(name.to_owned(), path.and_then(read));
        }
        let (path, dynamic) = self.bundled_deps[name].as_ref()?;
        (reached.is_some() || self.context.loader.find(name).is_none()).then(|| (path.clone(), dynamic.clone()))
    }

    fn is_found_by_loader(&self, name: &str, path: &Utf8Path) -> bool {
        self.context.loader.find(name).is_some_and(|system| same_file(&system, path))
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
