//! `doctor --build`: small programs, built as an ordinary project would build them, and run.

mod workshop;

use camino::Utf8Path;
use cuda_shim_detect::arch::Spec;
use serde::Serialize;
use workshop::Workshop;

use super::{Code, Finding, Patient, Severity, checks};
use crate::report;

/// What came of one probe.
#[derive(Serialize)]
pub struct Probe {
    name: &'static str,
    /// `passed`, `failed` or `skipped`.
    status: &'static str,
    /// What the program printed, the step that failed, or why the probe cannot apply.
    detail: String,
}

impl Probe {
    pub fn row(&self) -> [String; 3] {
        [self.status.into(), self.name.into(), self.detail.clone()]
    }
}

/// Why a probe did not pass.
enum Stop {
    Skipped(String),
    Failed { step: String, output: Vec<String> },
}

type Outcome = Result<String, Stop>;
type Attempt = fn(&Workshop) -> Outcome;

const PROBES: [(&str, Attempt); 4] = [("nvcc", nvcc), ("cmake", cmake), ("pkg-config", pkg_config), ("kernel", kernel)];

/// Runs each probe, and adds a finding for each that fails.
pub fn run_all(patient: &Patient, findings: &mut Vec<Finding>) -> Vec<Probe> {
    let has_cause = findings.iter().any(|finding| finding.severity == Severity::Error);
    let workshop = match patient.setup().map(|setup| Workshop::new(patient, setup)) {
        Some(Ok(workshop)) => Ok(workshop),
        Some(Err(failure)) => {
            findings.push(checks::files::unusable(failure));
            Err("the probes' files cannot be written")
        }
        None => Err("there is no usable toolkit"),
    };
    let run = |(index, (name, attempt)): (usize, (&'static str, Attempt))| {
        report::line(&format!("[{}/{}] probing {name}", index + 1, PROBES.len()));
        let (status, detail) = match workshop.as_ref().map_err(|why| Stop::Skipped((*why).into())).and_then(attempt) {
            Ok(printed) => ("passed", printed),
            Err(Stop::Skipped(why)) => ("skipped", why),
            Err(Stop::Failed { step, output }) => {
                let finding =
                    Finding::new(Code::ProbeFailed, Severity::Error, format!("the {name} probe failed at `{step}`"));
                let fix = if has_cause { "mend the errors above" } else { "mend what that output names" };
                findings.push(finding.evidence(output).fix(format!("{fix}, then: cuda-shim doctor --build")));
                ("failed", step)
            }
        };
        Probe { name, status, detail }
    };
    PROBES.into_iter().enumerate().map(run).collect()
}

fn nvcc(workshop: &Workshop) -> Outcome {
    build_kernel(workshop, "")?;
    workshop.start("kernel", &[])
}

fn build_kernel(workshop: &Workshop, gencode: &str) -> Outcome {
    let nvcc = workshop.toolkit.nvcc.as_ref().and(workshop.host.variable("CUDACXX"));
    let nvcc = nvcc.ok_or_else(|| Stop::Skipped("the toolkit has no nvcc".into()))?;
    let arguments: Vec<_> = ["kernel.cu", "-o", "kernel"].into_iter().chain(gencode.split_whitespace()).collect();
    workshop.build(nvcc.into(), &arguments)
}

fn cmake(workshop: &Workshop) -> Outcome {
    let cmake = workshop.program(&["cmake"])?;
    if !workshop.libraries.contains(&"cudart") {
        return Err(Stop::Skipped("the toolkit cannot compile cuda_runtime.h".into()));
    }
    c_compiler(workshop)?;
    let mut configure = vec!["-S", ".", "-B", "build"];
    if workshop.host.variable("CMAKE_GENERATOR").is_none() && workshop.program(&["make", "ninja"])?.ends_with("ninja") {
        configure.push("-GNinja");
    }
    workshop.build(&cmake, &configure)?;
    workshop.build(&cmake, &["--build", "build"])?;
    workshop.start("build/libraries", &[])
}

fn pkg_config(workshop: &Workshop) -> Outcome {
    if workshop.libraries.is_empty() {
        return Err(Stop::Skipped("the toolkit has no usable library but the driver's".into()));
    }
    build_with_pkg_config(workshop, "libraries", &workshop.libraries)?;
    workshop.start("libraries", &[])
}

fn build_with_pkg_config(workshop: &Workshop, name: &str, modules: &[&str]) -> Outcome {
    let (pkg_config, compiler) = (workshop.program(&["pkg-config", "pkgconf"])?, c_compiler(workshop)?);
    // A compiler reads backslashes in a response file just as pkg-config writes them.
    workshop.write("flags", &workshop.build(&pkg_config, &[&["--cflags", "--libs"], modules].concat())?)?;
    let mut arguments: Vec<&str> = compiler.iter().skip(1).map(String::as_str).collect();
    let source = format!("{name}.c");
    arguments.extend([&source, "-o", name, "@flags"]);
    workshop.build(Utf8Path::new(&compiler[0]), &arguments)
}

/// The C compiler's words, such as `ccache gcc`.
fn c_compiler(workshop: &Workshop) -> Result<Vec<String>, Stop> {
    match workshop.host.variable("CC").map(str::trim).filter(|words| !words.is_empty()) {
        Some(path) if Utf8Path::new(path).is_file() => Ok(vec![path.into()]),
        Some(words) => Ok(words.split_whitespace().map(str::to_owned).collect()),
        None if workshop.patient.native_toolkit().is_none() => Err(Stop::Skipped("CC names no cross compiler".into())),
        None => Ok(vec![workshop.program(&["cc", "gcc", "clang"])?.into()]),
    }
}

fn kernel(workshop: &Workshop) -> Outcome {
    let (patient, toolkit) = (workshop.patient, workshop.toolkit);
    let is_usable =
        patient.driver_libraries.cuda.is_some() && patient.driver.as_ref().is_ok_and(|it| it.cuda_failure.is_none());
    if !is_usable || patient.gpus().is_empty() || patient.native_toolkit().is_none() {
        return Err(Stop::Skipped("there is no GPU that the toolkit's programs can use".into()));
    }
    let Some(nvcc) = &toolkit.nvcc else {
        build_with_pkg_config(workshop, "driver", &["cuda"])?;
        return workshop.start("driver", &[]);
    };
    let native = Spec::Native.resolve(&toolkit.version, Some(&nvcc.path), patient.gpus());
    build_kernel(workshop, &native.map_err(|error| Stop::Skipped(error.to_string()))?.gencode())?;
    workshop.start("kernel", &["launch"])
}
