//! Works out which release a toolkit and each of its components is, and whether they agree.

use super::libraries;
use crate::catalog::{ComponentSpec, Tie};
use crate::context::DetectContext;
use crate::locate::Install;
use crate::model::toolkit::{Component, Library, Toolkit};
use crate::{Problem, ProblemKind, Version};

/// The toolkit's version: the most exact one that agrees with the `release` that its headers state.
pub(super) fn version(
    context: &DetectContext,
    install: &Install,
    toolkit: &Toolkit,
    release: Option<&Version>,
) -> Version {
    let recorded = |name: &str| install.records.version(context, context.catalog.named(name)?, release?.major());
    let compiler = toolkit.nvcc.as_ref().and_then(|nvcc| nvcc.version.clone());
    let runtime = toolkit.library("cudart").and_then(libraries::version);
    let known = [compiler, recorded("nvcc").filter(|_| toolkit.nvcc.is_some()), runtime, recorded("cudart")]
        .into_iter()
        .flatten();
    match release {
        Some(release) => known
            .filter(|version| version.release() == *release)
            .find(|version| version.patch() > 0)
            .map_or(release.clone(), |version| version.triple()),
        None => known.into_iter().next().unwrap_or(Version::new([0])),
    }
}

/// A component's own version. `stated` is what its header says.
pub(super) fn of_component(
    context: &DetectContext,
    install: &Install,
    toolkit: &Toolkit,
    spec: &ComponentSpec,
    stated: Option<Version>,
    library: Option<&Library>,
) -> Option<Version> {
    let recorded = || install.records.version(context, spec, toolkit.version.major());
    // A SONAME alone says too little: CUDA 11.8's runtime is `libcudart.so.11.0`.
    let of_file =
        || library.and_then(libraries::version).filter(|version| version.patch() > 0 || spec.release.is_none());
    let version = match (spec.release, stated) {
        _ if spec.name == "nvcc" => toolkit.nvcc.as_ref().and_then(|nvcc| nvcc.version.clone()).or_else(recorded),
        (Some(Tie::Runtime), Some(stated)) if spec.stub.is_none() => {
            Some(of_file().or_else(recorded).filter(|exact| exact.agrees_with(&stated)).unwrap_or(stated))
        }
        (_, Some(stated)) => Some(stated),
        // CUPTI's files are named for the year.
        (Some(Tie::Loose), None) => recorded(),
        (_, None) => of_file().filter(|version| version.patch() > 0).or_else(recorded).or_else(of_file),
    };
    version.or_else(|| spec.release.map(|_| toolkit.version.release()))
}

/// Reports components of another release than the headers'. It returns the mixture that no build survives, if there is one.
pub(super) fn check(context: &DetectContext, toolkit: &Toolkit, problems: &mut Vec<Problem>) -> Option<Problem> {
    let release = toolkit.component("driver")?.version.as_ref()?.release();
    let (mut fatal, mut risky) = (Vec::new(), Vec::new());
    for component in &toolkit.components {
        let Some(tie @ (Tie::Compiler | Tie::Runtime)) = component.spec.release else { continue };
        let Some(version) = stray_version(toolkit, component, &release) else { continue };
        if version.major() != release.major() || tie == Tie::Compiler && toolkit.nvcc.is_some() {
            fatal.push((component, version));
        } else {
            risky.push((component, version));
        }
    }
    problems.extend(mixture(context, toolkit, &release, &risky));
    mixture(context, toolkit, &release, &fatal)
}

/// The version that a component's library or its header states, if that is not of `release`.
fn stray_version(toolkit: &Toolkit, component: &Component, release: &Version) -> Option<Version> {
    let differs = |version: &Version| version.release() != *release;
    // A name with no patch number is a SONAME, which tells only the major.
    let file_differs =
        |version: &Version| version.major() != release.major() || version.patch() > 0 && differs(version);
    let main = component.spec.libraries.first().filter(|_| component.spec.release == Some(Tie::Runtime));
    let of_file = main.and_then(|main| toolkit.library(&main.name)).and_then(libraries::version);
    of_file.filter(file_differs).or(component.version.clone().filter(differs))
}

fn mixture(
    context: &DetectContext,
    toolkit: &Toolkit,
    release: &Version,
    strays: &[(&Component, Version)],
) -> Option<Problem> {
    if strays.is_empty() {
        return None;
    }
    let described = |(component, version): &(&Component, Version)| {
        let place = component.path.as_ref().map(|path| format!(" ({path})")).unwrap_or_default();
        format!("{} is {version}{place}", component.title())
    };
    let list = strays.iter().map(described).collect::<Vec<_>>().join(", ");
    let names: Vec<&str> = strays.iter().map(|(component, _)| component.name()).collect();
    let message = format!("{} mixes releases: cuda.h is {release}, but {list}", toolkit.source.path);
    let fix = context.advisor.install(&names, Some(release), Some(&toolkit.source));
    Some(Problem::new(ProblemKind::MixedRelease, message).with_fix(fix))
}
