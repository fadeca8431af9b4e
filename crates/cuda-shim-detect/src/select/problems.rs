//! What does not stop the chosen toolkit from being used, but will stop some builds.

use crate::inspect::candidate::ToolkitCandidate;
use crate::inspect::completeness::{Gap, gaps, unmet_aim};
use crate::inspect::mixture::Mixture;
use crate::locate::Context;
use crate::{Defect, Need, Nvcc, Origin, Problem, ProblemKind, Shortfall, Version};

/// `others` are the candidates that lost.
pub(super) fn of_chosen(
    context: &Context,
    aim: Option<&[&str]>,
    chosen: &ToolkitCandidate,
    others: &[ToolkitCandidate],
    foreign_nvcc: Option<&Nvcc>,
    torch: Option<&Version>,
) -> Vec<Problem> {
    let Some(release) = chosen.release() else { return Vec::new() };
    let name = chosen.name();
    let mut problems = chosen.problems.clone();
    problems.extend(Mixture::in_toolkit(chosen).and_then(|mixture| mixture.risky()));
    let passed_over = others.iter().find(|own| is_passed_over(context, own, chosen));
    match (passed_over, aim.filter(|aim| !aim.is_empty())) {
        // `fix` aims at the prefix's own release.
        (Some(own), Some(aim)) => problems.extend(lacking_for_aim(context, own, aim)),
        (None, Some(aim)) => {
            problems.extend(lacking_for_aim(context, chosen, aim));
            problems.extend(of_gaps(context, chosen, |gap| !aim.contains(&gap.breaks)));
        }
        (_, None) => {
            problems.extend(of_gaps(context, chosen, |_| true));
            if !chosen.has_nvcc() {
                problems.push(no_nvcc(&name, foreign_nvcc).with_shortfall(lacking_nvcc(chosen)));
            }
            problems.extend(passed_over.and_then(|own| unused_components(chosen, own)));
        }
    }
    if let Some(torch) = torch.filter(|torch| torch.major() != release.major()) {
        let message = format!(
            "PyTorch is built for CUDA {torch}, but the request chose {release}; its extensions will not build"
        );
        let advice = format!(
            "choose CUDA {} with --cuda, or install a PyTorch built for CUDA {}",
            torch.major(),
            release.major()
        );
        problems.push(Problem::new(ProblemKind::TorchMismatch, message).with_advice(advice));
    }
    problems
}

fn of_gaps(context: &Context, chosen: &ToolkitCandidate, is_reported: impl Fn(&Gap) -> bool) -> Vec<Problem> {
    let problem = |gap: Gap| {
        Problem::new(ProblemKind::MissingPart, format!("{} lacks {}, so {}", chosen.name(), gap.missing, gap.effect))
            .with_shortfall(chosen.shortfall(vec![gap.need()]))
    };
    gaps(context, &chosen.contents).into_iter().filter(is_reported).map(problem).collect()
}

/// One problem for all that `fix` aims at, so that one package can meet several needs.
fn lacking_for_aim(context: &Context, candidate: &ToolkitCandidate, aim: &[&str]) -> Option<Problem> {
    let unmet = unmet_aim(context, &candidate.contents, aim);
    let names: Vec<&str> = unmet.iter().map(|unmet| unmet.what.as_str()).collect();
    let needs: Vec<Need> = unmet.iter().flat_map(|unmet| unmet.needs.iter().cloned()).collect();
    if needs.is_empty() {
        return None;
    }

    let message = format!("{} lacks {}", candidate.name(), names.join(", "));
    Some(Problem::new(ProblemKind::MissingPart, message).with_shortfall(candidate.shortfall(needs)))
}

fn no_nvcc(name: &str, foreign: Option<&Nvcc>) -> Problem {
    let Some(foreign) = foreign else {
        return Problem::new(ProblemKind::MissingNvcc, format!("{name} has no nvcc, so .cu files cannot be compiled"));
    };
    let release = foreign.version.as_ref().map_or("another release".into(), |version| version.release().to_string());
    let message = format!(
        "{name} has no nvcc, and {} is {release}; a CMake build that enables CUDA stops rather than mix them",
        foreign.path
    );
    Problem::new(ProblemKind::ForeignNvcc, message)
}

fn lacking_nvcc(candidate: &ToolkitCandidate) -> Option<Shortfall> {
    candidate.shortfall(vec![Need::new("nvcc", Defect::Missing)])
}

/// Whether `own` is the prefix's toolkit, and lost to another minor release because it has no nvcc.
fn is_passed_over(context: &Context, own: &ToolkitCandidate, chosen: &ToolkitCandidate) -> bool {
    let is_other_minor = own.major() == chosen.major() && own.release() != chosen.release();
    let is_users = own.source.origin == Origin::Prefix && !own.source.is_fetched();
    is_users && !own.has_nvcc() && is_other_minor && context.request.cuda.is_none()
}

/// Names the components of the prefix's toolkit, `own`, that the chosen toolkit lacks.
fn unused_components(chosen: &ToolkitCandidate, own: &ToolkitCandidate) -> Option<Problem> {
    let components = own.contents.components.iter().filter(|component| component.complete);
    let lost: Vec<&str> = components
        .filter(|it| chosen.contents.component(it.name()).is_none())
        .map(|component| component.title())
        .collect();
    if lost.is_empty() {
        return None;
    }
    let message = format!(
        "the prefix's CUDA {} has no nvcc, so builds use {} and cannot use the prefix's {}",
        own.release()?,
        chosen.name(),
        lost.join(", ")
    );
    Some(Problem::new(ProblemKind::UnusedComponents, message).with_shortfall(lacking_nvcc(own)))
}
