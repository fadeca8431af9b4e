//! Reads the toolkit at a site.

use std::sync::Arc;

use super::libraries::{self, Wanted, any_matches};
use super::{entries, header_version, release};
use crate::catalog::Spec;
use crate::context::Context;
use crate::locate::{Folder, Site};
use crate::toolkit::{Component, Files, Library, LibraryKind, Toolkit, find};
use crate::{Problem, Version};

/// The packages in a toolkit's `lib/cmake`.
const CMAKE_PACKAGES: [&str; 4] = ["cccl", "cub", "libcudacxx", "thrust"];

/// What a site holds of a toolkit, which may be too little to use.
pub(crate) struct Inspected {
    pub(crate) site: Site,
    /// Its version is 0 where nothing tells.
    pub(crate) toolkit: Toolkit,
    pub(crate) problems: Vec<Problem>,
    /// Set if the compiler and the headers are of different releases.
    pub(crate) mixture: Option<Problem>,
}

/// Reads a site, unless nothing of a toolkit is there.
pub(crate) fn inspect(context: &Context, site: &Site) -> Option<Inspected> {
    let mut problems = Vec::new();
    let nvcc = site.nvcc(context);
    let runtime = if context.platform.is_windows() { "cudart*" } else { "libcudart*" };
    let holds = |folders: &[Folder], pattern: &str| {
        folders
            .iter()
            .map(|folder| context.listings.of(&folder.path))
            .any(|listing| listing.problem.is_some() || !listing.matching(pattern).is_empty())
    };
    // Headers are the same on every system, so they alone could be a Linux toolkit's.
    let has_headers = || !context.platform.is_windows() && holds(&site.include, "cuda.h");
    if nvcc.is_none() && !has_headers() && !holds(&site.lib, runtime) {
        return None;
    }
    if nvcc.is_none() {
        let programs = site.bin.iter().map(|folder| folder.path.join(context.platform.program("nvcc")));
        problems.extend(programs.filter_map(|path| Some(Problem::unreadable(&path, crate::nvcc::damage(&path)?))));
    }
    let headers = headers(context, site, &mut problems);
    let mut versions = Vec::new();
    for spec in context.catalog.toolkit() {
        versions.push((spec, header_version(spec, &headers).map_err(|problem| problems.push(problem))));
    }
    let stated = |name: &str| versions.iter().find(|(spec, _)| spec.name == name)?.1.clone().ok()?;
    let release = stated("driver").or_else(|| stated("cudart"));
    let major = |name: &str| {
        let (spec, version) = versions.iter().find(|(spec, _)| any_matches(spec.library_patterns(), name))?;
        if spec.release.is_some() { release.as_ref() } else { version.as_ref().ok()?.as_ref() }.map(Version::major)
    };
    let libraries = libraries::read(
        context,
        &site.lib,
        &Wanted { takes: &|folder, name| takes(context, folder, name), major: &major },
        &mut problems,
    );

    let mut toolkit = Toolkit {
        version: Version::new([0]),
        platform: context.platform,
        source: site.source.clone(),
        nvcc,
        foreign_nvcc: None,
        torch: None,
        components: Vec::new(),
        tools: Files::new(),
        headers,
        libraries,
        stubs: Files::new(),
        cmake_packages: cmake_packages(context, site),
        companions: Files::new(),
    };
    toolkit.tools = tools(context, site, &toolkit, &mut problems);
    add_stubs(context, site, &mut toolkit, &mut problems);
    toolkit.version = release::version(context, site, &toolkit, release.as_ref());
    // A part whose version cannot be read has a broken header.
    let readable = versions.into_iter().filter_map(|(spec, version)| Some((spec, version.ok()?)));
    toolkit.components =
        readable.filter_map(|(spec, version)| component(context, site, &toolkit, spec, version)).collect();
    let mixture = release::check(context, &toolkit, &mut problems);
    Some(Inspected { site: site.clone(), toolkit, problems, mixture })
}

/// A folder of the toolkit's own gives everything but add-ons, so that headers newer than the catalog are found too.
fn headers(context: &Context, site: &Site, problems: &mut Vec<Problem>) -> Files {
    let known = || context.catalog.toolkit().flat_map(|spec| spec.header_patterns()).collect();
    let of_addons: Vec<&str> = context.catalog.addons().flat_map(|spec| spec.header_patterns()).collect();
    let wanted = |name: &str| !any_matches(of_addons.iter().copied(), name);
    entries(context, &site.include, |folder| if folder.is_shared { known() } else { vec!["*"] }, wanted, problems)
}

