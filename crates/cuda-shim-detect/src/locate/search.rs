//! Lists every place that may hold CUDA, in the order of preference.

use std::ops::Deref;

use camino::{Utf8Path, Utf8PathBuf};

use super::layouts::{conda_build, fetched};
use super::{Install, installs_at, installs_in, nvcc, usual_places};
use crate::locate::Context;
use crate::machine::{real_path, same_file};
use crate::own_folders::RELEASES_DIR;
use crate::{Choice, Origin, Problem, ProblemKind, Source};

/// The variables that name a toolkit or its compiler.
pub const TOOLKIT_VARIABLES: [&str; 12] = [
    "CUDA_HOME",
    "CUDA_PATH",
    "CUDAToolkit_ROOT",
    "CUDA_ROOT",
    "CUDAPATH",
    "CUDA_TOOLKIT_ROOT_DIR",
    "CUDACXX",
    "CUDA_DIR",
    "CUDATOOLKIT_HOME",
    "EBROOTCUDA",
    "NVHPC_CUDA_HOME",
    "NVHPC_ROOT",
];

/// An install, and what led to it.
#[derive(Clone, Debug)]
pub(crate) struct Located {
    pub(crate) install: Install,
    pub(crate) origin: Origin,
}

impl Located {
    pub(crate) fn source(&self) -> Source {
        Source { layout: self.layout, path: self.path.clone(), origin: self.origin.clone() }
    }
}

impl Deref for Located {
    type Target = Install;

    fn deref(&self) -> &Install {
        &self.install
    }
}

/// Every install that was found, each once.
#[derive(Default)]
pub(crate) struct Search {
    pub(crate) installs: Vec<Located>,
    /// The places tried, in words.
    pub(crate) places: Vec<String>,
    pub(crate) problems: Vec<Problem>,
    /// The toolkit that the system's administrator has made the default.
    pub(crate) system_default: Option<Utf8PathBuf>,
    /// The installs that a later place led to as well, and which place.
    found_again: Vec<(Utf8PathBuf, Origin)>,
}

impl Search {
    /// `uses_shell` is whether variables and `PATH` may lead to installs.
    pub(crate) fn new(context: &Context, uses_shell: bool) -> Self {
        let mut search = Self::default();
        if let Some(Choice::Path(path)) = &context.request.cuda {
            search.add(installs_at(context, path), &Origin::Choice);
        }
        search.add_prefix(context);
        if uses_shell {
            search.add_addon_variables(context);
        }
        search.add_remembered(context);
        if uses_shell {
            search.add_toolkit_variables_and_path(context);
            search.add_addons_on_search_paths(context);
        }
        search.add_system(context);
        search.add_data_folder(context);
        search
    }

    /// Only the installs that the shell's variables and `PATH` lead to.
    pub(crate) fn of_shell(context: &Context) -> Self {
        let mut search = Self::default();
        search.add_addon_variables(context);
        search.add_toolkit_variables_and_path(context);
        search.add_addons_on_search_paths(context);
        search
    }

    fn add_prefix(&mut self, context: &Context) {
        let Some(prefix) = context.prefix else { return };
        self.places.push(format!("the prefix {}", prefix.path));
        let of_conda_build = conda_build::installs(context, &prefix.path);
        self.add(of_conda_build.unwrap_or_else(|| installs_in(context, &prefix.path)), &Origin::Prefix);
    }

    fn add_data_folder(&mut self, context: &Context) {
        let Some(releases) = context.host.data_folder().and_then(|data| real_path(&data.join(RELEASES_DIR)).ok())
        else {
            return;
        };
        for prefix in context.folders.list(&releases).folders("*") {
            self.add(fetched::installs(context, &prefix), &Origin::Data);
        }
        self.places.push(releases.into_string());
    }

