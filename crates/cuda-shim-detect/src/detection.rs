//! The whole of one detection.

use camino::Utf8PathBuf;
use serde::Serialize;

use crate::context::DetectContext;
use crate::inspect::runtime;
use crate::locate::search::Search;
use crate::select::{ToolkitSelector, addons};
use crate::{Host, Prefix, Problem, Request, Source, Toolkit, Version};

/// What [`detect`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Detection {
    /// The chosen toolkit, or why there is none.
    pub toolkit: Result<Toolkit, Problem>,
    /// Every toolkit and add-on that was come upon, in the order of preference.
    pub candidates: Vec<Candidate>,
    /// What is wrong or missing without stopping the toolkit's use.
    pub problems: Vec<Problem>,
    /// The places that were tried, in words.
    pub searched: Vec<String>,
}

/// A toolkit or a copy of an add-on, chosen or not.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// `cuda`, or the add-on's name.
    pub name: String,
    /// Its version, if any file tells.
    pub version: Option<Version>,
    /// Where it is.
    #[serde(flatten)]
    pub source: Source,
    /// Whether it has a compiler.
    pub has_nvcc: bool,
    /// Why it was not chosen; `None` if it was.
    pub lost_because: Option<String>,
}

/// Finds every CUDA install, and chooses the one that `request` and `prefix` call for.
///
/// It starts no process, writes nothing, and reads only a few kilobytes of each library.
pub fn detect(host: &Host, prefix: Option<&Prefix>, request: &Request) -> Detection {
    detect_then(host, prefix, request, runtime::resolve)
}

/// As [`detect`], for a listing: what the loader will do with each library is not worked out.
#[doc(hidden)]
pub fn detect_for_listing(host: &Host, prefix: Option<&Prefix>, request: &Request) -> Detection {
    detect_then(host, prefix, request, |_, _, _| {})
}

fn detect_then(
    host: &Host,
    prefix: Option<&Prefix>,
    request: &Request,
    finish: fn(&DetectContext, &Search, &mut Toolkit),
) -> Detection {
    let context = DetectContext::new(host, prefix, request);
    let search = Search::new(&context);
    let (mut candidates, mut problems) = (Vec::new(), search.problems.clone());
    let toolkit =
        ToolkitSelector::new(&context, &search).decide(&mut candidates, &mut problems).and_then(|mut toolkit| {
            addons::add(&context, &search, &mut toolkit, &mut candidates, &mut problems)?;
            finish(&context, &search, &mut toolkit);
            let sources = toolkit.components.iter_mut().map(|component| &mut component.source);
            sources.chain([&mut toolkit.source]).for_each(|source| search.explain(source));
            crate::compat::fill_renamed_fields(&mut toolkit);
            Ok(toolkit)
        });
    candidates.iter_mut().for_each(|candidate| search.explain(&mut candidate.source));
    let mut distinct: Vec<Problem> = Vec::new();
    for problem in problems {
        if !distinct.contains(&problem) {
            distinct.push(problem);
        }
    }
    Detection { toolkit, candidates, problems: distinct, searched: search.places }
}

impl Toolkit {
    /// The installs outside `prefix` that the result depends on, for a later [`Request::remembered`].
    pub fn outside_installs(&self, prefix: Option<&camino::Utf8Path>) -> Vec<Utf8PathBuf> {
        let sources = self.components.iter().map(|component| component.source.path.as_path());
        let paths = std::iter::once(self.source.path.as_path())
            .chain(sources)
            .chain(self.foreign_nvcc.iter().map(|nvcc| nvcc.path.as_path()));
        crate::model::toolkit::distinct(paths.filter(|path| prefix.is_none_or(|prefix| !path.starts_with(prefix))))
    }
}
