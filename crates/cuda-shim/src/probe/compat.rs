//! The compatibility driver that `fix` has put in a prefix. Whether it works depends on the machine, so each asks anew.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::Host;
use cuda_shim_detect::machine::Loader;
use cuda_shim_detect::own_folders::COMPAT_DIR;
use cuda_shim_render::arch::Gpu;

use super::driver::Driver;
use super::gpus::DriverLibraries;

/// The words in the names of GPUs for desks and laptops, on which NVIDIA does not support it.
const NOT_FOR_DATA_CENTRES: [&str; 5] = ["GeForce", "TITAN", "Quadro", "RTX", "GTX"];

/// What `cuInit` returns with no GPU, with a newer kernel module, and on a GPU that it does not support.
const LASTING_STATUSES: [&str; 3] = [" 100", " 803", " 804"];

pub struct CompatDriver {
    /// The folder of its libraries.
    pub folder: Utf8PathBuf,
    /// What it said once started, or why it did not start.
    pub answer: Result<Driver, String>,
}

/// The folder of a prefix's compatibility driver, if it has one.
pub fn folder_in(prefix: &Utf8Path) -> Option<Utf8PathBuf> {
    Some(prefix.join(COMPAT_DIR).join("cuda-compat")).filter(|folder| folder.join("libcuda.so.1").is_file())
}

pub fn is_supported_on(gpu: &Gpu) -> bool {
    gpu.name.contains("Server") || !NOT_FOR_DATA_CENTRES.iter().any(|word| gpu.name.contains(word))
}

/// The folder of the prefix's compatibility driver, if programs on this machine should use it.
pub fn usable_folder(prefix: &Utf8Path, host: &Host) -> Option<Utf8PathBuf> {
    judge(prefix, host).ok().flatten()
}

/// As [`usable_folder`], with an error where another try may give another answer, as when every GPU is busy.
pub fn judge(prefix: &Utf8Path, host: &Host) -> Result<Option<Utf8PathBuf>, String> {
    if folder_in(prefix).is_none() {
        return Ok(None);
    }
    let system = DriverLibraries::find(host, &Loader::new(host, host.platform())).ask(host, false)?;
    let Some(compat) = CompatDriver::probe(prefix, host, &system) else { return Ok(None) };
    match &compat.answer {
        Err(cause) if !LASTING_STATUSES.iter().any(|status| cause.ends_with(status)) => Err(cause.clone()),
        _ => Ok(compat.improving_on(&system).is_some().then_some(compat.folder)),
    }
}

impl CompatDriver {
    /// Starts it in a child process. It states a version even where it cannot work, so only `cuInit` tells.
    pub fn probe(prefix: &Utf8Path, host: &Host, system: &Driver) -> Option<Self> {
        let folder = folder_in(prefix).filter(|_| system.cuda.is_some())?;
        let libraries = DriverLibraries { nvml: None, cuda: Some(folder.join("libcuda.so.1")) };
        let answer = libraries.ask(host, true).and_then(|driver| match &driver.cuda_failure {
            Some(failure) => Err(failure.to_string()),
            None => Ok(driver),
        });
        Some(Self { folder, answer })
    }

    /// Its answer, if it starts and is newer than the system's.
    pub fn improving_on(&self, system: &Driver) -> Option<&Driver> {
        self.answer.as_ref().ok().filter(|compat| compat.cuda > system.cuda && !compat.gpus.is_empty())
    }
}
