//! Reads one add-on at a site.

use std::sync::Arc;

use camino::Utf8PathBuf;

use super::libraries::{self, Wanted, any_matches};
use super::{built_for, entries, header_version};
use crate::catalog::Spec;
use crate::context::Context;
use crate::locate::Site;
use crate::toolkit::{Component, Files, Library, find};
use crate::{Problem, ProblemKind, Version};

/// One copy of an add-on.
pub(crate) struct Addon {
    pub(crate) component: Component,
    pub(crate) headers: Files,
    pub(crate) libraries: Vec<Library>,
    pub(crate) plugins: Files,
    /// Why it cannot be used with any toolkit.
    pub(crate) fault: Option<Problem>,
    pub(crate) problems: Vec<Problem>,
}

/// Reads an add-on, unless nothing of it is at the site.
pub(crate) fn inspect(context: &Context, site: &Site, spec: &Arc<Spec>) -> Option<Addon> {
    let addon = spec.addon.as_ref()?;
    let mut problems = Vec::new();
    let holds_header = |folder: &&crate::locate::Folder| {
        spec.header_patterns().next().is_some_and(|name| !context.listings.of(&folder.path).matching(name).is_empty())
    };
    let include: Vec<_> = site.include.iter().filter(holds_header).cloned().collect();
    // A folder that is the add-on's alone may hold headers newer than the catalog.
    let is_own = |folder: &crate::locate::Folder| {
        !folder.is_shared
            && !site.may_hold_toolkit
            && context.request.libraries.iter().all(|own| own.name != spec.name)
            && !folder.path.join("cuda.h").exists()
    };
    let patterns =
        |folder: &crate::locate::Folder| if is_own(folder) { vec!["*"] } else { spec.header_patterns().collect() };
    let of_others: Vec<&str> = context
        .catalog
        .addons()
        .filter(|other| other.name != spec.name)
        .filter_map(|other| other.header.as_deref())
        .collect();
    let headers = entries(context, &include, patterns, |name| !of_others.contains(&name), &mut problems);
    let stated = header_version(spec, &headers);
    let major = stated.as_ref().ok().and_then(|version| version.as_ref().map(Version::major));

    let patterns: Vec<&str> = spec.library_patterns().collect();
    let wanted = Wanted { takes: &|_, name| any_matches(patterns.iter().copied(), name), major: &|_| major };
    let mut libraries = if include.is_empty() && !holds_library(context, site, spec) {
        Vec::new()
    } else {
        libraries::read(context, &site.lib, &wanted, &mut problems)
    };
    if include.is_empty() && libraries.is_empty() && problems.is_empty() {
        return None;
    }
    for library in &mut libraries {
        library.addon = Some(spec.name.clone());
    }
    let main = spec.libraries.first().map(|main| {
        let named = |name: &str| {
            libraries.iter().filter(|library| library.name == name).min_by_key(|library| library.is_static())
        };
        named(&main.name).or_else(|| libraries.iter().find(|library| library.name.ends_with("_static")))
    });
    let path = spec.header.as_ref().map(|header| find(&headers, header).or_else(|| headers.get(header).cloned()));
    let of_file = main.flatten().and_then(libraries::version);
    let title = &spec.title;
    let place = &site.source.path;
    let lacks = |what: &str| match problems.first() {
        Some(cause) => Problem { message: format!("{title} in {place} is unusable: {cause}"), ..cause.clone() },
        None => Problem::new(ProblemKind::IncompleteAddon, format!("{title} in {place} lacks {what}")),
    };
    let fault = match (&stated, &of_file) {
        (Err(problem), _) => Some(problem.clone()),
        _ if path == Some(None) => {
            Some(lacks(&format!("its headers ({})", spec.header.as_deref().unwrap_or_default())))
        }
        _ if matches!(main, Some(None)) => Some(lacks("its library")),
        (Ok(None), _) if spec.version.is_some() => Some(lacks("a header that states its version")),
        // cuSPARSELt's SONAME stays 0, and a TensorRT 8 archive has none, so only what both state is compared.
        (Ok(Some(header)), Some(library)) if !header.agrees_with(library) => {
            let (header_path, library_path) = (
                path.clone().flatten().unwrap_or_default(),
                main.flatten().map(|main| main.path.clone()).unwrap_or_default(),
            );
            let message =
                format!("{title}'s header is {header} ({header_path}), but its library is {library} ({library_path})");
            Some(Problem::new(ProblemKind::AddonMismatch, message))
        }
        _ => None,
    };
    let cuda_major =
        site.records.cuda_major(context, spec).or_else(|| built_for::cuda_major(addon, &libraries)).or(site.cuda_major);
    let component = Component {
        spec: spec.clone(),
        version: stated.ok().flatten().or_else(|| site.records.addon_version(context, spec)).or(of_file),
        source: site.source.clone(),
        path: path.flatten().or_else(|| Some(main??.path.clone())),
        complete: fault.is_none(),
        cuda_major,
        own_cmake_package: own_cmake_package(context, site, spec),
    };
    let plugins =
        entries(context, &site.lib, |_| addon.plugins.iter().map(String::as_str).collect(), |_| true, &mut problems);
    Some(Addon { component, headers, libraries, plugins, fault, problems })
}

fn holds_library(context: &Context, site: &Site, spec: &Spec) -> bool {
    let pattern = |name: &str| if context.platform.is_windows() { format!("{name}*") } else { format!("lib{name}.*") };
    let holds =
        |pattern: &str| site.lib.iter().any(|folder| !context.listings.of(&folder.path).matching(pattern).is_empty());
    spec.libraries.first().is_some_and(|main| holds(&pattern(&main.name)))
}

/// The config file of the CMake package that the add-on brings, in whichever case it is spelled.
fn own_cmake_package(context: &Context, site: &Site, spec: &Spec) -> Option<Utf8PathBuf> {
    let name = spec.name.to_lowercase();
    let parents = site.lib.iter().map(|folder| folder.path.join("cmake")).chain([site.source.path.join("share/cmake")]);
    let folders = parents.flat_map(|parent| context.listings.of(&parent).folders("*"));
    folders.filter(|folder| folder.file_name().is_some_and(|found| found.to_lowercase().starts_with(&name))).find_map(
        |folder| {
            let listing = context.listings.of(&folder);
            let is_config = |file: &&str| {
                [format!("{name}-config.cmake"), format!("{name}config.cmake")].contains(&file.to_lowercase())
            };
            let is_generated = |path: &Utf8PathBuf| {
                crate::format::text::read(path).is_ok_and(|text| text.starts_with(crate::GENERATED_MARK))
            };
            listing
                .matching("*.cmake")
                .into_iter()
                .filter(is_config)
                .map(|file| folder.join(file))
                .find(|path| !is_generated(path))
        },
    )
}
