//! `doctor --build`: small programs, built as an ordinary project would build them, and run.

mod probe_dir;

use crate::probe::nvcc::supported_architectures;
use camino::Utf8Path;
use cuda_shim_render::arch::ArchSpec;
use probe_dir::ProbeDir;
use serde::Serialize;

use crate::doctor::{DoctorContext, Finding, FindingCode, Severity, checks};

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
type Attempt = fn(&ProbeDir) -> Outcome;

const PROBES: [(&str, Attempt); 4] = [("nvcc", nvcc), ("cmake", cmake), ("pkg-config", pkg_config), ("kernel", kernel)];

/// Runs each probe, and adds a finding for each that fails.
pub fn run_all(doctor: &DoctorContext, findings: &mut Vec<Finding>, on_progress: fn(&str)) -> Vec<Probe> {
    let has_cause = findings.iter().any(|finding| finding.severity == Severity::Error);
    let probe_dir = match doctor.resolution().map(|resolution| ProbeDir::new(doctor, resolution)) {
        Some(Ok(probe_dir)) => Ok(probe_dir),
        Some(Err(failure)) => {
            findings.push(checks::files::unusable(failure));
            Err("the probes' files cannot be written")
        }
        None => Err("there is no usable toolkit"),
    };
    let run = |(index, (name, attempt)): (usize, (&'static str, Attempt))| {
        on_progress(&format!("[{}/{}] probing {name}", index + 1, PROBES.len()));
        let (status, detail) = match probe_dir.as_ref().map_err(|why| Stop::Skipped((*why).into())).and_then(attempt) {
            Ok(printed) => ("passed", printed),
            Err(Stop::Skipped(why)) => ("skipped", why),
            Err(Stop::Failed { step, output }) => {
                let finding = Finding::new(
                    FindingCode::ProbeFailed,
                    Severity::Error,
                    format!("the {name} probe failed at `{step}`"),
                );
                let fix = if has_cause { "fix the errors above" } else { "fix the error in that output" };
                findings.push(finding.evidence(output).advice(format!("{fix}, then: cuda-shim doctor --build")));
                ("failed", step)
            }
        };
        Probe { name, status, detail }
    };
    PROBES.into_iter().enumerate().map(run).collect()
}

fn nvcc(probe_dir: &ProbeDir) -> Outcome {
    build_kernel(probe_dir, "")?;
    probe_dir.start("kernel", &[])
}

fn build_kernel(probe_dir: &ProbeDir, gencode: &str) -> Outcome {
    let nvcc = probe_dir.toolkit.nvcc.as_ref().and(probe_dir.host.variable("CUDACXX"));
    let nvcc = nvcc.ok_or_else(|| Stop::Skipped("the toolkit has no nvcc".into()))?;
    let arguments: Vec<_> = ["kernel.cu", "-o", "kernel"].into_iter().chain(gencode.split_whitespace()).collect();
    probe_dir.build(nvcc.into(), &arguments)
}

fn cmake(probe_dir: &ProbeDir) -> Outcome {
    let cmake = probe_dir.program(&["cmake"])?;
    if !probe_dir.libraries.contains(&"cudart") {
        return Err(Stop::Skipped("the toolkit cannot compile cuda_runtime.h".into()));
    }
    c_compiler(probe_dir)?;
    let mut configure = vec!["-S", ".", "-B", "build"];
    if probe_dir.host.variable("CMAKE_GENERATOR").is_none() && probe_dir.program(&["make", "ninja"])?.ends_with("ninja")
    {
        configure.push("-GNinja");
    }
    probe_dir.build(&cmake, &configure)?;
    probe_dir.build(&cmake, &["--build", "build"])?;
    probe_dir.start("build/libraries", &[])
}

fn pkg_config(probe_dir: &ProbeDir) -> Outcome {
    if probe_dir.libraries.is_empty() {
        return Err(Stop::Skipped("the toolkit has no usable library but the driver's".into()));
    }
    build_with_pkg_config(probe_dir, "libraries", &probe_dir.libraries)?;
    probe_dir.start("libraries", &[])
}

fn build_with_pkg_config(probe_dir: &ProbeDir, name: &str, modules: &[&str]) -> Outcome {
    let (pkg_config, compiler) = (probe_dir.program(&["pkg-config", "pkgconf"])?, c_compiler(probe_dir)?);
    // A compiler reads backslashes in a response file just as pkg-config writes them.
    probe_dir.write("flags", &probe_dir.build(&pkg_config, &[&["--cflags", "--libs"], modules].concat())?)?;
    let mut arguments: Vec<&str> = compiler.iter().skip(1).map(String::as_str).collect();
    let source = format!("{name}.c");
    arguments.extend([&source, "-o", name, "@flags"]);
    probe_dir.build(Utf8Path::new(&compiler[0]), &arguments)
}

/// The C compiler's words, such as `ccache gcc`.
fn c_compiler(probe_dir: &ProbeDir) -> Result<Vec<String>, Stop> {
    match probe_dir.host.variable("CC").map(str::trim).filter(|words| !words.is_empty()) {
        Some(path) if Utf8Path::new(path).is_file() => Ok(vec![path.into()]),
        Some(words) => Ok(words.split_whitespace().map(str::to_owned).collect()),
        None if probe_dir.doctor.native_toolkit().is_none() => Err(Stop::Skipped("CC names no cross compiler".into())),
        None => Ok(vec![probe_dir.program(&["cc", "gcc", "clang"])?.into()]),
    }
}

fn kernel(probe_dir: &ProbeDir) -> Outcome {
    let (doctor, toolkit) = (probe_dir.doctor, probe_dir.toolkit);
    let is_usable =
        doctor.driver_libraries.cuda.is_some() && doctor.driver.as_ref().is_ok_and(|it| it.cuda_failure.is_none());
    if !is_usable || doctor.gpus().is_empty() || doctor.native_toolkit().is_none() {
        return Err(Stop::Skipped("there is no GPU that the toolkit's programs can use".into()));
    }
    let Some(nvcc) = &toolkit.nvcc else {
        build_with_pkg_config(probe_dir, "driver", &["cuda"])?;
        return probe_dir.start("driver", &[]);
    };
    let native =
        ArchSpec::Native.resolve_for(&supported_architectures(&toolkit.version, Some(&nvcc.path)), doctor.gpus());
    build_kernel(probe_dir, &native.map_err(|error| Stop::Skipped(error.to_string()))?.gencode())?;
    probe_dir.start("kernel", &["launch"])
}
