//! Adds to a toolkit the first copy of each add-on that fits it.

use std::sync::Arc;

use itertools::Itertools;

use super::Criteria;
use crate::catalog::ComponentSpec;
use crate::inspect::addon::{Addon, inspect};
use crate::inspect::completeness::{is_present, required};
use crate::locate::Context;
use crate::locate::search::Search;
use crate::locate::{self, Located};
use crate::model::toolkit::distinct;
use crate::{Candidate, Choice, Defect, Need, Origin, Problem, ProblemKind, Shortfall, Source, Toolkit};

/// Fails if a chosen or required add-on cannot be had.
pub(crate) fn add(
    context: &Context,
    criteria: &Criteria,
    search: &Search,
    toolkit: &mut Toolkit,
    candidates: &mut Vec<Candidate>,
    problems: &mut Vec<Problem>,
) -> Result<(), Problem> {
    let installs = search_order(context, criteria, search, &toolkit.source);
    let mut failures = Vec::new();
    for spec in context.catalog.addons() {
        let contest = Contest::new(context, &installs, spec, toolkit);
        candidates.extend(contest.candidates());
        let passed_over = contest.reported_objections(criteria, toolkit);
        let (objections, winner) = contest.into_outcome();
        if let Some(winner) = winner {
            adopt(winner, toolkit, problems);
        }
        match unmet_need(context, spec, toolkit) {
            Some(need) => failures.push(failure(context, spec, &installs, objections, shortfall(need, toolkit))),
            None => problems.extend(passed_over),
        }
    }
    let Some(first) = failures.first() else { return Ok(()) };
    let message = failures.iter().map(|problem| &problem.message).join("; ");
    let shortfalls = failures.iter().flat_map(|problem| problem.shortfalls.clone());
    let fix = failures.iter().find_map(|problem| problem.fix.clone());
    Err(Problem { fix, ..Problem::new(first.kind, message).with_shortfall(shortfalls) })
}

/// The add-ons of which the request names a version.
pub(super) fn chosen_by_version(context: &Context) -> impl Iterator<Item = Need> {
    let needs = context.request.addons.keys().map(|name| versioned(context, Need::new(name, Defect::Missing)));
    needs.filter(|need| need.version.is_some())
}

/// Whether there is no copy at all of an add-on that is to be searched for.
pub(super) fn is_absent(
    context: &Context,
    criteria: &Criteria,
    search: &Search,
    spec: &Arc<ComponentSpec>,
    toolkit: &Source,
) -> bool {
    context.request.addon(&spec.name).is_none()
        && copies(context, &search_order(context, criteria, search, toolkit), spec, None).is_empty()
}

/// The prefix first, then what variables name, then the toolkit's own folder, then the system's shared folders.
fn search_order<'s>(context: &Context, criteria: &Criteria, search: &'s Search, toolkit: &Source) -> Vec<&'s Located> {
    let is_toolkits = |install: &Located| install.path == toolkit.path;
    // What was copied into another toolkit's folder belongs with that toolkit.
    let is_searched =
        |install: &&Located| install.may_hold_addons && (is_toolkits(install) || !install.has_toolkit_folder());
    let mut installs: Vec<&Located> = search.installs.iter().filter(is_searched).collect();
    // A toolkit of the prefix's own must not come to depend on the home folder.
    installs.retain(|it| {
        it.origin != Origin::Data || (criteria.admits(context, &it.origin) && toolkit.origin != Origin::Prefix)
    });
    installs.sort_by_key(|install| match &install.origin {
        Origin::Prefix => 0,
        Origin::Variable(_) | Origin::Remembered if !install.may_hold_toolkit => 1,
        Origin::Choice => 2,
        _ if is_toolkits(install) => 2,
        _ => 3,
    });
    installs
}

/// Every copy of one add-on, in the order of preference, each with what speaks against it.
struct Contest<'a> {
    context: &'a Context<'a>,
    spec: &'a ComponentSpec,
    copies: Vec<(Addon, Option<Problem>)>,
    winner: Option<usize>,
}

