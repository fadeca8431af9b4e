//! One detection, from the search to the finished toolkit.

use camino::{Utf8Path, Utf8PathBuf};

use crate::inspect::runtime;
use crate::locate::Context;
use crate::locate::search::Search;
use crate::machine::real_path;
use crate::model::toolkit::distinct;
use crate::packages::InstalledPackages;
use crate::select::{self, Criteria, ToolkitSelector, addons};
use crate::{Candidate, Choice, Host, Prefix, Problem, Request, Toolkit};

/// What [`detect`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Detection {
    /// The chosen toolkit, or why there is none.
    pub toolkit: Result<Toolkit, Problem>,
    /// Every toolkit and add-on that was found, in the order of preference.
    pub candidates: Vec<Candidate>,
    /// What is wrong or missing without stopping the toolkit's use.
    pub problems: Vec<Problem>,
    /// The places that were tried, in words.
    pub searched: Vec<String>,
}

/// How cuda-shim's commands vary a detection.
#[derive(Clone, Copy, Debug, Default)]
pub struct DetectOptions<'a> {
    /// What becomes of the installs that variables and `PATH` lead to.
    pub shell: ShellInstalls,
    /// Leaves out what the loader will do with each library, which a listing does not show.
    pub skips_runtime: bool,
    /// The components whose absence is a problem too. They have no say in which toolkit is chosen.
    pub aim: Option<&'a [&'a str]>,
    /// The prefix's packages, if the caller needs them too, so that they are read only once.
    pub packages: Option<&'a InstalledPackages>,
}

/// What becomes of the installs that variables and `PATH` lead to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShellInstalls {
    /// They can be chosen.
    #[default]
    Eligible,
    /// They are listed as rejected.
    Listed,
    /// They are not looked for.
    Ignored,
}

/// Finds every CUDA install, and chooses the one that `request` and `prefix` call for.
///
/// It starts no process, writes nothing, and reads only a few kilobytes of each library.
pub fn detect(host: &Host, prefix: Option<&Prefix>, request: &Request) -> Detection {
    detect_with(host, prefix, request, DetectOptions::default())
}

/// As [`detect`], with options.
pub fn detect_with(host: &Host, prefix: Option<&Prefix>, request: &Request, options: DetectOptions) -> Detection {
    let uses_shell = options.shell == ShellInstalls::Eligible;
    let without_shell = (!uses_shell).then(|| host.without_choices());

    let own_packages = InstalledPackages::of(prefix);
    let packages = options.packages.unwrap_or(&own_packages);
    let criteria = Criteria { packages, aim: options.aim, shell: host, repeats_install: !uses_shell };
    let pinned = if uses_shell { None } else { pinned(request, prefix) };
    let context = Context::new(without_shell.as_ref().unwrap_or(host), prefix, pinned.as_ref().unwrap_or(request));
    let search = Search::new(&context, uses_shell);

    let (mut candidates, mut problems) = (Vec::new(), search.problems.clone());
    let selected = ToolkitSelector::new(&context, &criteria, &search).select(&mut candidates, &mut problems);
    let toolkit = selected.and_then(|mut toolkit| {
        addons::add(&context, &criteria, &search, &mut toolkit, &mut candidates, &mut problems)?;
        if !options.skips_runtime {
            runtime::resolve(&context, &search, &mut toolkit);
        }

        Ok(toolkit)
    });
    let mut detection = Detection { toolkit, candidates, problems: Vec::new(), searched: search.places.clone() };
    if options.shell == ShellInstalls::Listed {
        let context = Context::new(host, prefix, request);
        let of_shell = Search::of_shell(&context);
        select::list_unrecorded(&context, &of_shell, &mut detection.candidates);
        detection.update_origins(&of_shell);
        problems.extend(of_shell.problems);
    }
    detection.update_origins(&search);
    for problem in problems {
        if !detection.problems.contains(&problem) {
            detection.problems.push(problem);
        }
    }
    for problem in detection.problems.iter_mut().chain(detection.toolkit.as_mut().err()) {
        if problem.fix.is_none() && !problem.shortfalls.is_empty() {
            problem.fix = fix_command(prefix, request);
        }
    }
    detection
}

/// The request with the remembered toolkit in place of a link that has led elsewhere since, as `/usr/local/cuda` does
/// from one machine to the next.
fn pinned(request: &Request, prefix: Option<&Prefix>) -> Option<Request> {
    let (Some(Choice::Path(named)), Some(remembered)) = (&request.cuda, request.remembered.first()) else {
        return None;
    };
    let real = real_path(named).ok()?;
    let is_remembered = request.remembered.iter().any(|path| path.starts_with(&real) || real.starts_with(path));
    if real == *named || is_remembered || prefix.is_some_and(|prefix| prefix.contains(&real)) {
        return None;
    }
    Some(Request { cuda: Some(Choice::Path(remembered.clone())), ..request.clone() })
}

fn fix_command(prefix: Option<&Prefix>, request: &Request) -> Option<String> {
    let flags = request.flags();
    let prefix = prefix.into_iter().flat_map(|prefix| ["--prefix", prefix.path.as_str()]);
    shlex::try_join(["cuda-shim", "fix"].into_iter().chain(prefix).chain(flags.iter().map(String::as_str))).ok()
}

impl Detection {
    fn update_origins(&mut self, search: &Search) {
        if let Ok(toolkit) = &mut self.toolkit {
            search.update_origin(&mut toolkit.source);
            toolkit.components.iter_mut().for_each(|component| search.update_origin(&mut component.source));
        }
        self.candidates.iter_mut().for_each(|candidate| search.update_origin(&mut candidate.source));
    }
}

impl Toolkit {
    /// The installs outside `prefix` that the result depends on, for a later [`Request::remembered`].
    pub fn outside_installs(&self, prefix: Option<&Utf8Path>) -> Vec<Utf8PathBuf> {
        let sources = std::iter::once(&self.source).chain(self.components.iter().map(|component| &component.source));
        let paths = sources.map(|source| source.path.as_path());
        distinct(paths.filter(|path| prefix.is_none_or(|prefix| !path.starts_with(prefix))))
    }
}
