//! Finds the file for each library that a package needs, and tells which of those the loader would miss.

use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;

use super::cache::Survey;
use super::fallback::Fallback;
use super::package::{Asked, CudaPackage, DirectNeed, NeedGroup};
use crate::catalog::CudaLibrary;
use crate::formats::elf::Dynamic;
use crate::formats::soname;
use crate::locate::package_files::library_folders;
use crate::machine::folder_cache::FolderCache;
use crate::machine::path_cache::PathCache;
use crate::machine::{FoundBy, LoadMap, Loaded, LoadedFile, Loader, real_path, same_file};
use crate::own_folders::fetched_into;
use crate::{Host, Prefix, Toolkit, Version};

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
    /// The files to load before those, where `LD_LIBRARY_PATH` has no copy that works.
    pub fallbacks: Vec<Fallback>,
    /// PyTorch's CUDA release, if the package is an extension for another. No library mends that, so it lists none.
    pub rejected_torch: Option<Version>,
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
    let torch = prefix.torch_cuda();
    let release_in_use = torch.clone().or(toolkit.map(|toolkit| toolkit.version.clone()));
    let major_in_use = release_in_use.map(|release| release.major()).or(survey.newest_major());
    let listings = FolderCache::default();
    let supplier = Supplier {
        loader: Loader::new(&host.without_choices(), host.platform()),
        python: real_path(&prefix.python()).ok().map(LoadedFile::read),
        folders: library_folders(prefix, major_in_use, &listings),
        site_packages: &prefix.site_packages,
        torch,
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
    site_packages: &'a [Utf8PathBuf],
    /// PyTorch's CUDA release.
    torch: Option<Version>,
    toolkit: Option<&'a Toolkit>,
    provided: &'a [(Utf8PathBuf, Option<Version>)],
    listings: FolderCache,
    files: PathCache<LoadedFile>,
}

/// The search for one group's libraries.
#[derive(Default)]
struct GroupSearch {
    /// Whether a copy that the system's loader finds comes before the environment's, unless it is older.
    keeps_system_copies: bool,
    libraries: Vec<NeededLibrary>,
}

