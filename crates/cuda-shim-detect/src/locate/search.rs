//! Lists every place that may hold CUDA, in the order of preference.

use camino::{Utf8Path, Utf8PathBuf};

use crate::context::DetectContext;
use crate::locate::layouts::conda_build;
use crate::locate::nvcc;
use crate::locate::{self, Install};
use crate::{Choice, Origin, Problem, ProblemKind, Source};

/// The variables that name a toolkit or its compiler.
pub(super) const TOOLKIT_VARIABLES: [&str; 12] = [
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

/// Every install that was come upon, each once.
#[derive(Default)]
pub(crate) struct Search {
    pub(crate) installs: Vec<Install>,
    /// The places tried, in words.
    pub(crate) places: Vec<String>,
    pub(crate) problems: Vec<Problem>,
    /// The remembered installs that were also come upon in another way, and how.
    found_again: Vec<(Utf8PathBuf, Origin)>,
}

impl Search {
    pub(crate) fn new(context: &DetectContext) -> Self {
        let mut search = Self::default();
        if let Some(Choice::Path(path)) = &context.request.cuda {
            search.add(locate::installs_at(context, path), &Origin::Choice);
        }
        if let Some(prefix) = context.prefix {
            search.places.push(format!("the prefix {}", prefix.path));
            let installs = conda_build::installs(context, &prefix.path);
            search.add(installs.unwrap_or_else(|| locate::installs_in(context, &prefix.path)), &Origin::Prefix);
        }
        // EasyBuild's modules name each library's root after the library.
        for spec in context.catalog.addons() {
            let listed = spec.addon.iter().flat_map(|addon| addon.variables.iter().cloned());
            for name in listed.chain([format!("EBROOT{}", spec.name.to_uppercase())]) {
                let installs = search
                    .named_by(context, &name)
                    .into_iter()
                    .map(|install| Install { may_hold_toolkit: false, ..install });
                search.add(installs.collect(), &Origin::Variable(name));
            }
        }
        for path in &context.request.remembered {
            let installs = locate::installs_at(context, path)
                .into_iter()
                .filter(|install| install.source.path == *path || path.is_file());
            search.add(installs.collect(), &Origin::Remembered);
        }
        search.places.push(format!("{} and their kin", TOOLKIT_VARIABLES[..3].join(", ")));
        for name in TOOLKIT_VARIABLES {
            let installs = search.named_by(context, name);
            search.add(installs, &Origin::Variable(name.into()));
        }
        search.places.push("nvcc on PATH".into());
        for program in context.host.programs("nvcc") {
            search.add(locate::installs_at(context, &program), &Origin::Path);
        }
        search.add_system(context);
        search
    }

    /// The installs that a variable names. One that names none is a problem.
    fn named_by(&mut self, context: &DetectContext, name: &str) -> Vec<Install> {
        let path = context.host.variable(name).map(|value| context.host.absolute(value));
        let Some(path) = path.filter(|path| !nvcc::is_generated(path)) else { return Vec::new() };
        let installs = locate::installs_at(context, &path);
        // `CUDACXX` may be a bare name, or clang.
        if installs.is_empty() && name != "CUDACXX" {
            let problem =
                Problem::new(ProblemKind::StrayVariable, format!("{name} is {path}, which holds no CUDA install"));
            self.problems.push(problem.with_fix(context.advisor.unset(&[name])));
        }
        installs
    }

    fn add_system(&mut self, context: &DetectContext) {
        let places: &[&str] = if context.platform.is_windows() {
            &["Program Files", "CUDA_PATH_V*"]
        } else {
            &["/usr/local/cuda*", "/opt/cuda*", "/usr", "the loader's cache"]
        };
        let shown = |place: &str| {
            if place.starts_with('/') { context.host.system_path(place).into() } else { place.to_owned() }
        };
        self.places.extend(places.iter().copied().map(shown));
        let mains = context.catalog.addons().filter_map(|spec| Some(spec.libraries.first()?.name.as_str()));
        let cached = mains.chain(["cudart"]).flat_map(|name| context.loader.cached(&format!("lib{name}.so")));
        let mut cached: Vec<Utf8PathBuf> = cached.filter_map(|path| path.parent().map(Utf8Path::to_owned)).collect();
        cached.sort();
        cached.dedup();
        for place in locate::usual_places(context).iter().chain(&cached) {
            let mut installs = locate::installs_at(context, place);
            // Listing all of /usr takes longer than the rest of detection, and most systems have no CUDA there.
            installs.retain(|install| {
                install.include.iter().any(|folder| !folder.is_shared) || shows_cuda(context, install, &cached)
            });
            self.add(installs, &Origin::System);
        }
    }

    fn add(&mut self, installs: Vec<Install>, origin: &Origin) {
        let known = self.installs.len();
        for mut install in installs {
            let is_same = |other: &Install| {
                other.source.path == install.source.path
                    && other.may_hold_toolkit == install.may_hold_toolkit
                    && other.cuda_major == install.cuda_major
            };
            // What is both chosen and the prefix's own is listed as both, since add-ons come from the prefix first.
            let counts = |other: &&Install| other.source.origin != Origin::Choice || *origin != Origin::Prefix;
            if !self.installs[..known].iter().filter(counts).any(is_same) {
                install.source.origin = origin.clone();
                self.installs.push(install);
            } else {
                self.found_again.push((install.source.path, origin.clone()));
            }
        }
    }

    /// Being remembered decides an install's rank, but says less to a user than where it is found today.
    pub(crate) fn explain(&self, source: &mut Source) {
        let again =
            self.found_again.iter().find(|(path, origin)| *path == source.path && *origin != Origin::Remembered);
        if let Some((_, origin)) = again.filter(|_| source.origin == Origin::Remembered) {
            source.origin = origin.clone();
        }
    }
}

fn shows_cuda(context: &DetectContext, install: &Install, cached: &[Utf8PathBuf]) -> bool {
    let headers = || context.catalog.addons().filter_map(|spec| spec.header.as_deref()).chain(["cuda.h"]);
    install.include.iter().any(|folder| headers().any(|header| folder.path.join(header).symlink_metadata().is_ok()))
        || install.lib.iter().any(|folder| cached.iter().any(|cached| crate::machine::same_file(cached, &folder.path)))
        || install.nvcc(context).is_some()
        || !context.request.libraries.is_empty()
}
