//! Works out what the loader will do with each chosen library.

use std::collections::{BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};

use crate::Origin;
use crate::formats::elf::Elf;
use crate::locate::package_files::bundled_library_folders;
use crate::locate::search::Search;
use crate::locate::{self, Context};
use crate::machine::path_cache::PathCache;
use crate::machine::{LoadMap, Loaded, LoadedFile, is_driver_library, real_path, same_file};
use crate::model::toolkit::{Files, Library, LibraryKind, Toolkit};

/// Fills in the run-time facts of each shared library, and the toolkit's bundled dependencies.
pub(crate) fn resolve(context: &Context, search: &Search, toolkit: &mut Toolkit) {
    let prefix_folders = folders_of_users_packages(context, search);
    let by_soname = |library: &Library| {
        let shared = library.shared()?;
        Some((shared.soname.clone(), LoadedFile::new(library.path.clone(), shared.dynamic.clone())))
    };
    let mut finder = DependencyFinder {
        context,
        chosen: toolkit.libraries.iter().filter_map(by_soname).collect(),
        bundled: Files::new(),
        real_folders: PathCache::default(),
        files: PathCache::default(),
        on_system: HashMap::new(),
    };

    for library in &mut toolkit.libraries {
        let LibraryKind::Shared(shared) = &mut library.kind else { continue };
        shared.found_by_loader = finder.is_found_by_loader(&shared.soname, &library.path);
        shared.soname_conflict = prefix_folders.iter().any(|folder| {
            context.folders.list(folder).has(&shared.soname) && !same_file(&folder.join(&shared.soname), &library.path)
        });
        let mut loaded = LoadMap::starting_at(LoadedFile::new(library.path.clone(), shared.dynamic.clone()));
        loaded.follow(|name, needers| finder.find(name, needers[0], &mut shared.unresolved_deps));
        let direct = loaded.needs.iter().filter(|need| need.needer == 0 && need.file.is_some());
        let bundled: Vec<&str> = direct.map(|need| &*need.name).filter(|it| !finder.chosen.contains_key(*it)).collect();
        shared.loads_without_bundled_deps = bundled.is_empty() || finder.system_suffices(&library.path, &bundled);
    }
    toolkit.bundled_deps.extend(finder.bundled);
}

/// The folders that the prefix's own packages load CUDA's libraries from.
fn folders_of_users_packages(context: &Context, search: &Search) -> Vec<Utf8PathBuf> {
    let installs = search.installs.iter().filter(|it| it.origin == Origin::Prefix && !it.source().is_fetched());
    let folders = installs.flat_map(|install| &install.lib).map(|folder| folder.path.clone());
    folders.chain(context.prefix.into_iter().flat_map(bundled_library_folders)).collect()
}

/// Finds the files that the chosen libraries need, as far as those are not the system's.
struct DependencyFinder<'a> {
    context: &'a Context<'a>,
    /// The toolkit's and the add-ons' libraries, by SONAME.
    chosen: HashMap<String, LoadedFile>,
    /// The other files that were found. `$ORIGIN` is the folder of a link, so these must be linked into the root too.
    bundled: Files,
    /// RPATH and RUNPATH entries with their links resolved.
    real_folders: PathCache<Option<Utf8PathBuf>>,
    files: PathCache<LoadedFile>,
    /// The symbol versions that the system's copy of a bundled dependency defines.
    on_system: HashMap<String, Option<BTreeSet<Vec<u8>>>>,
}

impl DependencyFinder<'_> {
    /// The file that `needer` means by `name`. It is added to `unresolved` if the loader would not get there.
    fn find(&mut self, name: &str, needer: Loaded, unresolved: &mut Vec<Utf8PathBuf>) -> Option<LoadedFile> {
        // The driver's own libraries must come from the system, never from a stub.
        if is_driver_library(name) {
            return None;
        }
        let on_run_path = self.on_run_path(name, needer);
        let file = match self.chosen.get(name) {
            Some(chosen) => chosen.clone(),
            None => self.bundled_dep(name, on_run_path.clone(), needer.0)?,
        };
        if on_run_path.is_none() && !self.is_found_by_loader(name, &file.path) {
            unresolved.push(file.path.clone());
        }
        Some(file)
    }

    fn on_run_path(&self, name: &str, needer: Loaded) -> Option<Utf8PathBuf> {
        let folders = self.context.loader.search_folders(needer);
        let mut real = folders.filter_map(|folder| self.real_folders.at(&folder, || real_path(&folder).ok()));
        real.find(|folder| self.context.folders.list(folder).has(name)).map(|folder| folder.join(name))
    }

    /// A file that is not the system's. Of several of one name, the root can link only the first.
    fn bundled_dep(&mut self, name: &str, on_run_path: Option<Utf8PathBuf>, needer: &Utf8Path) -> Option<LoadedFile> {
        if on_run_path.is_none() && self.context.loader.find(name).is_some() {
            return None;
        }
        let path =
            self.bundled.get(name).cloned().or(on_run_path).or_else(|| locate::in_sibling_wheel(needer, name))?;
        let file = self.files.at(&path, || LoadedFile::read(path.clone()));
        if file.dynamic.is_none() || self.is_found_by_loader(name, &path) {
            return None;
        }
        self.bundled.insert(name.to_owned(), path);
        Some(file)
    }

    fn is_found_by_loader(&self, name: &str, path: &Utf8Path) -> bool {
        self.context.loader.find(name).is_some_and(|system| same_file(&system, path))
    }

    /// Whether the system has a copy of each of these with every symbol version that `library` needs of it.
    fn system_suffices(&mut self, library: &Utf8Path, names: &[&str]) -> bool {
        let Ok(library) = Elf::open(library) else { return false };
        names.iter().all(|name| {
            let read = || {
                let system = Elf::open(&self.context.loader.find(name)?).ok()?;
                Some(system.versions_defined()?.into_iter().map(<[u8]>::to_vec).collect())
            };
            let defined = self.on_system.entry((*name).to_owned()).or_insert_with(read).as_ref();
            defined
                .zip(library.versions_needed(name))
                .is_some_and(|(defined, needed)| needed.iter().all(|version| defined.contains(*version)))
        })
    }
}
