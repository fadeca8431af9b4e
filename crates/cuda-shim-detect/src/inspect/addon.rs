//! Reads one add-on at an install.

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

use super::libraries::{self, LibraryFilter};
use super::{built_for, entries, header_version};
use crate::catalog::ComponentSpec;
use crate::formats::text;
use crate::locate::Context;
use crate::locate::{Folder, GENERATED_MARK, Located};
use crate::model::toolkit::{Component, Files, Library, find, find_library};
use crate::pattern::any_matches;
use crate::{Problem, ProblemKind, Version};

/// One copy of an add-on.
pub(crate) struct Addon {
    pub(crate) component: Component,
    /// Its package's version, which may have more numbers than its header states.
    pub(crate) recorded: Option<Version>,
    pub(crate) headers: Files,
    pub(crate) libraries: Vec<Library>,
    pub(crate) plugins: Files,
    /// Why it cannot be used with any toolkit.
    pub(crate) fault: Option<Problem>,
    pub(crate) problems: Vec<Problem>,
}

/// Reads an add-on, unless nothing of it is at the install.
pub(crate) fn inspect(context: &Context, install: &Located, spec: &Arc<ComponentSpec>) -> Option<Addon> {
    let addon = spec.addon.as_ref()?;
    let holds = |folder: &Folder, pattern: &str| !context.folders.list(&folder.path).matching(pattern).is_empty();
    let holds_header = |folder: &&Folder| spec.header_patterns().next().is_some_and(|name| holds(folder, name));
    let include: Vec<Folder> = install.include.iter().filter(holds_header).cloned().collect();
    let main_file = spec.libraries.first().map(|main| {
        if context.platform.is_windows() { format!("{}*", main.name) } else { format!("lib{}.*", main.name) }
    });
    if include.is_empty() && !main_file.is_some_and(|file| install.lib.iter().any(|folder| holds(folder, &file))) {
        return None;
    }

    let mut problems = Vec::new();
    let headers = headers(context, install, spec, &include, &mut problems);
    let stated = header_version(spec, &headers);
    let major = stated.as_ref().ok().and_then(|version| version.as_ref().map(Version::major));
    let patterns: Vec<&str> = spec.library_patterns().collect();
    let takes = |_: &Folder, name: &str| any_matches(patterns.iter().copied(), name);
    let filter = LibraryFilter { patterns: &patterns, takes: &takes, major: &|_| major };
    let mut libraries = libraries::read(context, &install.lib, &filter, &mut problems);
    if include.is_empty() && libraries.is_empty() && problems.is_empty() {
        return None;
    }
    for library in &mut libraries {
        library.addon = Some(spec.name.clone());
    }
    let plugins =
        entries(context, &install.lib, |_| addon.plugins.iter().map(String::as_str).collect(), |_| true, &mut problems);

    // A described library's first header may be a folder.
    let header = spec.header.as_ref().and_then(|name| find(&headers, name).or_else(|| headers.get(name).cloned()));
    let main = main_library(spec, &libraries);
    let recorded = install.records.addon_version(context, spec);
    let files = AddonFiles {
        recorded: recorded.as_ref(),
        spec,
        place: &install.path,
        headers: &headers,
        header: header.as_deref(),
        main,
    };
    let fault = match &stated {
        Ok(stated) => files.fault(stated.as_ref(), problems.first()),
        Err(problem) => Some(problem.clone()),
    };
    let cuda_major = install.records.cuda_major(context, spec).or_else(|| built_for::cuda_major(addon, &libraries));
    // RAPIDS brings a newer CCCL than the toolkit's.
    let mut rapids = include.iter().map(|folder| folder.path.join("rapids"));
    let component = Component {
        spec: spec.clone(),
        version: stated.ok().flatten().or(recorded.clone()).or_else(|| main.and_then(libraries::version)),
        source: install.source(),
        path: header.or_else(|| main.map(|main| main.path.clone())),
        complete: fault.is_none(),
        cuda_major: cuda_major.or(install.cuda_major),
        own_cmake_package: own_cmake_package(context, install, spec),
        own_cccl: rapids.find(|folder| addon.is_described && folder.join("thrust").is_dir()),
    };
    Some(Addon { component, recorded, headers, libraries, plugins, fault, problems })
}