    fn add_addon_variables(&mut self, context: &Context) {
        for spec in context.catalog.addons() {
            let listed = spec.addon.iter().flat_map(|addon| addon.variables.iter().cloned());
            // EasyBuild's modules name each library's root after the library.
            for name in listed.chain([format!("EBROOT{}", spec.name.to_uppercase())]) {
                let installs = self.named_by(context, &name).into_iter();
                let installs = installs.map(|install| Install { may_hold_toolkit: false, ..install });
                self.add(installs.collect(), &Origin::Variable(name));
            }
            let name = spec.name.to_uppercase();
            let (include, library) = (format!("{name}_INCLUDE_DIR"), format!("{name}_LIBRARY"));
            let installs = named_apart(context, &include, &library).unwrap_or_default().into_iter();
            let installs = installs.map(|install| Install { may_hold_toolkit: false, ..install });
            self.add(installs.collect(), &Origin::Variable(include));
        }
    }

    /// A module may offer an add-on through these lists alone. They also name other software, and the system's folders.
    fn add_addons_on_search_paths(&mut self, context: &Context) {
        let usr = context.host.system_path("/usr");
        for name in ["CMAKE_PREFIX_PATH", "LD_LIBRARY_PATH"] {
            for folder in context.host.folders(name).iter().filter(|folder| has_addon_library(context, folder)) {
                let mut installs = installs_at(context, folder);
                installs.retain(|it| it.path != usr && !it.has_toolkit_folder());
                installs.retain(|it| {
                    self.installs.iter().all(|known| known.origin != Origin::Prefix || known.path != it.path)
                });
                let installs = installs.into_iter().map(|install| Install { may_hold_toolkit: false, ..install });
                self.add(installs.collect(), &Origin::Variable(name.into()));
            }
        }
    }

    fn add_remembered(&mut self, context: &Context) {
        for path in &context.request.remembered {
            let mut installs = installs_at(context, path);
            installs.retain(|install| install.path == *path || path.is_file());
            self.add(installs, &Origin::Remembered);
            self.places.push(format!("{path}, which the last install used"));
        }
    }

    fn add_toolkit_variables_and_path(&mut self, context: &Context) {
        self.places.push(format!("the variables {}", TOOLKIT_VARIABLES.join(", ")));
        for name in TOOLKIT_VARIABLES {
            let installs = self.named_by(context, name);
            self.add(installs, &Origin::Variable(name.into()));
        }
        self.places.push("nvcc on PATH".into());
        for program in context.host.programs("nvcc") {
            self.add(installs_at(context, &program), &Origin::Path);
        }
    }

    /// The installs that a variable names. One that names none is a problem.
    fn named_by(&mut self, context: &Context, name: &str) -> Vec<Install> {
        let path = context.host.variable(name).map(|value| context.host.absolute(value));
        let Some(path) = path.filter(|path| !nvcc::is_generated(path)) else { return Vec::new() };
        let installs = installs_at(context, &path);
        // `CUDACXX` may be a bare name, or clang.
        if installs.is_empty() && name != "CUDACXX" {
            let message = format!("{name} is {path}, which does not contain a CUDA install");
            let problem = Problem::new(ProblemKind::StrayVariable, message).with_advice(format!("unset {name}"));
            self.problems.push(Problem { variable: Some(name.to_owned()), ..problem });
        }
        installs
    }

    fn add_system(&mut self, context: &Context) {
        if context.platform.is_windows() {
            self.places.extend(["Program Files", "CUDA_PATH_V*"].map(String::from));
        } else {
            let folders = ["/usr/local/cuda*", "/opt/cuda*", "/usr"];
            self.places.extend(folders.map(|folder| context.host.system_path(folder).into_string()));
            self.places.push("the loader's cache".into());
        }
        self.system_default = real_path(&context.host.system_path("/usr/local/cuda")).ok();

        let mains = context.catalog.addons().filter_map(|spec| Some(spec.libraries.first()?.name.as_str()));
        let cached = mains.chain(["cudart"]).flat_map(|name| context.loader.cached(&format!("lib{name}.so")));
        let mut cached: Vec<Utf8PathBuf> = cached.filter_map(|path| path.parent().map(Utf8Path::to_owned)).collect();
        cached.sort();
        cached.dedup();
        for place in usual_places(context).iter().chain(&cached) {
            let mut installs = installs_at(context, place);
            // Listing all of /usr takes longer than the rest of detection, and most systems have no CUDA there.
            installs.retain(|install| {
                install.include.iter().chain(&install.lib).any(|folder| !folder.is_shared)
                    || may_have_cuda(context, install, &cached)
            });
            self.add(installs, &Origin::System);
        }
    }

