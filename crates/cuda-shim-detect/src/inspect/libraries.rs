//! Groups the files of library folders into libraries, and checks each one.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};

use super::dlls;
use crate::formats::elf::{Dynamic, Elf};
use crate::formats::soname::{split, version_in};
use crate::formats::text;
use crate::locate::Context;
use crate::locate::Folder;
use crate::machine::folder_cache::Listing;
use crate::machine::same_file;
use crate::model::toolkit::{Library, LibraryKind, Shared};
use crate::{Cpu, Problem, ProblemKind, Version};

const MAX_LINKS: usize = 8;

/// Which libraries to take from an install.
pub(super) struct LibraryFilter<'a> {
    /// The names to look up in a shared folder, which may hold thousands of others.
    pub(super) patterns: &'a [&'a str],
    /// Whether to take the library of this name from this folder.
    pub(super) takes: &'a dyn Fn(&Folder, &str) -> bool,
    /// The major that the SONAME should have, where a folder has the library in several.
    pub(super) major: &'a dyn Fn(&str) -> Option<u32>,
}

impl LibraryFilter<'_> {
    /// The files of `folder` that are worth a look.
    fn files<'l>(&self, folder: &Folder, listing: &'l Listing) -> BTreeSet<&'l str> {
        let patterns = if folder.is_shared { self.patterns } else { &["*"] };
        let starts = patterns.iter().map(|pattern| pattern.split_once('*').map_or(*pattern, |(start, _)| start));
        starts.flat_map(|start| listing.matching(&format!("lib{start}*"))).collect()
    }
}

/// The most exact version that a library's file names give.
pub(super) fn version(library: &Library) -> Option<Version> {
    if let LibraryKind::Dll(dll) = &library.kind {
        return dlls::major_in(dll.file_name()?).map(|major| Version::new([major]));
    }
    let shared = library.shared()?;
    // Only the last part is followed, since resolving the folders too costs a call for each.
    let target = |link: &Utf8PathBuf| Some(link.parent()?.join(link.read_link_utf8().ok()?));
    let real = std::iter::successors(Some(library.path.clone()), target).take(MAX_LINKS).last();
    real.as_ref().and_then(|path| version_in(path.file_name()?)).or_else(|| version_in(&shared.soname))
}

/// The libraries of `folders`. Earlier folders win.
pub(super) fn read(
    context: &Context,
    folders: &[Folder],
    filter: &LibraryFilter,
    problems: &mut Vec<Problem>,
) -> Vec<Library> {
    if context.platform.is_windows() {
        return dlls::read(context, folders, filter, problems);
    }
    let mut libraries: Vec<Library> = Vec::new();
    for folder in folders {
        let listing = context.folders.list(&folder.path);
        problems.extend(listing.problem.clone());
        let mut groups: BTreeMap<(&str, bool), Vec<&str>> = BTreeMap::new();
        let mut has_own_folder = !folder.is_shared;
        for file in filter.files(folder, &listing) {
            let Some((name, extension)) = split(file) else { continue };
            if (filter.takes)(folder, name) {
                if extension == ".so" && is_linker_script(&listing, file) {
                    continue;
                }
                groups.entry((name, extension == ".a")).or_default().push(file);
            } else {
                has_own_folder = false;
            }
        }
        for ((name, is_static), files) in groups {
            if libraries.iter().any(|known| known.name == name && known.is_static() == is_static) {
                continue;
            }
            let found = if is_static {
                archive(context, &listing, files[0])
            } else {
                shared(context, &listing, &files, (filter.major)(name), has_own_folder)
            };
            match found {
                Ok((file, kind)) => {
                    libraries.push(Library { name: name.to_owned(), path: folder.path.join(file), addon: None, kind })
                }
                // In a shared folder, a link whose library is not installed is ordinary: Debian's -dev package has many.
                Err(_) if folder.is_shared && files.len() == 1 && !folder.path.join(files[0]).exists() => {}
                Err(problem) => problems.push(problem),
            }
        }
    }
    libraries
}

/// A text file that names other libraries, such as conda's `libgcc_s.so`. The loader never opens one.
fn is_linker_script(listing: &Listing, file: &str) -> bool {
    let start = listing.regular_file(file).and_then(|path| text::read_start(&path, 1024).ok());
    start
        .and_then(|start| String::from_utf8(start).ok())
        .is_some_and(|start| start.contains("GROUP") || start.contains("INPUT"))
}

fn archive(context: &Context, listing: &Listing, file: &str) -> Result<(String, LibraryKind), Problem> {
    open(context, listing, file).map(|_| (file.to_owned(), LibraryKind::Static))
}

fn shared(
    context: &Context,
    listing: &Listing,
    files: &[&str],
    major: Option<u32>,
    has_own_folder: bool,
) -> Result<(String, LibraryKind), Problem> {
    let has_major = |file: &&str| version_in(file).is_some_and(|version| Some(version.major()) == major);
    // Among several versions, the unversioned name is the install's own choice.
    let unversioned = files.iter().copied().find(|file| file.ends_with(".so"));
    let usable = || unversioned.filter(|file| listing.usable(file).is_ok());
    let newest = || files.iter().copied().rev().max_by_key(|file| version_in(file).map(|version| version.major()));
    let file = files.iter().copied().find(has_major).or_else(usable).or_else(newest).unwrap_or(files[0]);

    let (path, dynamic) = open_shared(context, listing, file)?;
    let soname = dynamic.soname.clone().filter(|soname| !soname.contains('/')).unwrap_or_else(|| file.to_owned());
    let is_same = |name: &str| name == file || listing.has(name) && same_file(&path.with_file_name(name), &path);
    let has_unversioned_name = unversioned.is_some_and(is_same);
    let file = if is_same(&soname) { soname.clone() } else { file.to_owned() };
    let shared = Shared {
        soname,
        has_unversioned_name,
        dynamic,
        has_own_folder,
        found_by_loader: false,
        soname_conflict: false,

        unresolved_deps: Vec::new(),
        loads_without_bundled_deps: true,
    };
    Ok((file, LibraryKind::Shared(shared)))
}

/// Opens a library, unless it is for another processor.
pub(super) fn open(context: &Context, listing: &Listing, file: &str) -> Result<(Utf8PathBuf, Elf), Problem> {
    let path = listing.usable(file)?;
    let elf = Elf::open(&path).map_err(|error| Problem::unreadable(&path, error))?;
    check_cpu(context, &path, elf.cpu())?;
    Ok((path, elf))
}

/// Opens a shared library likewise, and reads what it tells the loader.
pub(super) fn open_shared(context: &Context, listing: &Listing, file: &str) -> Result<(Utf8PathBuf, Dynamic), Problem> {
    let (path, elf) = open(context, listing, file)?;
    let dynamic = elf.dynamic().map_err(|error| Problem::unreadable(&path, error))?;
    Ok((path, dynamic))
}

/// Fails unless the processor that was read from the file at `path` is the target's.
pub(super) fn check_cpu(context: &Context, path: &Utf8Path, read: std::io::Result<Option<Cpu>>) -> Result<(), Problem> {
    match read.map_err(|error| Problem::unreadable(path, error))? {
        Some(cpu) if cpu == context.platform.cpu => Ok(()),
        other => {
            let built_for = other.map_or("another processor".to_owned(), |cpu| cpu.to_string());
            let message = format!("{path} is built for {built_for}, not {}", context.platform.cpu);
            Err(Problem::new(ProblemKind::WrongProcessor, message))
        }
    }
}