fn headers(
    context: &Context,
    install: &Located,
    spec: &ComponentSpec,
    include: &[Folder],
    problems: &mut Vec<Problem>,
) -> Files {
    // A folder that is a built-in add-on's alone may hold headers newer than the catalog.
    let is_built_in = spec.addon.as_ref().is_some_and(|addon| !addon.is_described);
    let is_own = |folder: &Folder| {
        is_built_in
            && !folder.is_shared
            && !install.may_hold_toolkit
            && !context.folders.list(&folder.path).has("cuda.h")
    };
    let patterns = |folder: &Folder| if is_own(folder) { vec!["*"] } else { spec.header_patterns().collect() };
    let others = || context.catalog.addons().filter(|other| other.name != spec.name);
    let is_anothers = |name: &str| others().any(|other| any_matches(other.header_patterns(), name));
    let wanted = |name: &str| any_matches(spec.header_patterns(), name) || !is_anothers(name);
    entries(context, include, patterns, wanted, problems)
}

/// The shared library, or where there is none a static one.
fn main_library<'a>(spec: &ComponentSpec, libraries: &'a [Library]) -> Option<&'a Library> {
    let main = spec.libraries.first()?;
    let named = find_library(libraries, &main.name);
    named.or_else(|| libraries.iter().find(|library| library.name.ends_with("_static")))
}

/// The files that say whether a copy is whole.
struct AddonFiles<'a> {
    spec: &'a ComponentSpec,
    place: &'a Utf8Path,
    headers: &'a Files,
    header: Option<&'a Utf8Path>,
    main: Option<&'a Library>,
    /// Its package's version.
    recorded: Option<&'a Version>,
}

impl AddonFiles<'_> {
    /// `stated` is the header's version, and `damage` the first file that could not be read.
    fn fault(&self, stated: Option<&Version>, damage: Option<&Problem>) -> Option<Problem> {
        let (spec, title, place) = (self.spec, &self.spec.title, self.place);
        let mut version_headers = spec.version.iter().flat_map(|macros| &macros.headers);
        let lacking = match &spec.header {
            Some(name) if self.header.is_none() => format!("its headers ({name})"),
            _ if self.main.is_none() && !spec.libraries.is_empty() => "its library".into(),
            _ if stated.is_none() && version_headers.any(|name| find(self.headers, name).is_some()) => {
                "a header that states its version".into()
            }
            _ => return self.mismatch(stated?),
        };
        Some(match damage {
            Some(cause) => Problem { message: format!("{title} in {place} is unusable: {cause}"), ..cause.clone() },
            None => Problem::new(ProblemKind::IncompleteAddon, format!("{title} in {place} lacks {lacking}")),
        })
    }

    /// Compares the header's version with the library's, in the numbers that both have.
    fn mismatch(&self, stated: &Version) -> Option<Problem> {
        let (header, main) = self.header.zip(self.main)?;
        let named = libraries::version(main)?;
        // A wheel's library has only the major in its name, so its record tells the minor.
        let recorded =
            self.recorded.map(Version::release).filter(|recorded| *recorded > named && recorded.agrees_with(&named));
        let of_file = recorded.unwrap_or(named);
        if of_file.agrees_with(stated) {
            return None;
        }
        let title = &self.spec.title;
        let message = format!("{title}'s header is {stated} ({header}), but its library is {of_file} ({})", main.path);
        Some(Problem::new(ProblemKind::AddonMismatch, message))
    }
}

/// The config file of the CMake package that the add-on brings, in whichever case it is spelled.
fn own_cmake_package(context: &Context, install: &Located, spec: &ComponentSpec) -> Option<Utf8PathBuf> {
    let name = spec.name.to_lowercase();
    let spellings = [format!("{name}-config.cmake"), format!("{name}config.cmake")];
    let config_in = |folder: Utf8PathBuf| {
        let listing = context.folders.list(&folder);
        let files = listing.matching("*.cmake").into_iter().filter(|file| spellings.contains(&file.to_lowercase()));
        files
            .map(|file| folder.join(file))
            .find(|path| text::read(path).is_ok_and(|text| !text.starts_with(GENERATED_MARK)))
    };
    let parents = install.lib.iter().map(|folder| folder.path.join("cmake")).chain([install.path.join("share/cmake")]);
    let folders = parents.flat_map(|parent| context.folders.list(&parent).folders("*"));
    folders
        .filter(|folder| folder.file_name().is_some_and(|found| found.to_lowercase().starts_with(&name)))
        .find_map(config_in)
}