impl<'a> Contest<'a> {
    fn new(context: &'a Context, installs: &[&Located], spec: &'a Arc<ComponentSpec>, toolkit: &Toolkit) -> Self {
        let choice = context.request.addon(&spec.name);
        let mut judged = Vec::new();
        for copy in copies(context, installs, spec, choice.as_ref()) {
            let objection = objection(&copy, choice.as_ref(), toolkit);
            judged.push((copy, objection));
        }
        Self { context, spec, winner: judged.iter().position(|(_, objection)| objection.is_none()), copies: judged }
    }

    fn candidates(&self) -> impl Iterator<Item = Candidate> {
        self.copies.iter().enumerate().map(|(index, (copy, objection))| {
            let reason = objection.as_ref().map_or("another copy comes first", |problem| &problem.message);
            Candidate {
                name: self.spec.name.clone(),
                version: copy.component.version.clone(),
                source: copy.component.source.clone(),
                has_nvcc: false,
                lost_because: (Some(index) != self.winner).then(|| reason.to_owned()),
                joined: false,
            }
        })
    }

    /// The objections to the copies before the winner that are worth a warning.
    fn reported_objections(&self, criteria: &Criteria, toolkit: &Toolkit) -> Vec<Problem> {
        // A copy that was named or fetched is there to take the others' place.
        let is_replaced = self.winner.is_some_and(|index| self.copies[index].0.component.source.is_fetched());
        if is_replaced || self.context.request.addon(&self.spec.name).is_some() {
            return Vec::new();
        }
        let mut problems = Vec::new();
        for (copy, objection) in &self.copies {
            let Some(problem) = objection else { break };
            let source = &copy.component.source;
            let is_other_major = problem.kind == ProblemKind::WrongMajor;
            let is_systems = source.origin == Origin::System;
            // What the system holds for another major is no fault of this environment.
            let is_for_others = source.is_fetched()
                || serves_package(criteria, copy)
                || (is_systems && toolkit.source.origin == Origin::Prefix);
            if (is_other_major && is_for_others) || (is_systems && self.winner.is_some()) {
                continue;
            }
            let need = Need::new(&self.spec.name, if is_other_major { Defect::WrongVersion } else { Defect::Damaged });
            let mut shortfall = shortfall(need, toolkit);
            // Another install's copy may be right for that install, so the toolkit gets one of its own.
            if !is_other_major {
                shortfall.source = Some(source.clone());
            }
            problems.push(problem.clone().with_shortfall([shortfall]));
        }
        problems
    }

    /// The objections to the copies before the winner, and the winner.
    fn into_outcome(self) -> (Vec<Problem>, Option<Addon>) {
        let mut objections = Vec::new();
        for (copy, objection) in self.copies {
            match objection {
                Some(problem) => objections.push(problem),
                None => return (objections, Some(copy)),
            }
        }
        (objections, None)
    }
}

/// What the request asks of an add-on, if the toolkit does not have that.
fn unmet_need(context: &Context, spec: &ComponentSpec, toolkit: &Toolkit) -> Option<Need> {
    let required = required(context).filter(|(_, wanted)| wanted.name == spec.name).map(|(asked, _)| asked);
    let mut asked = required.chain(context.request.addon(&spec.name).and(Some(spec.name.as_str())));
    let unmet = asked.find(|name| !is_present(spec, name, &toolkit.components, &toolkit.libraries))?;
    Some(versioned(context, Need::named(spec, unmet)))
}

fn versioned(context: &Context, need: Need) -> Need {
    match context.request.addon(&need.component) {
        Some(Choice::Version(wanted)) => Need { version: Some(wanted), ..need },
        _ => need,
    }
}

fn shortfall(need: Need, toolkit: &Toolkit) -> Shortfall {
    Shortfall::new(vec![need], &toolkit.version, &toolkit.source, &toolkit.components)
}

/// Whether a copy is in the prefix for the sake of packages of its major, and no other package uses the add-on.
fn serves_package(criteria: &Criteria, copy: &Addon) -> bool {
    let component = &copy.component;
    if component.source.origin != Origin::Prefix {
        return false;
    }
    let mut users = criteria.packages.majors().filter(|(package, _)| package.uses(component.name())).peekable();
    users.peek().is_some() && users.all(|(_, major)| Some(major) == component.cuda_major)
}