impl Supplier<'_> {
    fn supply(&self, package: &Rc<CudaPackage>, major: Option<u32>) -> PackageNeeds {
        let mut needs = PackageNeeds {
            package: package.clone(),
            major,
            libraries: Vec::new(),
            preloads: Vec::new(),
            fallbacks: Vec::new(),
            rejected_torch: self.torch.clone().filter(|torch| package.rejects_torch(torch)),
        };
        if needs.rejected_torch.is_some() {
            return needs;
        }
        let mut found = Vec::new();
        for group in package.need_groups(major) {
            found.extend(self.supply_group(&group, &mut needs));
        }
        // One of PyTorch's libraries has no run path, and counts on what the others have loaded before it.
        needs.fallbacks.retain(|it| it.symbol.is_some() || !found.iter().any(|file| same_file(file, &it.path)));
        needs
    }

    /// Adds the group's libraries to `needs`, with the files to load for them. It gives those that the loader finds.
    fn supply_group(&self, group: &NeedGroup, needs: &mut PackageNeeds) -> Vec<Utf8PathBuf> {
        let loads_its_own = needs.package.loads_its_own();
        let runtime = needs.major.and_then(|major| CudaLibrary::of_catalog("cudart", major));
        // An add-on's name does not tell its CUDA major, so the system's copy counts only beside the right runtime.
        let may_use_system = loads_its_own && runtime.is_some_and(|it| self.loader.find(&it.soname).is_some());
        let mut search = GroupSearch::default();
        let (mut found, mut missed, mut missed_by_name, mut guards) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for need in &group.needs {
            search.keeps_system_copies = may_use_system && need.how != Asked::ByPath;
            let loaded = self.load(need, &mut search);
            guards.extend(Fallback::against_older_copies(&loaded));
            for file in loaded.dependencies_first() {
                if file.inherits_rpath {
                    found.push(file.path.clone());
                    continue;
                }
                missed.push(file.path.clone());
                if need.how != Asked::ByPath {
                    missed_by_name.push(file.path.clone());
                }
            }
        }
        if !group.is_optional || search.libraries.iter().all(|needed| needed.file.is_some()) {
            let escapes_own_search = missed.iter().any(|path| !self.is_found_by_own_search(&needs.package, path));
            needs.add_loads(guards, if escapes_own_search { missed } else { missed_by_name });
        }
        for needed in search.libraries {
            needs.add(NeededLibrary { is_optional: group.is_optional, ..needed });
        }
        found
    }

    /// No package knows the folders that `fix` fills. JAX looks only in NVIDIA's wheels, and CuPy in toolkits too.
    fn is_found_by_own_search(&self, package: &CudaPackage, library: &Utf8Path) -> bool {
        if package.loads_its_own() {
            self.site_packages.iter().any(|folder| library.starts_with(folder))
        } else {
            fetched_into(library).is_none()
        }
    }

    /// Loads a library and all that it needs in turn. Each that is new is added to `search`.
    fn load(&self, need: &DirectNeed, search: &mut GroupSearch) -> LoadMap {
        let mut loaded = LoadMap::default();
        let mut needer = None;
        for (path, dynamic) in need.needers.iter().rev() {
            needer = Some(loaded.add(LoadedFile::new(path.clone(), dynamic.clone()), needer));
        }
        let needers = needer.map(|index| loaded.needers(index)).unwrap_or_default();
        let Some(file) = self.find(&need.library.soname, &needers, search) else { return loaded };
        if need.how == Asked::ForSublibraries {
            for sublibrary in self.missed_sublibraries(&need.library, &file.path, &needers) {
                loaded.add(sublibrary, None);
            }
        } else {
            loaded.add(file, needer);
        }
        loaded.follow(|name, needers| self.find(name, needers, search));

        for index in need.needers.len()..loaded.files.len() {
            let path = loaded.files[index].path.clone();
            let Some(library) = path.file_name().and_then(CudaLibrary::named) else { continue };
            for sublibrary in self.missed_sublibraries(&library, &path, &loaded.needers(index)) {
                loaded.add(sublibrary, None);
            }
        }
        loaded.follow(|name, needers| self.find(name, needers, search));
        loaded
    }

    /// The file for a CUDA library that is not in `search` yet. One that the loader would miss inherits no RPATH.
    fn find(&self, soname: &str, needers: &[Loaded], search: &mut GroupSearch) -> Option<LoadedFile> {
        let library = CudaLibrary::named(soname)?;
        if search.libraries.iter().any(|known| known.library.soname == soname) {
            return None;
        }
        let by_loader = self.by_loader(soname, needers);
        let file = match &by_loader {
            // A run path is the package's own choice, so it comes first.
            Some((path, FoundBy::Rpath | FoundBy::Runpath)) => Some(path.clone()),
            Some((path, FoundBy::System)) if search.keeps_system_copies => {
                let newer = self.environments_copy(soname).filter(|own| self.version_of(own) > self.version_of(path));
                newer.or(Some(path.clone()))
            }
            _ => self.environments_copy(soname).or(by_loader.clone().map(|(path, _)| path)),
        };
        let needer = needers.first().map(|(path, _)| path.to_path_buf());
        search.libraries.push(NeededLibrary { library, needer, is_optional: false, file: file.clone() });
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
        let of_packages =
            self.provided.iter().map(|(path, _)| path).filter(|path| path.file_name() == Some(soname)).cloned();
        in_folders.chain(of_toolkit).chain(of_packages).find(|path| path.is_file())
    }

    /// A wheel's library has the wheel's version, and any other has its version in its real name.
    fn version_of(&self, library: &Utf8Path) -> Option<Version> {
        let of_wheel = self.provided.iter().find(|(path, _)| path == library).and_then(|(_, version)| version.clone());
        let version = of_wheel.or_else(|| soname::version_in(real_path(library).ok()?.file_name()?));
        version.map(|version| version.triple())
    }

    fn read(&self, path: &Utf8Path, is_found_by_loader: bool) -> LoadedFile {
        let mut file = self.files.at(path, || LoadedFile::read(path.to_owned()));
        file.inherits_rpath = is_found_by_loader;
        file
    }
}

impl PackageNeeds {
    /// `missed` are the files that the loader would miss. For a package that chooses its own, they are only fallbacks.
    fn add_loads(&mut self, guards: Vec<Fallback>, missed: Vec<Utf8PathBuf>) {
        let mut fallbacks = [std::mem::take(&mut self.fallbacks), guards].concat();
        if self.package.loads_its_own() {
            fallbacks.extend(missed.into_iter().map(|path| Fallback { path, symbol: None }));
        } else {
            self.preloads = self.preloads.drain(..).chain(missed).unique().collect();
        }
        fallbacks.retain(|fallback| !self.preloads.contains(&fallback.path));
        self.fallbacks = fallbacks.into_iter().unique().collect();
    }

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
