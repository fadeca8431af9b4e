//! Finds the file for each library that a package needs, and tells which of those the loader would miss.

use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;

use super::cache::Survey;
use super::package::{Asked, CudaPackage, DirectNeed, NeedGroup};
use crate::catalog::CudaLibrary;
use crate::formats::elf::Dynamic;
use crate::locate::package_files::library_folders;
use crate::machine::folder_cache::FolderCache;
use crate::machine::path_cache::PathCache;
use crate::machine::{FoundBy, LoadMap, Loaded, LoadedFile, Loader, real_path, same_file};
use crate::own_folders::fetched_into;
use crate::{Host, Prefix, Toolkit};

/// What one package needs, and where that comes from.
#[derive(Clone, Debug)]
pub struct PackageNeeds {
    /// The package.
    pub package: Rc<CudaPackage>,
    /// The CUDA major that it uses here.
    pub major: Option<u32>,
    /// Each library once, with those that its libraries need in turn.
    pub libraries: Vec<NeededLibrary>,
    /// The files to load before it is imported, each after those that it needs.
    pub preloads: Vec<Utf8PathBuf>,
}

/// One library that a package needs.
#[derive(Clone, Debug)]
pub struct NeededLibrary {
    /// Which one.
    pub library: CudaLibrary,
    /// The file that asks for it. `None` where only the catalog knows of the need.
    pub needer: Option<Utf8PathBuf>,
    /// Whether the package works without it.
    pub is_optional: bool,
    /// The file that is loaded for it. `None` if it is missing.
    pub file: Option<Utf8PathBuf>,
}

pub(super) fn resolve(host: &Host, prefix: &Prefix, survey: &Survey, toolkit: Option<&Toolkit>) -> Vec<PackageNeeds> {
    let release_in_use = prefix.torch_cuda().or(toolkit.map(|toolkit| toolkit.version.clone()));
    let major_in_use = release_in_use.map(|release| release.major()).or(survey.newest_major());
    let listings = FolderCache::default();
    let supplier = Supplier {
        loader: Loader::new(&host.without_choices(), host.platform()),
        python: real_path(&prefix.python()).ok().map(LoadedFile::read),
        folders: library_folders(prefix, major_in_use, &listings),
        toolkit,
        provided: &survey.provided,
        listings,
        files: PathCache::default(),
    };
    survey.packages.iter().map(|package| supplier.supply(package, package.major.or(major_in_use))).collect()
}

struct Supplier<'a> {
    /// The loader without the shell's variables, since the hook must work in a Python that no shell has set up.
    loader: Loader,
    /// The interpreter, whose RPATH serves every library. conda's has one.
    python: Option<LoadedFile>,
    folders: Vec<Utf8PathBuf>,
    toolkit: Option<&'a Toolkit>,
    provided: &'a [Utf8PathBuf],
    listings: FolderCache,
    files: PathCache<LoadedFile>,
}

