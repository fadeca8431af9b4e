//! What `doctor` checked, including what passed, so that "0 errors" says what it covers.

use serde::Serialize;

use super::short_paths::ShortPaths;
use super::{DoctorContext, Finding, FindingCode as Code, Severity, Stage};
use crate::ui::table;

/// The most packages that the list names.
const NAMED: usize = 4;

/// One line of the list.
#[derive(Serialize)]
pub struct Check {
    /// Scripts match on it, so it never changes.
    name: &'static str,
    stage: Stage,
    status: Status,
    /// What came of it, or why it was skipped.
    detail: String,
    #[serde(skip)]
    title: &'static str,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Passed,
    Skipped,
    /// The severity of its worst finding.
    #[serde(untagged)]
    Found(Severity),
}

/// What holds if a check passes, or why it does not apply.
type Outcome = Result<String, &'static str>;

struct CheckSpec {
    name: &'static str,
    title: &'static str,
    /// They all belong to one stage.
    codes: &'static [Code],
    outcome: fn(&DoctorContext) -> Outcome,
}

const CHECKS: [CheckSpec; 11] = [
    CheckSpec {
        name: "toolkit",
        title: "toolkit",
        codes: &[
            Code::NoToolkit,
            Code::UnmetChoice,
            Code::MissingComponent,
            Code::MissingNvcc,
            Code::MissingNinja,
            Code::ForeignNvcc,
            Code::UnusedComponents,
            Code::TorchMismatch,
        ],
        outcome: |doctor| with_toolkit(doctor, "nvcc, the headers and the static runtime are complete"),
    },
    CheckSpec {
        name: "addons",
        title: "add-ons",
        codes: &[Code::IncompleteAddon, Code::AddonMismatch, Code::UnknownMajor],
        outcome: addons,
    },
    CheckSpec {
        name: "host-compiler",
        title: "host compiler",
        codes: &[
            Code::HostCompilerMissing,
            Code::HostCompilerRejected,
            Code::HostCompilerReplaced,
            Code::GlibcTooNew,
            Code::NotAsked,
        ],
        outcome: host_compiler,
    },
    CheckSpec {
        name: "shell",
        title: "shell",
        codes: &[
            Code::StrayVariable,
            Code::OtherCudaOnPath,
            Code::OtherCudaOnSystem,
            Code::OtherCudaInVariable,
            Code::StrayHeader,
        ],
        outcome: |doctor| with_toolkit(doctor, "no variable or include folder leads to another CUDA"),
    },
    CheckSpec {
        name: "architectures",
        title: "architectures",
        codes: &[Code::UnsupportedArchitecture, Code::NoArchitecture, Code::GpuTooNew],
        outcome: |doctor| with_toolkit(doctor, "the toolkit builds for each that is needed"),
    },
    CheckSpec {
        name: "generated-files",
        title: "generated files",
        codes: &[Code::NotInstalled, Code::StaleFiles, Code::EditedFiles, Code::NotActivated],
        outcome: generated_files,
    },
    CheckSpec {
        name: "build-folder",
        title: "build folder",
        codes: &[Code::StaleCmakeCache, Code::StaleMesonBuild],
        outcome: build_folders,
    },
    CheckSpec {
        name: "libraries",
        title: "libraries",
        codes: &[
            Code::MixedRelease,
            Code::DamagedPackage,
            Code::WrongMajor,
            Code::Unreadable,
            Code::WrongProcessor,
            Code::UnusablePrefix,
        ],
        outcome: |doctor| with_toolkit(doctor, "they are whole, and of one release"),
    },
    CheckSpec {
        name: "packages",
        title: "Python packages",
        codes: &[
            Code::MissingLibrary,
            Code::LibraryConflict,
            Code::LibraryNotLoaded,
            Code::OptionalLibrary,
            Code::UnsupportedGpu,
            Code::CpuBuild,
        ],
        outcome: packages,
    },
    CheckSpec {
        name: "loader",
        title: "loader",
        codes: &[Code::ShadowedLibrary, Code::MissingDependency, Code::ForeignSublibrary, Code::StubOnLoaderPath],
        outcome: loader,
    },
    CheckSpec {
        name: "driver",
        title: "driver and GPU",
        codes: &[
            Code::CompatDriver,
            Code::WslDriverShadowed,
            Code::NoDriver,
            Code::NoGpu,
            Code::DriverUnresponsive,
            Code::DriverFailed,
            Code::DriverTooOld,
            Code::DriverTooOldForPtx,
            Code::GpuTooOld,
        ],
        outcome: driver,
    },
];

