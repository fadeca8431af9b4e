//! Adds to a toolkit the first copy of each add-on that fits it.

use std::sync::Arc;

use super::failures::missing_requirements;
use crate::catalog::Spec;
use crate::context::Context;
use crate::inspect::addon::{Addon, inspect};
use crate::locate::{self, Site};
use crate::search::Search;
use crate::{Candidate, Choice, Origin, Problem, ProblemKind, Toolkit};

/// Fails if a chosen or required add-on cannot be had.
pub(crate) fn add(
    context: &Context,
    search: &Search,
    toolkit: &mut Toolkit,
    candidates: &mut Vec<Candidate>,
    problems: &mut Vec<Problem>,
) -> Result<(), Problem> {
    let sites = sites(search, toolkit);
    let mut failure = None;
    for spec in context.catalog.addons() {
        if let Err(problem) = add_one(context, &sites, spec, toolkit, candidates, problems) {
            failure.get_or_insert(problem);
        }
    }
    failure.map_or(Ok(()), Err)
}

/// The prefix first, then what variables name, then the toolkit's own folder, then the system's shared folders.
fn sites<'s>(search: &'s Search, toolkit: &Toolkit) -> Vec<&'s Site> {
    let is_toolkits = |site: &Site| site.source.path == toolkit.source.path;
    // What was copied into another toolkit's folder belongs with that toolkit.
    let is_another_toolkit = |site: &Site| {
        site.may_hold_toolkit
            && site.include.iter().any(|folder| !folder.is_shared && folder.path.join("cuda.h").exists())
    };
    let has_own_site = |site: &Site| {
        site.may_hold_toolkit
            && search
                .sites
                .iter()
                .any(|other| !other.may_hold_toolkit && other.cuda_major.is_none() && other.source == site.source)
    };
    let mut sites: Vec<&Site> = search
        .sites
        .iter()
        .filter(|site| !has_own_site(site) && (is_toolkits(site) || !is_another_toolkit(site)))
        .collect();
    sites.sort_by_key(|site| match &site.source.origin {
        Origin::Prefix => 0,
        Origin::Variable(_) | Origin::Remembered if !site.may_hold_toolkit => 1,
        Origin::Choice => 2,
        _ if is_toolkits(site) => 2,
        _ => 3,
    });
    sites
}

fn add_one(
    context: &Context,
    sites: &[&Site],
    spec: &Arc<Spec>,
    toolkit: &mut Toolkit,
    candidates: &mut Vec<Candidate>,
    problems: &mut Vec<Problem>,
) -> Result<(), Problem> {
    let choice = context.request.addon(&spec.name);
    let mut copies: Vec<Addon> = Vec::new();
    if let Some(Choice::Path(path)) = &choice {
        for mut site in locate::sites_at(context, path) {
            site.source.origin = Origin::Choice;
            copies.extend(inspect(context, &site, spec));
        }
    } else {
        copies.extend(sites.iter().filter_map(|site| inspect(context, site, spec)));
    }
    let mut seen = Vec::new();
    copies.retain(|copy| {
        let identity = (copy.component.path.clone(), copy.libraries.first().map(|library| library.path.clone()));
        let is_new = !seen.contains(&identity);
        seen.push(identity);
        is_new
    });

    let objections: Vec<Option<Problem>> =
        copies.iter().map(|copy| objection(copy, choice.as_ref(), toolkit)).collect();
    let winner = objections.iter().position(Option::is_none);
    candidates.extend(copies.iter().zip(&objections).enumerate().map(|(index, (copy, objection))| Candidate {
        name: spec.name.clone(),
        version: copy.component.version.clone(),
        source: copy.component.source.clone(),
        has_nvcc: false,
        lost_because:
            (Some(index) != winner).then(|| {
                objection.as_ref().map_or("another copy comes first".into(), |problem| problem.message.clone())
            }),
    }));
    let advisor =
        if let Some(Choice::Version(wanted)) = &choice { &context.advisor.wanting(wanted) } else { &context.advisor };
    let fix = advisor.install(&[&spec.name], Some(&toolkit.version), Some(&toolkit.source));
    let passed_over = copies.iter().zip(objections).take(winner.unwrap_or(usize::MAX));
    let mut passed_over: Vec<(Origin, Problem)> = passed_over
        .filter_map(|(copy, objection)| Some((copy.component.source.origin.clone(), objection?.with_fix(&fix))))
        .collect();

    if let Some(winner) = winner {
        adopt(copies.swap_remove(winner), toolkit, problems);
    }
    let is_required = missing_requirements(context, toolkit, true).iter().any(|(name, _)| *name == spec.name);
    if is_required || choice.is_some() && winner.is_none() {
        let title = &spec.title;
        return Err(match (&choice, passed_over.is_empty()) {
            (Some(Choice::Version(wanted)), _) => {
                let reasons: String = passed_over.iter().map(|(_, problem)| format!("; {problem}")).collect();
                Problem::new(ProblemKind::UnmetChoice, format!("found no usable {title} of version {wanted}{reasons}"))
                    .with_fix(fix)
            }
            (_, false) => passed_over.swap_remove(0).1,
            (Some(path), _) => Problem::new(
                ProblemKind::UnmetChoice,
                format!("the chosen {title}, {path}, does not exist or holds no {title}"),
            )
            .with_fix(format!("name the folder that has {title}'s `include` and `lib`")),
            (None, _) => {
                let places = crate::toolkit::distinct(sites.iter().map(|site| site.source.path.as_path()));
                let places = places.iter().map(|place| place.as_str()).collect::<Vec<_>>().join(", ");
                Problem::new(
                    ProblemKind::MissingPart,
                    format!("{title} is required and was not found; looked in {places} and the system"),
                )
                .with_fix(fix)
            }
        });
    }
    // What the system holds for another major is no fault of this environment.
    let matters = |(origin, problem): &(Origin, Problem)| {
        choice.is_none()
            && (*origin != Origin::System
                || winner.is_none()
                    && (problem.kind != ProblemKind::WrongMajor || toolkit.source.origin != Origin::Prefix))
    };
    problems.extend(passed_over.into_iter().filter(matters).map(|(_, problem)| problem));
    Ok(())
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
    let major = toolkit.version.major();
    match (choice, component.cuda_major) {
        (_, Some(built_for)) if built_for != major => Some(Problem::new(
            ProblemKind::WrongMajor,
            format!("{name} is built for CUDA {built_for}, but the toolkit is CUDA {major}"),
        )),
        _ if copy.fault.is_some() => copy.fault.clone(),
        (Some(Choice::Version(wanted)), _) if !version.is_some_and(|version| wanted.accepts(version)) => {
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
    toolkit.companions.extend(addon.plugins);
    toolkit.components.push(component);
}