impl Supplier<'_> {
    fn supply(&self, package: &Rc<CudaPackage>, major: Option<u32>) -> PackageNeeds {
        let mut needs = PackageNeeds { package: package.clone(), major, libraries: Vec::new(), preloads: Vec::new() };
        for group in package.need_groups(major) {
            let (libraries, mut preloads) = self.supply_group(package, &group);
            preloads.retain(|path| !needs.preloads.contains(path));
            needs.preloads.extend(preloads);
            for needed in libraries {
                needs.add(NeededLibrary { is_optional: group.is_optional, ..needed });
            }
        }
        needs
    }

    /// The group's libraries, and the files to preload for them.
    fn supply_group(&self, package: &CudaPackage, group: &NeedGroup) -> (Vec<NeededLibrary>, Vec<Utf8PathBuf>) {
        let (mut libraries, mut missed_by_name, mut missed) = (Vec::new(), Vec::new(), Vec::new());
        for need in &group.needs {
            let loaded = self.load(need, &mut libraries);
            for file in loaded.dependencies_first().into_iter().filter(|file| !file.inherits_rpath) {
                missed.push(file.path.clone());
                if need.how != Asked::ByPath && !package.loads_its_own() {
                    missed_by_name.push(file.path.clone());
                }
            }
        }
        let is_usable = !group.is_optional || libraries.iter().all(|needed| needed.file.is_some());
        // A package's own search does not know the folders that `fix` fills.
        let uses_fetched = missed.iter().any(|path| fetched_into(path).is_some());
        let preloads = match (is_usable, uses_fetched) {
            (false, _) => Vec::new(),
            (true, true) => missed,
            (true, false) => missed_by_name,
        };
        (libraries, preloads.into_iter().unique().collect())
    }

    /// Loads a library and all that it needs in turn. Each that is new is added to `libraries`.
    fn load(&self, need: &DirectNeed, libraries: &mut Vec<NeededLibrary>) -> LoadMap {
        let mut loaded = LoadMap::default();
        let mut needer = None;
        for (path, dynamic) in need.needers.iter().rev() {
            needer = Some(loaded.add(LoadedFile::new(path.clone(), dynamic.clone()), needer));
        }
        let needers = needer.map(|index| loaded.needers(index)).unwrap_or_default();
        let Some(file) = self.find(&need.library.soname, &needers, libraries) else { return loaded };
        if need.how == Asked::ForSublibraries {
            for sublibrary in self.missed_sublibraries(&need.library, &file.path, &needers) {
                loaded.add(sublibrary, None);
            }
        } else {
            loaded.add(file, needer);
        }
        loaded.follow(|name, needers| self.find(name, needers, libraries));

        for index in need.needers.len()..loaded.files.len() {
            let path = loaded.files[index].path.clone();
            let Some(library) = path.file_name().and_then(CudaLibrary::named) else { continue };
            for sublibrary in self.missed_sublibraries(&library, &path, &loaded.needers(index)) {
                loaded.add(sublibrary, None);
            }
        }
        loaded.follow(|name, needers| self.find(name, needers, libraries));
        loaded
    }

    /// The file for a CUDA library that is not among `libraries` yet. One that the loader would miss inherits no RPATH.
    fn find(&self, soname: &str, needers: &[Loaded], libraries: &mut Vec<NeededLibrary>) -> Option<LoadedFile> {
        let library = CudaLibrary::named(soname)?;
        if libraries.iter().any(|known| known.library.soname == soname) {
            return None;
        }
        let by_loader = self.by_loader(soname, needers);
        let file = match &by_loader {
            // A run path is the package's own choice, so it comes first.
            Some((path, FoundBy::Rpath | FoundBy::Runpath)) => Some(path.clone()),
            _ => self.environments_copy(soname).or(by_loader.clone().map(|(path, _)| path)),
        };
        let needer = needers.first().map(|(path, _)| path.to_path_buf());
        libraries.push(NeededLibrary { library, needer, is_optional: false, file: file.clone() });
        let is_found = by_loader.is_some_and(|(path, _)| file.as_ref().is_some_and(|file| same_file(&path, file)));
        Some(self.read(&file?, is_found))
    }

    /// The sublibraries beside `main` that `openers` would not find by name.
    fn missed_sublibraries(&self, library: &CudaLibrary, main: &Utf8Path, openers: &[Loaded]) -> Vec<LoadedFile> {
        let mut missed = Vec::new();
        let Some(folder) = main.parent() else { return missed };
        if !library.opens_sublibraries() {
            return missed;
        }
        for name in self.listings.list(folder).matching("lib*").into_iter().filter(|name| library.has_sublibrary(name))
        {
            let file = self.read(&folder.join(name), false);
            // conda has each library under several names.
            let has_own_name = file.dynamic.as_ref().is_some_and(|dynamic| dynamic.soname.as_deref() == Some(name));
            let is_found = self.by_loader(name, openers).is_some_and(|(found, _)| same_file(&found, &file.path));
            if has_own_name && !is_found {
                missed.push(file);
            }
        }
        missed
    }

    fn by_loader(&self, soname: &str, needers: &[Loaded]) -> Option<(Utf8PathBuf, FoundBy)> {
        let python = self.python.as_ref().and_then(|file| Some((file.path.as_path(), file.dynamic.as_deref()?)));
        let chain: Vec<(&Utf8Path, &Dynamic)> = needers.iter().copied().chain(python).collect();
        self.loader.resolve(soname, &chain)
    }

    /// The prefix's copy, else the chosen toolkit's, else one that some other package holds.
    fn environments_copy(&self, soname: &str) -> Option<Utf8PathBuf> {
        let in_folders = self.folders.iter().map(|folder| folder.join(soname));
        let libraries = self.toolkit.iter().flat_map(|toolkit| &toolkit.libraries);
        let chosen = libraries.filter(|library| library.shared().is_some_and(|shared| shared.soname == soname));
        let of_toolkit = chosen.flat_map(|library| [library.folder().join(soname), library.path.clone()]);
        let of_packages = self.provided.iter().filter(|path| path.file_name() == Some(soname)).cloned();
        in_folders.chain(of_toolkit).chain(of_packages).find(|path| path.is_file())
    }

    fn read(&self, path: &Utf8Path, is_found_by_loader: bool) -> LoadedFile {
        let mut file = self.files.at(path, || LoadedFile::read(path.to_owned()));
        file.inherits_rpath = is_found_by_loader;
        file
    }
}

impl PackageNeeds {
    /// Keeps one need for each library. A required need replaces an optional one, and an unmet need a met one.
    fn add(&mut self, needed: NeededLibrary) {
        let rank = |it: &NeededLibrary| (it.is_optional, it.file.is_some());
        match self.libraries.iter_mut().find(|known| known.library.soname == needed.library.soname) {
            Some(known) if rank(&needed) < rank(known) => *known = needed,
            Some(_) => {}
            None => self.libraries.push(needed),
        }
    }
}