/// Every check, with what came of it.
pub fn list(doctor: &DoctorContext, findings: &[Finding]) -> Vec<Check> {
    let mut checks = Vec::new();
    for spec in CHECKS.iter().filter(|spec| !doctor.runtime_only || spec.codes[0].stage() == Stage::Run) {
        let own = findings.iter().filter(|it| it.path.is_none() && spec.codes.contains(&it.code));
        let (status, detail) = match (own.min_by_key(|it| it.severity), (spec.outcome)(doctor)) {
            (None | Some(Finding { severity: Severity::Note, .. }), Err(reason)) => {
                (Status::Skipped, reason.to_owned())
            }
            (Some(worst), _) => (Status::Found(worst.severity), worst.message.clone()),
            (None, Ok(result)) => (Status::Passed, result),
        };
        checks.push(Check { name: spec.name, stage: spec.codes[0].stage(), status, detail, title: spec.title });
    }
    checks
}

/// One line that names the checks that found nothing worse than a note.
pub fn summary(checks: &[Check]) -> String {
    let passed = checks.iter().filter(|check| matches!(check.status, Status::Passed | Status::Found(Severity::Note)));
    let titles: Vec<&str> = passed.map(|check| check.title).collect();
    if titles.is_empty() { String::new() } else { format!("ok: {}\n", titles.join(", ")) }
}

/// The checks under a heading for each stage.
pub fn text(checks: &[Check], paths: &ShortPaths) -> String {
    let rows: Vec<[String; 3]> = checks
        .iter()
        .map(|check| [check.status.word().into(), check.title.into(), paths.shorten(&check.detail)])
        .collect();
    let (mut text, mut stage) = (String::new(), None);
    for (check, line) in checks.iter().zip(table(&rows).lines()) {
        if stage.replace(check.stage) != Some(check.stage) {
            text += if check.stage == Stage::Build { "To build\n" } else { "To run\n" };
        }
        text += &format!("  {line}\n");
    }
    text
}

impl Status {
    fn word(self) -> &'static str {
        match self {
            Self::Passed => "ok",
            Self::Skipped => "skipped",
            Self::Found(severity) => severity.name(),
        }
    }
}

fn with_toolkit(doctor: &DoctorContext, result: &str) -> Outcome {
    doctor.toolkit().map(|_| result.to_owned()).ok_or("no usable toolkit")
}

fn addons(doctor: &DoctorContext) -> Outcome {
    let has_any = doctor.detection.candidates.iter().any(|candidate| candidate.name != "cuda");
    let result = with_toolkit(doctor, "each one's headers match its library")?;
    if has_any { Ok(result) } else { Err("none is installed") }
}

fn host_compiler(doctor: &DoctorContext) -> Outcome {
    if doctor.resolution().is_none_or(|resolution| resolution.toolkit.nvcc.is_none()) {
        return Err("no nvcc");
    }
    if doctor.command.trust.note().is_some() {
        return Err("it was not run");
    }
    Ok("nvcc accepts it and its C library".into())
}

fn generated_files(doctor: &DoctorContext) -> Outcome {
    doctor.prefix.ok_or("no prefix")?;
    let result = with_toolkit(doctor, "they are up to date")?;
    if doctor.command.recorded.is_some() { Ok(result) } else { Err("cuda-shim is not installed") }
}

fn build_folders(doctor: &DoctorContext) -> Outcome {
    if doctor.build_folders.is_empty() {
        Err("none was found or named")
    } else {
        Ok("each remembers the chosen toolkit".into())
    }
}

fn packages(doctor: &DoctorContext) -> Outcome {
    if let Some(reason) = super::checks::packages::reason_to_skip(doctor) {
        return Err(reason);
    }
    let with_needs = doctor.package_needs().iter().filter(|needs| !needs.libraries.is_empty());
    let names: Vec<&str> = with_needs.map(|needs| needs.package.name.as_str()).collect();
    match names.len() {
        0 => Err("none is known to need a CUDA library"),
        1..=NAMED => Ok(format!("nothing is missing for {}", names.join(", "))),
        count => Ok(format!("nothing is missing for {} and {} more", names[..NAMED].join(", "), count - NAMED)),
    }
}

fn loader(doctor: &DoctorContext) -> Outcome {
    let result = with_toolkit(doctor, "it finds the chosen libraries, and what they need")?;
    doctor.native_toolkit().map(|_| result).ok_or("the toolkit is for another machine")
}

fn driver(doctor: &DoctorContext) -> Outcome {
    let libraries = &doctor.driver_libraries;
    libraries.cuda.as_ref().or(libraries.nvml.as_ref()).ok_or("no driver")?;
    let result = match (doctor.native_toolkit(), doctor.gpus()) {
        (None, _) => "the driver starts",
        (Some(_), []) => "the driver starts, and supports the toolkit",
        (Some(_), _) => "the driver starts, and both support the toolkit",
    };
    Ok(result.into())
}

#[cfg(test)]
mod tests {
    use super::CHECKS;

    #[test]
    fn a_code_is_in_one_check_of_its_own_stage() {
        let all: Vec<_> = CHECKS.iter().flat_map(|spec| spec.codes).collect();
        for spec in &CHECKS {
            for code in spec.codes {
                assert_eq!(code.stage(), spec.codes[0].stage(), "{code:?}");
                assert_eq!(all.iter().filter(|other| **other == code).count(), 1, "{code:?}");
            }
        }
    }
}
