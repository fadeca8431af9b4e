//! Reads the toolkit at an install.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::candidate::{Contents, ToolkitCandidate};
use super::libraries::{self, LibraryFilter};
use super::release::VersionEvidence;
use super::{entries, header_version, release};
use crate::catalog::ComponentSpec;
use crate::locate::Context;
use crate::locate::{self, Folder, Located};
use crate::model::toolkit::{Component, Files, Library, LibraryKind, find};
use crate::pattern::any_matches;
use crate::{Problem, ProblemKind, Version};

/// The packages in a toolkit's `lib/cmake`.
const CMAKE_PACKAGES: [&str; 4] = ["cccl", "cub", "libcudacxx", "thrust"];
/// Links to the host compiler that some toolkits keep beside nvcc. In the root they would overrule the choice of one.
const HOST_COMPILER_LINKS: [&str; 2] = ["gcc", "g++"];

/// Reads an install, unless nothing of a toolkit is there.
pub(crate) fn inspect(context: &Context, install: &Located) -> Option<ToolkitCandidate> {
    let mut problems = Vec::new();
    let nvcc = install.nvcc(context);
    if nvcc.is_none() {
        if !may_have_runtime(context, install) {
            return None;
        }
        for folder in &install.bin {
            let program = folder.path.join(context.platform.program("nvcc"));
            if let Some(cause) = locate::nvcc::damage(&program) {
                problems.push(Problem::unreadable(&program, cause));
            }
        }
    }
    let headers = headers(context, install, &mut problems);
    let versions: Vec<_> = context.catalog.toolkit().map(|spec| (spec, header_version(spec, &headers))).collect();
    problems.extend(versions.iter().filter_map(|(_, version)| version.clone().err()));
    let stated = |name: &str| versions.iter().find(|(spec, _)| spec.name == name).map(|(_, version)| version.clone());
    let release = ["driver", "cudart"].into_iter().find_map(|name| stated(name)?.ok()?);
    let header_damage = unusable_header(context, install).or_else(|| stated("driver")?.err());

    let major = |name: &str| {
        let (spec, own) = versions.iter().find(|(spec, _)| any_matches(spec.library_patterns(), name))?;
        let version = if spec.release.is_some() { release.as_ref() } else { own.as_ref().ok()?.as_ref() };
        version.map(Version::major)
    };
    let patterns: Vec<&str> = context.catalog.toolkit().flat_map(|spec| spec.library_patterns()).collect();
    let filter = LibraryFilter {
        patterns: &patterns,
        takes: &|folder, name| is_toolkit_library(context, folder, name),
        major: &major,
    };
    let libraries = libraries::read(context, &install.lib, &filter, &mut problems);
    let foreign_runtime =
        problems.iter().find(is_wrong_processor).and_then(|_| foreign_runtime(context, install, &filter));

    let cmake_packages = cmake_packages(context, install);
    let mut contents = Contents { nvcc, headers, libraries, cmake_packages, ..Contents::default() };
    contents.tools = tools(context, install, &contents, &mut problems);
    add_stubs(context, install, &mut contents, &mut problems);
    let version = release::version(context, install, &contents, release.as_ref());
    // A component whose version cannot be read has a broken header.
    let readable = versions.into_iter().filter_map(|(spec, stated)| Some((spec, stated.ok()?)));
    contents.components = readable
        .filter_map(|(spec, stated)| component(context, install, &contents, version.as_ref(), spec, stated))
        .collect();
    Some(ToolkitCandidate {
        source: install.source(),
        release_number: version.as_ref().and_then(|version| install.release_number(context, version)),
        version,
        exports_headers: install.exports_headers,
        contents,
        joined: Vec::new(),
        problems,
        header_damage,
        foreign_runtime,
    })
}

/// Whether the install has `cuda.h` or the runtime, or an unreadable folder that may hide them.
fn may_have_runtime(context: &Context, install: &Located) -> bool {
    let may_hold = |folders: &[Folder], pattern: &str| {
        let mut listings = folders.iter().map(|folder| context.folders.list(&folder.path));
        listings.any(|listing| listing.problem.is_some() || !listing.matching(pattern).is_empty())
    };
    if context.platform.is_windows() {
        // Headers are the same on every system, so they alone could be a Linux toolkit's.
        may_hold(&install.lib, "cudart*")
    } else {
        may_hold(&install.include, "cuda.h") || may_hold(&install.lib, "libcudart*")
    }
}

/// Why an include folder, or the `cuda.h` in one, cannot be opened.
fn unusable_header(context: &Context, install: &Located) -> Option<Problem> {
    install.include.iter().find_map(|folder| {
        let listing = context.folders.list(&folder.path);
        if listing.has("cuda.h") { listing.usable("cuda.h").err() } else { listing.problem.clone() }
    })
}

/// Reads the runtime alone, to tell its problem from those of other libraries.
fn foreign_runtime(context: &Context, install: &Located, filter: &LibraryFilter) -> Option<Problem> {
    // Windows links through an import library, so a wrong DLL spoils no build.
    if context.platform.is_windows() {
        return None;
    }
    let mut problems = Vec::new();
    let only_runtime = LibraryFilter { takes: &|_, name| name == "cudart", ..*filter };
    libraries::read(context, &install.lib, &only_runtime, &mut problems);
    problems.iter().find(is_wrong_processor).cloned()
}

fn is_wrong_processor(problem: &&Problem) -> bool {
    problem.kind == ProblemKind::WrongProcessor
}

