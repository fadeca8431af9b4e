//! Reads complaints that no pattern knows, since every project words "I cannot find CUDA" in its own way.
//!
//! A complaint is a phrase such as "could not find" or "is not set", and a [subject](super::subject) beside it.

use std::ops::Range;
use std::sync::LazyLock;

use Complaint::*;
use cuda_shim_detect::catalog::Lookup;
use itertools::Itertools;
use regex::bytes::Regex;

use super::pattern::ascii_regex;
use super::subject::Subject;
use super::symptom::{BuildFault, Fault, RunFault, Symptom, Wanted, WantedKind};

#[derive(Clone, Copy, PartialEq)]
enum Complaint {
    Absent,
    /// At run time.
    Unusable,
    Required,
    Mismatched,
    /// When the program was built.
    LeftOut,
}

/// The phrases that come before their subject. `~` stands for any way of saying "could not".
const LEADING: [(&str, Complaint); 9] = [
    ("~ (?:automatically |auto-?)?(?:find|locate|detect|determine|discover|get|query|obtain)", Absent),
    ("~ (?:execute|exec|run|invoke|call|spawn)", Absent),
    ("please (?:install|set|specify|provide|define)|(?:failed|error) (?:checking for|finding|locating)", Absent),
    ("missing|no", Absent),
    ("(?:~|error) (?:load|dlopen|open|initiali[sz]e|init)(?:ing)?", Unusable),
    ("~ communicate with", Unusable),
    ("requires?|needs?|at least|only supported (?:on|with|for|by)|minimum(?: required)?", Required),
    ("(?:not|[a-z]+n't) (?:been )?(?:compiled|built|linked) (?:with|against)", LeftOut),
    ("(?:compiled|built) without", LeftOut),
];

/// The phrases that come after their subject.
const TRAILING: [(&str, Complaint); 10] = [
    ("(?:~|not|[a-z]+n't) (?:be |been )?(?:found|located|detected|installed|set|defined|present|specified)", Absent),
    (r"not (?:in|on) (?:your |the )?\$?path|does ?n[o']t exist", Absent),
    ("(?:is|are) (?:missing|unset|none|empty|undefined|invalid)", Absent),
    ("(?:must|needs to|has to) be (?:set|installed|defined|specified)", Absent),
    (r" ?\.\.\. ?(?:no|not found|missing)|found: no|notfound", Absent),
    ("(?:not|[a-z]+n't) (?:available|enabled)|unavailable|(?:~|not) be (?:loaded|initiali[sz]ed)", Unusable),
    (r"is_available\(\) (?:is|returned) false|initiali[sz]ation failed", Unusable),
    ("(?:is|are) (?:required|needed)|must be at least", Required),
    ("mismatch(?:es|ed)?|(?:not|[a-z]+n't) match", Mismatched),
    ("different|incompatible|not compatible", Mismatched),
];

const COULD_NOT: &str = "(?:could ?n[o']t|can ?not|can't|unable to|failed to|did ?n[o']t|(?:not|[a-z]+n't) able to)";

/// A group for each phrase.
static PHRASE: LazyLock<Regex> = LazyLock::new(|| {
    let groups = TRAILING.iter().chain(&LEADING).map(|(source, _)| format!("({})", source.replace('~', COULD_NOT)));
    ascii_regex(&format!(r"(?i)\b(?:{})\b", groups.format("|")))
});

/// A line without one of these has no subject, and is not read further.
static NAME_START: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(r"(?i)(?:\b|_|lib|-l)(?:cu|nv|nccl|npp|ptxas|tensorrt|thrust|gpu|device)"));

/// Where `text` has the phrase of a complaint.
pub fn phrases(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    PHRASE.find_iter(text).map(|found| found.range())
}

/// What `line` complains of with the phrase at `phrase`, if that is CUDA or a part of it.
pub fn symptom(line: &[u8], phrase: Range<usize>, lookup: &Lookup) -> Option<Symptom> {
    NAME_START.find(line)?;
    let index = PHRASE.captures_at(line, phrase.start)?.iter().skip(1).position(|group| group.is_some())?;
    let (_, complaint) = *TRAILING.iter().chain(&LEADING).nth(index)?;
    let whole = String::from_utf8_lossy(line).to_lowercase();
    let mentions = |words: &[&str]| words.iter().any(|word| whole.contains(word));
    let run = |fault| Some(Symptom::Fault(Fault::Run(fault), Vec::new()));
    if complaint == Mismatched {
        let is_about_releases = mentions(&["version"]) && mentions(&["cuda ", "nvcc ", "cudnn "]);
        return if is_about_releases { run(RunFault::VersionsDiffer) } else { None };
    }

    let (before, after) =
        (String::from_utf8_lossy(&line[..phrase.start]), String::from_utf8_lossy(&line[phrase.end..]));
    let subject = match complaint {
        _ if index < TRAILING.len() => Subject::before(&before, lookup)?,
        // "CUDA failed to initialize."
        Unusable if !after.trim_start().starts_with(char::is_alphanumeric) => {
            Subject::after(&after, lookup).or_else(|| Subject::before(&before, lookup))?
        }
        _ => Subject::after(&after, lookup)?,
    };
    let version = subject.version.clone().or_else(|| Subject::leading_version(&after));
    let is_building = mentions(&["build", "compil", "install ", "configure", "cmake", "checking", "link"]);
    // "CUDA" alone is the toolkit to a build, and a GPU to a program.
    let means_gpu = match complaint {
        Unusable => true,
        Required => !is_building && version.is_none(),
        _ => !is_building && mentions(&["cpu"]),
    };
    match (complaint, subject.part) {
        (LeftOut, _) => run(RunFault::BuiltWithoutCuda),
        (Absent, _) if subject.is_architecture => {
            Some(Symptom::Fault(Fault::Build(BuildFault::NoArchitecture), Vec::new()))
        }
        _ if subject.is_architecture => None,
        (_, None) if means_gpu && subject.is_libraries && !subject.is_device => run(RunFault::LibrariesNotLoaded),
        (_, None) if subject.is_device || (means_gpu && !subject.is_toolkit) => run(RunFault::NoGpu),
        (Required, part) if version.is_some() => {
            let is_addon = |part: &Wanted| part.owner.component.addon.is_some();
            let package = part.filter(is_addon).map_or("CUDA".to_owned(), |part| part.owner.title().to_owned());
            Some(Symptom::Fault(Fault::Build(BuildFault::TooOldForProject), vec![package, version?]))
        }
        (Unusable, Some(part)) if part.kind == WantedKind::Package => {
            Some(Symptom::Missing(Wanted { kind: WantedKind::LoadedComponent, ..part }))
        }
        // A build wants `libcudart.so` to link to, and a program to load.
        (_, Some(part)) if is_building && part.name.ends_with(".so") => {
            Wanted::named(WantedKind::Library, &part.name, lookup).map(Symptom::Missing)
        }
        (_, Some(part)) => Some(Symptom::Missing(part)),
        (_, None) if subject.is_runtime && !subject.is_toolkit => {
            let kind = if is_building { WantedKind::Package } else { WantedKind::LoadedComponent };
            Wanted::named(kind, "cudart", lookup).map(Symptom::Missing)
        }
        (_, None) => Wanted::named(WantedKind::Package, "nvcc", lookup).map(Symptom::Missing),
    }
}
