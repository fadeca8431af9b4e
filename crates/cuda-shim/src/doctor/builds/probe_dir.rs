//! A temporary folder with the probes' sources, and the variables that activation would give.

use std::process::Command;
use std::time::Duration;

use crate::probe::child;
use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::{Host, Toolkit};
use cuda_shim_render::activation::{self, Operation};
use cuda_shim_render::text;
use serde::Serialize;
use tempfile::TempDir;

use super::Stop;
use crate::doctor::DoctorContext;
use crate::probe::gpus;
use crate::resolve::output_dir;
use crate::resolve::resolution::Resolution;
use crate::ui::failure;

/// Far more than any probe takes to compile.
const BUILD_LIMIT: Duration = Duration::from_secs(300);
/// The lines of a failed step's output that are shown.
const SHOWN_LINES: usize = 12;

/// The libraries that the probes try where the toolkit has them: name, CMake package and target.
const LIBRARIES: [(&str, Option<&str>, &str); 5] = [
    ("cudart", None, "CUDA::cudart"),
    ("cublas", None, "CUDA::cublas"),
    ("nvrtc", None, "CUDA::nvrtc"),
    ("cudnn", Some("CUDNN"), "CUDNN::cudnn"),
    ("nccl", Some("NCCL"), "NCCL::nccl"),
];

#[derive(Serialize)]
struct Sources<'a> {
    release: String,
    has_nvcc: bool,
    names: &'a [&'a str],
    libraries: Vec<Library<'a>>,
}

#[derive(Serialize)]
struct Library<'a> {
    header: &'a str,
    package: Option<&'a str>,
    target: &'a str,
}

pub struct ProbeDir<'a> {
    pub doctor: &'a DoctorContext<'a>,
    pub toolkit: &'a Toolkit,
    /// The names of the libraries that `libraries.c` uses.
    pub libraries: Vec<&'static str>,
    /// The machine as it is after activation.
    pub host: Host,
    folder: TempDir,
}

impl<'a> ProbeDir<'a> {
    pub fn new(doctor: &'a DoctorContext<'a>, resolution: &'a Resolution) -> failure::Result<Self> {
        let toolkit = &resolution.toolkit;
        let rendered = output_dir::prepare(doctor.command, &doctor.effective, resolution)?;
        let host = activated(doctor, &rendered.operations);

        // Every header but NVRTC's includes the runtime's.
        let has_runtime = ["cudart", "crt"].iter().all(|name| toolkit.component(name).is_some());
        let (mut names, mut libraries) = (Vec::new(), Vec::new());
        for (name, package, target) in LIBRARIES.into_iter().filter(|(name, ..)| has_runtime || *name == "nvrtc") {
            let is_shared = toolkit.library(name).is_some_and(|library| !library.is_static());
            let header = toolkit.component(name).and_then(|component| component.spec.header.as_deref());
            if let Some(header) = header.filter(|_| is_shared) {
                names.push(name);
                libraries.push(Library { header, package, target });
            }
        }

        let folder = tempfile::Builder::new().prefix("cuda-shim-probe").tempdir()?;
        let release = toolkit.version.release().to_string();
        let sources = Sources { release, has_nvcc: toolkit.nvcc.is_some(), names: &names, libraries };
        let same = ["libraries.c", "kernel.cu", "driver.c"].map(|name| (name, name));
        for (template, file) in same.into_iter().chain([("project.cmake", "CMakeLists.txt")]) {
            fs_err::write(folder.path().join(file), text::render(&format!("probes/{template}"), &sources)?)?;
        }
        Ok(Self { doctor, toolkit, libraries: names, host, folder })
    }

    /// The first of these programs that is on `PATH`.
    pub fn program(&self, names: &[&str]) -> Result<Utf8PathBuf, Stop> {
        let found = names.iter().find_map(|name| self.host.programs(name).next());
        found.ok_or_else(|| Stop::Skipped(format!("{} is not on PATH", names[0])))
    }

    pub fn write(&self, name: &str, contents: &str) -> Result<(), Stop> {
        let written = fs_err::write(self.folder.path().join(name), contents);
        written.map_err(|error| Stop::Failed { step: format!("writing {name}"), output: vec![error.to_string()] })
    }

    /// Runs a build tool, and gives what it printed.
    pub fn build(&self, program: &Utf8Path, arguments: &[&str]) -> Result<String, Stop> {
        self.step(Command::new(program), program.file_name().unwrap_or_default(), arguments, BUILD_LIMIT)
    }

    /// Runs a program that a probe has built, and gives what it printed.
    pub fn start(&self, name: &str, arguments: &[&str]) -> Result<String, Stop> {
        if self.doctor.native_toolkit().is_none() {
            return Ok(format!("built for {}, and not run", self.toolkit.platform));
        }
        // Even asking the runtime for its version may load the driver.
        if self.doctor.driver.is_err() {
            return Ok("built, and not run since the driver does not answer".into());
        }
        // The program may start CUDA and run a kernel, which takes longer than a query of the driver.
        let limit = gpus::timeout(&self.host).saturating_mul(6);
        self.step(Command::new(self.folder.path().join(name)), name, arguments, limit)
    }

    fn step(&self, mut command: Command, name: &str, arguments: &[&str], limit: Duration) -> Result<String, Stop> {
        command.args(arguments).env_clear().envs(self.host.os_variables()).current_dir(&self.folder);
        let output = match child::output_within(&mut command, limit) {
            Ok(Some(output)) if output.status.success() => {
                return Ok(String::from_utf8_lossy(&output.stdout).trim().into());
            }
            Ok(Some(output)) => {
                let log = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
                excerpt(&log.join("\n")).into_iter().chain([output.status.to_string()]).collect()
            }
            Ok(None) => vec![format!("it did not end within {limit:?}")],
            Err(error) => vec![error.to_string()],
        };
        Err(Stop::Failed { step: [&[name], arguments].concat().join(" "), output })
    }
}

/// This machine, with the variables that `operations` leave.
fn activated(doctor: &DoctorContext, operations: &[Operation]) -> Host {
    let mut host = doctor.host.clone();
    for (name, value) in activation::os_variables(doctor.command.prefix_path(), operations, doctor.host) {
        host.set_variable(&name, value);
    }
    host
}

/// The lines from the first error on. Without one, the last lines.
fn excerpt(log: &str) -> Vec<String> {
    let lines: Vec<&str> = log.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    let is_error = |line: &&str| {
        ["error:", "error ", "fatal", "undefined", "cannot find"].iter().any(|word| line.to_lowercase().contains(word))
    };
    let first = lines.iter().position(is_error).unwrap_or(lines.len().saturating_sub(SHOWN_LINES));
    lines[first..].iter().take(SHOWN_LINES).map(|line| (*line).to_owned()).collect()
}
