//! Finds the file for each library that a package needs, and tells which of those the loader would miss.

use camino::{Utf8Path, Utf8PathBuf};

use super::cache::Survey;
use super::library::CudaLibrary;
use super::package::{Asked, CudaPackage, DirectNeed};
use crate::formats::elf::Dynamic;
use crate::machine::folder_cache::FolderCache;
use crate::machine::path_cache::PathCache;
use crate::machine::{COMPILER_DIR, FoundBy, Loaded, Loader, real_path, same_file};
use crate::{Host, Prefix, Toolkit};

/// What one package needs, and where that comes from.
#[derive(Debug)]
pub struct PackageNeeds<'a> {
    /// The package.
    pub package: &'a CudaPackage,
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

pub(super) fn resolve<'a>(
    host: &Host,
    prefix: &Prefix,
    survey: &'a Survey,
    toolkit: Option<&Toolkit>,
) -> Vec<PackageNeeds<'a>> {
    let major_in_use = prefix
        .torch_cuda()
        .map(|torch| torch.major())
        .or(toolkit.map(|toolkit| toolkit.version.major()))
        .or(survey.newest_major());
    let listings = FolderCache::default();
    let supplier = Supplier {
        loader: Loader::new(&host.without_choices(), host.platform()),
        python: real_path(&prefix.python()).ok().and_then(|path| Some((path.clone(), Dynamic::read(&path).ok()?))),
        folders: library_folders(prefix, major_in_use, &listings),
        toolkit,
        provided: &survey.provided,
        listings,
        dynamics: PathCache::default(),
    };
    survey.packages.iter().map(|package| supplier.supply(package, package.major.or(major_in_use))).collect()
}

/// The prefix's folders of CUDA libraries, in the order of preference.
///
/// Two majors can share a SONAME, as `libcurand.so.10` shows. The major in use comes first, so that PyTorch gets its own
/// copy whichever package is imported first.
fn library_folders(prefix: &Prefix, in_use: Option<u32>, listings: &FolderCache) -> Vec<Utf8PathBuf> {
    let mut wheels: Vec<Utf8PathBuf> =
        prefix.site_packages.iter().flat_map(|folder| listings.list(&folder.join("nvidia")).folders("*")).collect();
    wheels.sort_by_key(|folder| match folder.file_name().and_then(|name| name.strip_prefix("cu")?.parse().ok()) {
        Some(major) if Some(major) == in_use => 0,
        None => 1,
        Some(_) => 2,
    });
    let of_conda = [prefix.path.clone(), prefix.path.join(COMPILER_DIR)];
    prefix.bundled_library_folders().chain(wheels.iter().chain(&of_conda).map(|folder| folder.join("lib"))).collect()
}

/// The prefix's copy of a library, of any CUDA major.
pub fn copy_in(prefix: &Prefix, soname: &str) -> Option<Utf8PathBuf> {
    let folders = library_folders(prefix, None, &FolderCache::default());
    folders.into_iter().map(|folder| folder.join(soname)).find(|path| path.is_file())
}

struct Supplier<'a> {
    /// The loader without the shell's variables, since the hook must work in a Python that no shell has set up.
    loader: Loader,
    /// The interpreter, whose RPATH serves every library. conda's has one.
    python: Option<(Utf8PathBuf, Dynamic)>,
    folders: Vec<Utf8PathBuf>,
    toolkit: Option<&'a Toolkit>,
    provided: &'a [Utf8PathBuf],
    listings: FolderCache,
    dynamics: PathCache<Option<Dynamic>>,
}

/// The libraries and preloads of one [`NeedGroup`](super::package::NeedGroup).
#[derive(Default)]
struct Supplied {
    libraries: Vec<NeededLibrary>,
    preloads: Vec<Utf8PathBuf>,
}