fn takes(context: &Context, folder: &Folder, name: &str) -> bool {
    let lists = |spec: &Arc<Spec>| any_matches(spec.library_patterns(), name);
    // On Windows the driver is linked through an ordinary import library.
    let is_drivers = |spec: &Arc<Spec>| spec.stub.is_some() && !context.platform.is_windows();
    if folder.is_shared {
        // Most of a shared folder is passed over, so the cheapest test comes first.
        context.catalog.may_be_toolkits(name) && context.catalog.toolkit().any(|spec| lists(spec) && !is_drivers(spec))
    } else {
        !context.catalog.all().any(|spec| (spec.addon.is_some() || is_drivers(spec)) && lists(spec))
    }
}

fn tools(context: &Context, site: &Site, toolkit: &Toolkit, problems: &mut Vec<Problem>) -> Files {
    let names = || context.catalog.toolkit().flat_map(|spec| &spec.tools);
    let mut tools = site.data.clone();
    for folder in &site.bin {
        let found = if folder.is_shared {
            // Looking a few names up is quicker than listing /usr/bin.
            let files = names().flat_map(|name| [name.clone(), context.platform.program(name)]);
            files
                .map(|name| (folder.path.join(&name), name))
                .filter(|(path, _)| path.exists())
                .map(|(path, name)| (name, path))
                .collect()
        } else {
            entries(
                context,
                std::slice::from_ref(folder),
                |_| vec!["*"],
                |name| !["gcc", "g++"].contains(&name),
                problems,
            )
        };
        for (name, path) in found.into_iter().filter(|(name, _)| !name.starts_with("nvcc")) {
            tools.entry(format!("bin/{name}")).or_insert(path);
        }
    }
    tools.extend(
        toolkit.nvcc.as_ref().map(|nvcc| (format!("bin/{}", context.platform.program("nvcc")), nvcc.path.clone())),
    );
    tools
}

fn cmake_packages(context: &Context, site: &Site) -> Files {
    // A shared folder's packages may be another CCCL than the toolkit's.
    let folders = site
        .lib
        .iter()
        .filter(|folder| !folder.is_shared)
        .map(|folder| context.listings.of(&folder.path.join("cmake")));
    let packages = folders.flat_map(|listing| CMAKE_PACKAGES.map(|name| listing.folders(name))).flatten();
    packages.rev().filter_map(|path| Some((path.file_name()?.to_owned(), path))).collect()
}

/// Takes the driver's stand-ins from `stubs`, and nothing else: its other files would shadow real libraries.
fn add_stubs(context: &Context, site: &Site, toolkit: &mut Toolkit, problems: &mut Vec<Problem>) {
    let drivers = context.catalog.toolkit().filter(|spec| spec.stub.is_some());
    for name in drivers.map(|spec| &spec.libraries[0].files[0]) {
        for folder in &site.lib {
            let listing = context.listings.of(&folder.path.join("stubs"));
            for file in [format!("lib{name}.so"), format!("lib{name}.a")].iter().flat_map(|file| listing.matching(file))
            {
                let is_static = file.ends_with(".a");
                let opened = libraries::open(context, &listing, file).and_then(|(path, elf)| match elf.dynamic() {
                    Err(error) if !is_static => Err(Problem::unreadable(&path, error)),
                    _ => Ok(path),
                });
                match opened {
                    Ok(path) if is_static => {
                        toolkit.libraries.push(Library {
                            name: format!("{name}_static"),
                            path,
                            addon: None,
                            kind: LibraryKind::Static,
                        });
                    }
                    Ok(path) => drop(toolkit.stubs.entry(name.clone()).or_insert(path)),
                    Err(problem) => problems.push(problem),
                }
            }
        }
    }
}

fn component(
    context: &Context,
    site: &Site,
    toolkit: &Toolkit,
    spec: &Arc<Spec>,
    stated: Option<Version>,
) -> Option<Component> {
    let path = match (&spec.header, &spec.file) {
        (Some(header), _) => toolkit.header(header),
        (_, Some(file)) => find(&toolkit.tools, file).or_else(|| find(&toolkit.tools, &context.platform.program(file))),
        _ => None,
    };
    // A static library will do where the shared one is not installed.
    let main = spec.libraries.first().filter(|_| spec.file.is_none() && spec.stub.is_none() && !spec.header_only);
    let library = main.and_then(|main| {
        toolkit.library(&main.files[0]).or_else(|| toolkit.library(&format!("{}_static", main.files[0])))
    });
    if path.is_none() && library.is_none() {
        return None;
    }
    Some(Component {
        version: release::of_part(context, site, toolkit, spec, stated, library),
        source: site.source.clone(),
        complete: (path.is_some() || spec.header.is_none()) && (library.is_some() || main.is_none()),
        path: path.or_else(|| library.filter(|_| spec.header.is_none()).map(|library| library.path.clone())),
        cuda_major: None,
        own_cmake_package: None,
        own_cccl: None,
        spec: spec.clone(),
    })
}
