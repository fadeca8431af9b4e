//! Files that the loader takes for the driver, and that are not this machine's driver.

use crate::probe::driver::{Driver, DriverError};
use crate::remedy::{Remedy, Step};
use crate::ui::CommandLine;
use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::machine::{is_stub_library, real_path};

use super::libraries::is_same_library;
use crate::doctor::remedies::without_folder;
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};

/// Programs link to the first name, and some open the second.
const CUDA_NAMES: [&str; 2] = ["libcuda.so.1", "libcuda.so"];
const NVML_NAMES: [&str; 2] = ["libnvidia-ml.so.1", "libnvidia-ml.so"];
/// Where forward-compatibility packages keep their driver.
const COMPAT_FOLDERS: [&str; 2] = ["compat", "cuda-compat"];

/// `CUDA_ERROR_NO_DEVICE`.
pub(super) const NO_DEVICE: i32 = 100;

/// The status that the driver library failed with.
pub(super) fn cuda_status(driver: &Driver) -> Option<i32> {
    if let Some(DriverError::Call { status, .. }) = driver.cuda_failure { Some(status) } else { None }
}

/// One finding for each folder with stubs that the loader searches.
pub(super) fn stubs(doctor: &DoctorContext) -> Vec<Finding> {
    let names = || CUDA_NAMES.into_iter().chain(NVML_NAMES);
    let folders = doctor.host.folders("LD_LIBRARY_PATH");
    let on_path = folders.iter().flat_map(|folder| names().map(|name| folder.join(name)));
    let mut stubs: Vec<Utf8PathBuf> = on_path.chain(names().filter_map(|name| doctor.loader.find(name))).collect();
    stubs.retain(|path| path.is_file() && is_stub_library(path));
    stubs.sort();
    stubs.dedup();
    let finding = |stubs: &[Utf8PathBuf]| {
        let message =
            "a stub of the driver is on the run-time path; a program that loads it sees no GPU (CUDA error 34)";
        Finding::new(FindingCode::StubOnLoaderPath, Severity::Error, message)
            .evidence(stubs)
            .remedy(hide_from_loader(doctor, stubs))
    };
    stubs.chunk_by(|a, b| a.parent() == b.parent()).map(finding).collect()
}

/// Whether the `libcuda.so.1` that programs get is a stub.
pub(super) fn loads_a_stub(doctor: &DoctorContext) -> bool {
    doctor.driver_libraries.cuda.as_ref().is_some_and(|path| is_stub_library(path))
}

/// A compatibility driver that does not start. It works only with a data-center GPU and an older kernel module.
pub(super) fn compat(doctor: &DoctorContext) -> Option<Finding> {
    let loaded = doctor.driver_libraries.cuda.as_ref()?;
    let real = real_path(loaded).ok()?;
    let is_compat = |path: &Utf8Path| path.iter().rev().take(3).any(|part| COMPAT_FOLDERS.contains(&part));
    if !is_compat(loaded) && !is_compat(&real) {
        return None;
    }
    let failure = match &doctor.driver {
        Ok(driver) if cuda_status(driver) == Some(NO_DEVICE) => None,
        Ok(driver) => driver.cuda_failure.as_ref().map(ToString::to_string),
        Err(cause) => Some(cause.clone()),
    }?;
    let message = "programs load a forward-compatibility driver, which works only with a data-center GPU \
                   and a kernel module older than itself";
    let finding = Finding::new(FindingCode::CompatDriver, Severity::Error, message);
    Some(finding.evidence([real]).evidence([failure]).remedy(hide_from_loader(doctor, std::slice::from_ref(loaded))))
}

pub(super) fn wsl(doctor: &DoctorContext) -> Option<Finding> {
    let windows = Some(doctor.host.system_path("/usr/lib/wsl/lib/libcuda.so.1")).filter(|path| path.is_file())?;
    let loaded = doctor.driver_libraries.cuda.as_ref().filter(|loaded| !is_same_library(loaded, &windows))?;
    let fix = match off_library_path(doctor, loaded) {
        Some(fix) => fix,
        None => {
            then_ldconfig(CommandLine::new(["sudo", "apt", "purge", "libnvidia-compute-*", "nvidia-driver-*"]).into())
        }
    };
    let message = "a Linux driver shadows the one that Windows gives WSL, so programs see no GPU";
    let evidence = [format!("{loaded} wins over {windows}")];
    Some(Finding::new(FindingCode::WslDriverShadowed, Severity::Error, message).evidence(evidence).remedy(fix))
}

/// The command that takes the folder of `path` off `LD_LIBRARY_PATH`, if it is there.
fn off_library_path(doctor: &DoctorContext, path: &Utf8Path) -> Option<Remedy> {
    let folder = doctor.host.folders("LD_LIBRARY_PATH").into_iter().find(|folder| Some(&**folder) == path.parent())?;
    Some(without_folder(doctor.host, "LD_LIBRARY_PATH", &folder))
}

/// The command that hides these files of one folder from the loader.
fn hide_from_loader(doctor: &DoctorContext, files: &[Utf8PathBuf]) -> Remedy {
    let folder = files[0].parent().unwrap_or(&files[0]);
    off_library_path(doctor, &files[0]).unwrap_or_else(|| match folder.file_name() {
        Some(name) if name == "stubs" || COMPAT_FOLDERS.contains(&name) => {
            Remedy::manual(format!("take {folder} out of /etc/ld.so.conf.d, then: sudo ldconfig"))
        }
        _ => then_ldconfig(Step::Delete { paths: files.to_vec(), needs_root: true }.into()),
    })
}

fn then_ldconfig(mut remedy: Remedy) -> Remedy {
    remedy.add(Step::Run { command: CommandLine::new(["sudo", "ldconfig"]) });
    remedy
}