    fn add(&mut self, installs: Vec<Install>, origin: &Origin) {
        let known = self.installs.len();
        for install in installs {
            let is_listed = self.installs[..known].iter().any(|other| {
                // What is both chosen and the prefix's own is listed as both, since add-ons come from the prefix first.
                let is_chosen_prefix = other.origin == Origin::Choice && *origin == Origin::Prefix;
                !is_chosen_prefix
                    && other.path == install.path
                    && other.may_hold_toolkit == install.may_hold_toolkit
                    && other.cuda_major == install.cuda_major
            });
            if is_listed {
                self.found_again.push((install.path, origin.clone()));
            } else {
                self.installs.push(Located { install, origin: origin.clone() });
            }
        }
    }

    /// Replaces the origin `Remembered`, which only serves the ranking, with the place that leads to the install now.
    pub(crate) fn update_origin(&self, source: &mut Source) {
        if source.origin != Origin::Remembered {
            return;
        }
        let first = self.installs.iter().map(|install| (&install.path, &install.origin));
        let mut finds = first.chain(self.found_again.iter().map(|(path, origin)| (path, origin)));
        if let Some((_, origin)) = finds.find(|(path, origin)| **path == source.path && **origin != Origin::Remembered)
        {
            source.origin = origin.clone();
        }
    }
}

/// The add-on whose headers and library two variables name. The second may be a file or a folder.
fn named_apart(context: &Context, include: &str, library: &str) -> Option<Vec<Install>> {
    let path = |name| {
        let path = context.host.absolute(context.host.variable(name)?);
        let folder = if path.is_file() { path.parent()? } else { &path };
        real_path(folder).ok().filter(|folder| !nvcc::is_generated(folder))
    };
    let (include, library) = (path(include)?, path(library)?);
    let mut installs = installs_at(context, &include);
    installs.retain(|install| install.lib.iter().any(|folder| folder.path == library));
    if installs.is_empty() {
        installs = installs_at(context, format!("{include};{library}").as_str().into());
    }
    Some(installs)
}

/// Whether `folder` or its library folder has the name that a build links an add-on by. A wheel's has not.
fn has_addon_library(context: &Context, folder: &Utf8Path) -> bool {
    // `run` puts the active root's add-ons on the loader's path. They were chosen for that toolkit alone.
    let root = context.host.variable("CUDA_HOME").map(Utf8Path::new).filter(|root| nvcc::is_generated(root));
    let mut mains = context.catalog.addons().filter_map(|spec| spec.libraries.first());
    mains.any(|main| {
        let name = format!("lib{}.so", main.name);
        let mut files = ["", "lib", "lib64"].into_iter().map(|lib| folder.join(lib).join(&name));
        files.any(|file| file.exists() && !root.is_some_and(|root| same_file(&root.join("lib64").join(&name), &file)))
    })
}

/// A quick test that lists no folder. `cached` are the folders where the loader's cache has a CUDA library.
fn may_have_cuda(context: &Context, install: &Install, cached: &[Utf8PathBuf]) -> bool {
    let headers = || context.catalog.addons().filter_map(|spec| spec.header.as_deref()).chain(["cuda.h"]);
    install.include.iter().any(|folder| headers().any(|header| folder.path.join(header).symlink_metadata().is_ok()))
        || install.lib.iter().any(|folder| cached.iter().any(|cached| same_file(cached, &folder.path)))
        || install.nvcc(context).is_some()
        || !context.request.libraries.is_empty()
}
