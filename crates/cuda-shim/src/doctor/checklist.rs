//! What `doctor` checked, including what passed, so that "0 errors" says what it covers.

use serde::Serialize;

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
    /// What was checked, or why it was not.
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

/// What a check covers here, or why it does not apply.
type Scope = Result<String, &'static str>;

struct CheckSpec {
    name: &'static str,
    title: &'static str,
    /// They all belong to one stage.
    codes: &'static [Code],
    scope: fn(&DoctorContext) -> Scope,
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
        scope: |_| Ok("nvcc, the headers and the static runtime".into()),
    },
    CheckSpec {
        name: "addons",
        title: "add-ons",
        codes: &[Code::IncompleteAddon, Code::AddonMismatch, Code::UnknownMajor],
        scope: addons,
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
        scope: host_compiler,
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
        scope: |doctor| with_toolkit(doctor, "PATH, CUDA's variables and the include folders"),
    },
    CheckSpec {
        name: "architectures",
        title: "architectures",
        codes: &[Code::UnsupportedArchitecture, Code::NoArchitecture, Code::GpuTooNew],
        scope: |doctor| with_toolkit(doctor, "those that are asked for, and any GPU's"),
    },
    CheckSpec {
        name: "generated-files",
        title: "generated files",
        codes: &[Code::NotInstalled, Code::StaleFiles, Code::EditedFiles, Code::NotActivated],
        scope: generated_files,
    },
    CheckSpec {
        name: "build-folder",
        title: "build folder",
        codes: &[Code::StaleCmakeCache, Code::StaleMesonBuild],
        scope: build_folders,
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
        scope: |doctor| with_toolkit(doctor, "their files, releases and processor"),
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
        scope: packages,
    },
    CheckSpec {
        name: "loader",
        title: "loader",
        codes: &[Code::ShadowedLibrary, Code::MissingDependency, Code::ForeignSublibrary, Code::StubOnLoaderPath],
        scope: loader,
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
        scope: driver,
    },
];

/// Every check, with what came of it.
pub fn list(doctor: &DoctorContext, findings: &[Finding]) -> Vec<Check> {
    let mut checks = Vec::new();
    for spec in CHECKS.iter().filter(|spec| !doctor.runtime_only || spec.codes[0].stage() == Stage::Run) {
        let worst = findings.iter().filter(|it| spec.codes.contains(&it.code)).map(|it| it.severity).min();
        let (status, detail) = match (worst, (spec.scope)(doctor)) {
            (None | Some(Severity::Note), Err(reason)) => (Status::Skipped, reason.to_owned()),
            (Some(severity), scope) => (Status::Found(severity), scope.unwrap_or_default()),
            (None, Ok(scope)) => (Status::Passed, scope),
        };
        checks.push(Check { name: spec.name, stage: spec.codes[0].stage(), status, detail, title: spec.title });
    }
    checks
}

/// The checks under a heading for each stage.
pub fn text(checks: &[Check]) -> String {
    let rows: Vec<[String; 3]> =
        checks.iter().map(|check| [check.status.word().into(), check.title.into(), check.detail.clone()]).collect();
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

fn with_toolkit(doctor: &DoctorContext, scope: &str) -> Scope {
    doctor.toolkit().map(|_| scope.to_owned()).ok_or("no usable toolkit")
}

fn addons(doctor: &DoctorContext) -> Scope {
    let has_any = doctor.detection.candidates.iter().any(|candidate| candidate.name != "cuda");
    let scope = with_toolkit(doctor, "each one's headers against its library")?;
    if has_any { Ok(scope) } else { Err("none is installed") }
}

fn host_compiler(doctor: &DoctorContext) -> Scope {
    if doctor.resolution().is_none_or(|resolution| resolution.toolkit.nvcc.is_none()) {
        return Err("no nvcc");
    }
    if doctor.command.trust.note().is_some() {
        return Err("it was not run");
    }
    Ok("its version and its C library, against what nvcc accepts".into())
}

fn generated_files(doctor: &DoctorContext) -> Scope {
    doctor.prefix.ok_or("no prefix")?;
    let scope = with_toolkit(doctor, "their contents, and their activation")?;
    if doctor.command.recorded.is_some() { Ok(scope) } else { Err("cuda-shim is not installed") }
}

fn build_folders(doctor: &DoctorContext) -> Scope {
    if doctor.build_folders.is_empty() {
        Err("none was found or named")
    } else {
        Ok("the toolkit that each remembers".into())
    }
}

fn packages(doctor: &DoctorContext) -> Scope {
    if let Some(reason) = super::checks::packages::reason_to_skip(doctor) {
        return Err(reason);
    }
    let with_needs = doctor.package_needs().iter().filter(|needs| !needs.libraries.is_empty());
    let names: Vec<&str> = with_needs.map(|needs| needs.package.name.as_str()).collect();
    match names.len() {
        0 => Err("none is known to need a CUDA library"),
        1..=NAMED => Ok(format!("the needs of {}", names.join(", "))),
        count => Ok(format!("the needs of {} and {} more", names[..NAMED].join(", "), count - NAMED)),
    }
}

fn loader(doctor: &DoctorContext) -> Scope {
    let scope = with_toolkit(doctor, "which copy of each library it takes, and what that needs")?;
    doctor.native_toolkit().map(|_| scope).ok_or("the toolkit is for another machine")
}

fn driver(doctor: &DoctorContext) -> Scope {
    let libraries = &doctor.driver_libraries;
    libraries.cuda.as_ref().or(libraries.nvml.as_ref()).ok_or("no driver")?;
    let scope = match (doctor.native_toolkit(), doctor.gpus()) {
        (None, _) => "that the driver starts",
        (Some(_), []) => "that the driver starts and supports the toolkit",
        (Some(_), _) => "that the driver starts, and that both support the toolkit",
    };
    Ok(scope.into())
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