/// A folder of the toolkit's own gives everything but add-ons, so that headers newer than the catalog are found too.
fn headers(context: &Context, install: &Located, problems: &mut Vec<Problem>) -> Files {
    let known = || context.catalog.toolkit().flat_map(|spec| spec.header_patterns()).collect();
    let of_addons: Vec<&str> = context.catalog.addons().flat_map(|spec| spec.header_patterns()).collect();
    let wanted = |name: &str| !any_matches(of_addons.iter().copied(), name);
    entries(context, &install.include, |folder| if folder.is_shared { known() } else { vec!["*"] }, wanted, problems)
}

/// Whether the library `name` in this folder is the toolkit's.
fn is_toolkit_library(context: &Context, folder: &Folder, name: &str) -> bool {
    let lists = |spec: &Arc<ComponentSpec>| any_matches(spec.library_patterns(), name);
    // On Windows the driver is linked through an ordinary import library.
    let is_drivers = |spec: &Arc<ComponentSpec>| spec.stub.is_some() && !context.platform.is_windows();
    if folder.is_shared {
        context.catalog.toolkit().any(|spec| lists(spec) && !is_drivers(spec))
    } else {
        !context.catalog.all().any(|spec| (spec.addon.is_some() || is_drivers(spec)) && lists(spec))
    }
}

fn tools(context: &Context, install: &Located, contents: &Contents, problems: &mut Vec<Problem>) -> Files {
    let names = || context.catalog.toolkit().flat_map(|spec| &spec.tools);
    let mut tools = install.data.clone();
    for folder in &install.bin {
        let found = if folder.is_shared {
            // Looking a few names up is quicker than listing /usr/bin.
            let files = names().flat_map(|name| BTreeSet::from([name.clone(), context.platform.program(name)]));
            files.map(|name| (name.clone(), folder.path.join(name))).filter(|(_, path)| path.exists()).collect()
        } else {
            let wanted = |name: &str| !HOST_COMPILER_LINKS.contains(&name);
            entries(context, std::slice::from_ref(folder), |_| vec!["*"], wanted, problems)
        };
        for (name, path) in found.into_iter().filter(|(name, _)| !name.starts_with("nvcc")) {
            tools.entry(format!("bin/{name}")).or_insert(path);
        }
    }
    if let Some(nvcc) = &contents.nvcc {
        tools.insert(format!("bin/{}", context.platform.program("nvcc")), nvcc.path.clone());
    }
    tools
}

fn cmake_packages(context: &Context, install: &Located) -> Files {
    // A shared folder's packages may be another CCCL than the toolkit's.
    let folders = install
        .lib
        .iter()
        .filter(|folder| !folder.is_shared)
        .map(|folder| context.folders.list(&folder.path.join("cmake")));
    let packages = folders.flat_map(|listing| CMAKE_PACKAGES.map(|name| listing.folders(name))).flatten();
    // Reversed, so that earlier folders overwrite later ones in the map.
    packages.rev().filter_map(|path| Some((path.file_name()?.to_owned(), path))).collect()
}

/// Takes the driver's stubs from `stubs`, and nothing else: its other files would shadow real libraries.
fn add_stubs(context: &Context, install: &Located, contents: &mut Contents, problems: &mut Vec<Problem>) {
    let drivers = context.catalog.toolkit().filter(|spec| spec.stub.is_some());
    for name in drivers.map(|spec| &spec.libraries[0].files[0]) {
        for folder in &install.lib {
            let listing = context.folders.list(&folder.path.join("stubs"));
            let (shared, archive) = (format!("lib{name}.so"), format!("lib{name}.a"));
            if listing.has(&shared) {
                match libraries::open_shared(context, &listing, &shared) {
                    Ok((path, _)) => {
                        contents.stubs.entry(name.clone()).or_insert(path);
                    }
                    Err(problem) => problems.push(problem),
                }
            }
            if listing.has(&archive) {
                let (name, kind) = (format!("{name}_static"), LibraryKind::Static);
                match libraries::open(context, &listing, &archive) {
                    Ok((path, _)) => contents.libraries.push(Library { name, path, addon: None, kind }),
                    Err(problem) => problems.push(problem),
                }
            }
        }
    }
}

fn component(
    context: &Context,
    install: &Located,
    contents: &Contents,
    toolkit_version: Option<&Version>,
    spec: &Arc<ComponentSpec>,
    stated: Option<Version>,
) -> Option<Component> {
    let path = match (&spec.header, &spec.file) {
        (Some(header), _) => contents.header(header),
        (_, Some(file)) => {
            find(&contents.tools, file).or_else(|| find(&contents.tools, &context.platform.program(file)))
        }
        _ => None,
    };
    // A static library will do where the shared one is not installed.
    let main = spec.libraries.first().filter(|_| spec.file.is_none() && spec.stub.is_none() && !spec.header_only);
    let library = main.and_then(|main| {
        contents.library(&main.files[0]).or_else(|| contents.library(&format!("{}_static", main.files[0])))
    });
    if path.is_none() && library.is_none() {
        return None;
    }
    let stated =
        if spec.name == "nvcc" { contents.nvcc.as_ref().and_then(|nvcc| nvcc.version.clone()) } else { stated };
    let recorded = toolkit_version.and_then(|version| install.records.version(context, spec, version.major()));
    let of_toolkit = || toolkit_version.filter(|_| spec.release.is_some()).map(Version::release);
    Some(Component {
        version: VersionEvidence { stated, recorded, library }.version(spec).or_else(of_toolkit),
        source: install.source(),
        complete: (path.is_some() || spec.header.is_none()) && (library.is_some() || main.is_none()),
        path: path.or_else(|| library.filter(|_| spec.header.is_none()).map(|library| library.path.clone())),
        cuda_major: None,
        own_cmake_package: None,
        own_cccl: None,
        spec: spec.clone(),
    })
}