impl Supplier<'_> {
    fn supply<'p>(&self, package: &'p CudaPackage, major: Option<u32>) -> PackageNeeds<'p> {
        let mut needs = PackageNeeds { package, major, libraries: Vec::new(), preloads: Vec::new() };
        for group in package.need_groups(major) {
            let mut supplied = Supplied::default();
            for need in &group.needs {
                self.follow(need, &mut supplied);
            }
            let is_usable = !group.is_optional || supplied.libraries.iter().all(|needed| needed.file.is_some());
            if is_usable && !package.loads_its_own() {
                supplied.preloads.retain(|path| !needs.preloads.contains(path));
                needs.preloads.extend(supplied.preloads);
            }
            for needed in supplied.libraries {
                needs.add(NeededLibrary { is_optional: group.is_optional, ..needed });
            }
        }
        needs
    }

    /// Adds a library to `supplied`, and all that it needs in turn.
    fn follow(&self, need: &DirectNeed, supplied: &mut Supplied) {
        let library = &need.library;
        if supplied.libraries.iter().any(|known| known.library.soname == library.soname) {
            return;
        }
        let by_loader = self.by_loader(&library.soname, &need.needers);
        let file = match &by_loader {
            // A run path is the package's own choice, so it comes first.
            Some((path, FoundBy::Rpath | FoundBy::Runpath)) => Some(path.clone()),
            _ => self.environments_copy(&library.soname).or(by_loader.clone().map(|(path, _)| path)),
        };
        let needer = need.needers.first().map(|(path, _)| path.clone());
        supplied.libraries.push(NeededLibrary {
            library: library.clone(),
            needer,
            is_optional: false,
            file: file.clone(),
        });
        let Some(file) = file else { return };

        let is_missed = by_loader.is_none_or(|(path, _)| !same_file(&path, &file));
        let mut openers = need.needers.clone();
        if need.how != Asked::ForSublibraries {
            // A file that is loaded by its path inherits no RPATH from the package.
            let inherited = if is_missed { &[][..] } else { &need.needers };
            openers = self.load(&file, inherited, need.how, supplied);
            if is_missed && need.how == Asked::ByName {
                supplied.preloads.push(file.clone());
            }
        }
        if need.how != Asked::ByPath {
            self.add_sublibraries(library, &file, &openers, supplied);
        }
    }

    /// Follows the CUDA libraries that `file` links to. It returns `file`, and then its `needers`.
    fn load(
        &self,
        file: &Utf8Path,
        needers: &[(Utf8PathBuf, Dynamic)],
        how: Asked,
        supplied: &mut Supplied,
    ) -> Vec<(Utf8PathBuf, Dynamic)> {
        let dynamic = self.dynamic(file).unwrap_or_default();
        let chain = [&[(file.to_owned(), dynamic.clone())], needers].concat();
        for library in dynamic.needed.iter().filter_map(|name| CudaLibrary::named(name)) {
            self.follow(&DirectNeed { library, how, needers: chain.clone() }, supplied);
        }
        chain
    }

    /// Preloads the sublibraries beside `main` that `openers` would not find by name.
    fn add_sublibraries(
        &self,
        library: &CudaLibrary,
        main: &Utf8Path,
        openers: &[(Utf8PathBuf, Dynamic)],
        supplied: &mut Supplied,
    ) {
        let Some(folder) = main.parent().filter(|_| library.opens_sublibraries()) else { return };
        let listing = self.listings.list(folder);
        for name in listing.matching("lib*").into_iter().filter(|name| library.has_sublibrary(name)) {
            let path = folder.join(name);
            // conda has each library under several names.
            let has_own_name = self.dynamic(&path).is_some_and(|dynamic| dynamic.soname.as_deref() == Some(name));
            let is_found = self.by_loader(name, openers).is_some_and(|(found, _)| same_file(&found, &path));
            if has_own_name && !is_found {
                self.load(&path, &[], Asked::ByName, supplied);
                if !supplied.preloads.contains(&path) {
                    supplied.preloads.push(path);
                }
            }
        }
    }

    fn by_loader(&self, soname: &str, needers: &[(Utf8PathBuf, Dynamic)]) -> Option<(Utf8PathBuf, FoundBy)> {
        let chain: Vec<Loaded> =
            needers.iter().chain(&self.python).map(|(path, dynamic)| (path.as_path(), dynamic)).collect();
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

    fn dynamic(&self, path: &Utf8Path) -> Option<Dynamic> {
        self.dynamics.at(path, || Dynamic::read(path).ok())
    }
}

impl PackageNeeds<'_> {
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