/// Each distinct copy at the chosen path or, without one, at `installs`.
fn copies(context: &Context, installs: &[&Located], spec: &Arc<ComponentSpec>, choice: Option<&Choice>) -> Vec<Addon> {
    let mut copies = Vec::new();
    if let Some(Choice::Path(path)) = choice {
        for install in locate::installs_at(context, path) {
            copies.extend(inspect(context, &Located { install, origin: Origin::Choice }, spec));
        }
    } else {
        copies.extend(installs.iter().filter_map(|install| inspect(context, install, spec)));
    }
    let files = |copy: &Addon| (copy.component.path.clone(), copy.libraries.first().map(|it| it.path.clone()));
    copies.into_iter().unique_by(files).collect()
}

/// Why a chosen or required add-on cannot be had. `objections` are to the copies that were found.
fn failure(
    context: &Context,
    spec: &ComponentSpec,
    installs: &[&Located],
    mut objections: Vec<Problem>,
    shortfall: Shortfall,
) -> Problem {
    let title = &spec.title;
    match context.request.addon(&spec.name) {
        Some(Choice::Version(wanted)) => {
            let reasons: String = objections.iter().map(|problem| format!("; {problem}")).collect();
            let message = format!("found no usable {title} of version {wanted}{reasons}");
            Problem::new(ProblemKind::UnmetChoice, message).with_shortfall([shortfall])
        }
        Some(Choice::Path(_)) if !objections.is_empty() => objections
            .swap_remove(0)
            .with_advice(format!("name a whole {title} that is built for the toolkit's major, or none")),
        _ if !objections.is_empty() => objections.swap_remove(0).with_shortfall([shortfall]),
        Some(path) => {
            let message = format!("the chosen {title}, {path}, does not exist or does not contain {title}");
            let advice = format!("name the folder that has {title}'s `include` and `lib`");
            Problem::new(ProblemKind::UnmetChoice, message).with_advice(advice)
        }
        None => {
            let places = distinct(installs.iter().map(|install| install.path.as_path()));
            let places = places.iter().map(|place| place.as_str()).collect::<Vec<_>>().join(", ");
            let message = format!("{title} is required and was not found; looked in {places} and the system");
            Problem::new(ProblemKind::MissingPart, message).with_shortfall([shortfall])
        }
    }
}

/// Why a copy cannot be used with this toolkit and request.
fn objection(copy: &Addon, choice: Option<&Choice>, toolkit: &Toolkit) -> Option<Problem> {
    let component = &copy.component;
    let version = component.version.as_ref();
    let name = format!(
        "{}{} in {}",
        component.title(),
        version.map(|version| format!(" {version}")).unwrap_or_default(),
        component.source.path
    );
    // pip and conda show a fourth number, which no header states.
    let recorded =
        copy.recorded.as_ref().filter(|recorded| version.is_some_and(|it| recorded.compare_to_bound(it).is_eq()));
    let exact_version = recorded.or(version);
    let major = toolkit.version.major();
    match (choice, component.cuda_major) {
        (_, Some(built_for)) if built_for != major => Some(Problem::new(
            ProblemKind::WrongMajor,
            format!("{name} is built for CUDA {built_for}, but the toolkit is CUDA {major}"),
        )),
        _ if copy.fault.is_some() => copy.fault.clone(),
        (Some(Choice::Version(wanted)), _) if !exact_version.is_some_and(|version| wanted.accepts(version)) => {
            Some(Problem::new(ProblemKind::UnmetChoice, format!("{name} is not {wanted}")))
        }
        _ => None,
    }
}

fn adopt(addon: Addon, toolkit: &mut Toolkit, problems: &mut Vec<Problem>) {
    let component = addon.component;
    if component.cuda_major.is_none() && !addon.libraries.is_empty() {
        let message = format!(
            "nothing says which CUDA {} in {} is built for; it is taken to fit CUDA {}",
            component.title(),
            component.source.path,
            toolkit.version.major()
        );
        problems.push(Problem::new(ProblemKind::UnknownMajor, message));
    }
    problems.extend(addon.problems);
    for (name, path) in addon.headers {
        toolkit.headers.entry(name).or_insert(path);
    }
    toolkit.libraries.extend(addon.libraries);
    toolkit.bundled_deps.extend(addon.plugins);
    toolkit.components.push(component);
}
