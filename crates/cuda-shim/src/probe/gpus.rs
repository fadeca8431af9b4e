//! Asks the driver from a child process, so that a driver that hangs or crashes cannot take this one with it.

use std::process::Command;
use std::time::Duration;

use crate::probe::child;
use crate::probe::driver::Driver;
use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::Host;
use cuda_shim_detect::machine::Loader;

/// The seconds that the driver gets. Starting many GPUs without persistence mode can take longer than the default.
pub const TIMEOUT_VARIABLE: &str = "CUDA_SHIM_DRIVER_TIMEOUT";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// The driver's libraries, as a program started from this shell would find them.
pub struct DriverLibraries {
    pub nvml: Option<Utf8PathBuf>,
    pub cuda: Option<Utf8PathBuf>,
}

impl DriverLibraries {
    pub fn find(host: &Host, loader: &Loader) -> Self {
        let find = |soname: &str, dll: &str| {
            if host.platform().is_windows() {
                let system = Utf8Path::new(host.variable("SystemRoot")?).join("System32");
                return Some(system.join(dll)).filter(|path| path.is_file());
            }
            loader.resolve(soname, &[]).map(|(path, _)| path)
        };
        Self { nvml: find("libnvidia-ml.so.1", "nvml.dll"), cuda: find("libcuda.so.1", "nvcuda.dll") }
    }

    /// The driver's answer, or how the asking went wrong. With no library, no process is started.
    pub fn ask(&self, host: &Host, initialize: bool) -> std::result::Result<Driver, String> {
        if self.nvml.is_none() && self.cuda.is_none() {
            return Ok(Driver::default());
        }
        let not_started = |error| format!("the driver could not be asked: {error}");
        let mut command = Command::new(std::env::current_exe().map_err(not_started)?);
        command.arg("ask-driver").args(initialize.then_some("--initialize"));
        command.args(self.nvml.iter().map(|path| format!("--nvml={path}")));
        command.args(self.cuda.iter().map(|path| format!("--cuda={path}")));

        let limit = timeout(host);
        let output = child::output_within(&mut command, limit).map_err(not_started)?;
        let output = output.ok_or_else(|| format!("the driver did not answer within {limit:?}"))?;
        // A driver may print lines of its own, before or after the answer.
        let answer = String::from_utf8_lossy(&output.stdout).lines().find_map(|line| serde_json::from_str(line).ok());
        answer.ok_or_else(|| format!("the driver crashed the process that asked it ({})", output.status))
    }
}

pub fn timeout(host: &Host) -> Duration {
    host.duration(TIMEOUT_VARIABLE).unwrap_or(DEFAULT_TIMEOUT)
}
