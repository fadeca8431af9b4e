//! Lists every place that may hold CUDA, in the order of preference.

use camino::{Utf8Path, Utf8PathBuf};

use crate::context::Context;
use crate::locate::{self, Site, conda_build};
use crate::{Choice, Origin, Problem, ProblemKind, Source, nvcc};

/// The variables that name a toolkit or its compiler.
const TOOLKIT_VARIABLES: [&str; 12] = [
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

/// Every site that was come upon, each once.
#[derive(Default)]
pub(crate) struct Search {
    pub(crate) sites: Vec<Site>,
    /// The places tried, in words.
    pub(crate) places: Vec<String>,
    pub(crate) problems: Vec<Problem>,
    /// The remembered installs that were also come upon in another way, and how.
    found_again: Vec<(Utf8PathBuf, Origin)>,
}

impl Search {
    pub(crate) fn new(context: &Context) -> Self {
        let mut search = Self::default();
        if let Some(Choice::Path(path)) = &context.request.cuda {
            search.add(locate::sites_at(context, path), &Origin::Choice);
        }
        if let Some(prefix) = context.prefix {
            search.places.push(format!("the prefix {}", prefix.path));
            let sites = conda_build::sites(context, &prefix.path);
            search.add(sites.unwrap_or_else(|| locate::sites_in(context, &prefix.path)), &Origin::Prefix);
        }
        // EasyBuild's modules name each library's root after the library.
        for spec in context.catalog.addons() {
            let listed = spec.addon.iter().flat_map(|addon| addon.variables.iter().cloned());
            for name in listed.chain([format!("EBROOT{}", spec.name.to_uppercase())]) {
                let sites =
                    search.named_by(context, &name).into_iter().map(|site| Site { may_hold_toolkit: false, ..site });
                search.add(sites.collect(), &Origin::Variable(name));
            }
        }
        for path in &context.request.remembered {
            let sites =
                locate::sites_at(context, path).into_iter().filter(|site| site.source.path == *path || path.is_file());
            search.add(sites.collect(), &Origin::Remembered);
        }
        search.places.push(format!("{} and their kin", TOOLKIT_VARIABLES[..3].join(", ")));
        for name in TOOLKIT_VARIABLES {
            let sites = search.named_by(context, name);
            search.add(sites, &Origin::Variable(name.into()));
        }
        search.places.push("nvcc on PATH".into());
        for program in context.host.programs("nvcc") {
            search.add(locate::sites_at(context, &program), &Origin::Path);
        }
        search.add_system(context);
        search
    }

    /// The installs that a variable names. One that names none is a problem.
    fn named_by(&mut self, context: &Context, name: &str) -> Vec<Site> {
        let path = context.host.variable(name).map(|value| context.host.absolute(value));
        let Some(path) = path.filter(|path| !nvcc::is_generated(path)) else { return Vec::new() };
        let sites = locate::sites_at(context, &path);
        // `CUDACXX` may be a bare name, or clang.
        if sites.is_empty() && name != "CUDACXX" {
            let problem =
                Problem::new(ProblemKind::StrayVariable, format!("{name} is {path}, which holds no CUDA install"));
            self.problems.push(problem.with_fix(context.advisor.unset(&[name])));
        }
        sites
    }

    fn add_system(&mut self, context: &Context) {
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
            let mut sites = locate::sites_at(context, place);
            // Listing all of /usr takes longer than the rest of detection, and most systems have no CUDA there.
            sites.retain(|site| {
                site.include.iter().any(|folder| !folder.is_shared) || shows_cuda(context, site, &cached)
            });
            self.add(sites, &Origin::System);
        }
    }

    fn add(&mut self, sites: Vec<Site>, origin: &Origin) {
        let known = self.sites.len();
        for mut site in sites {
            let is_same = |other: &Site| {
                other.source.path == site.source.path
                    && other.may_hold_toolkit == site.may_hold_toolkit
                    && other.cuda_major == site.cuda_major
            };
            // What is both chosen and the prefix's own is listed as both, since add-ons come from the prefix first.
            let counts = |other: &&Site| other.source.origin != Origin::Choice || *origin != Origin::Prefix;
            if !self.sites[..known].iter().filter(counts).any(is_same) {
                site.source.origin = origin.clone();
                self.sites.push(site);
            } else {
                self.found_again.push((site.source.path, origin.clone()));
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

fn shows_cuda(context: &Context, site: &Site, cached: &[Utf8PathBuf]) -> bool {
    let headers = || context.catalog.addons().filter_map(|spec| spec.header.as_deref()).chain(["cuda.h"]);
    site.include.iter().any(|folder| headers().any(|header| folder.path.join(header).symlink_metadata().is_ok()))
        || site.lib.iter().any(|folder| cached.iter().any(|cached| crate::same_file(cached, &folder.path)))
        || site.nvcc(context).is_some()
        || !context.request.libraries.is_empty()
}
