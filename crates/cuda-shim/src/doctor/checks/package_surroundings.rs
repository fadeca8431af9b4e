//! What some Python packages need besides libraries: CUDA's headers, or no second runtime within reach.

use camino::Utf8PathBuf;
use cuda_shim_detect::catalog::CudaLibrary;
use cuda_shim_detect::packages::PackageNeeds;

use cuda_shim_detect::{Defect, Need, Problem};
use cuda_shim_render::paths::PYTHON_HOOK_PACKAGE;
use itertools::Itertools;

use super::packages::title;
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};
use crate::remedy::wheel_manager::WheelManager;
use crate::remedy::{Package, Remedy};

/// Shows that a folder has the runtime's headers.
const RUNTIME_HEADER: &str = "cuda_runtime.h";
/// cuDNN's frontend does not look for an earlier runtime.
const FIRST_TRIED_MAJOR: u32 = 12;

/// A package that compiles kernels with NVRTC as it runs, and finds no headers for them.
pub(super) fn missing_headers(doctor: &DoctorContext, needs: &PackageNeeds) -> Option<Finding> {
    let (mut folders, major) = (needs.package.header_folders()?, needs.major?);
    let toolkit = doctor.toolkit().filter(|toolkit| toolkit.version.major() == major);
    let has_hook = doctor.prefix?.site_packages.iter().any(|folder| folder.join(PYTHON_HOOK_PACKAGE).is_dir());
    let named = ["CUDA_HOME", "CUDA_PATH"].into_iter().find_map(|name| doctor.host.variable(name));
    folders.push(named.map_or_else(|| doctor.host.system_path("/usr/local/cuda"), Utf8PathBuf::from).join("include"));
    // The hook sets `CUDA_HOME`, and `fix` writes the hook after it has examined the prefix.
    let gets_toolkit = toolkit.is_some() && (doctor.has_aim || (has_hook && named.is_none()));
    if gets_toolkit || folders.iter().any(|folder| folder.join(RUNTIME_HEADER).is_file()) {
        return None;
    }
    let remedy = match &doctor.detection.toolkit {
        Ok(_) if toolkit.is_some() && named.is_some() => doctor.activate(),
        Ok(_) if toolkit.is_some() => doctor.install_again().into(),
        Ok(_) => Remedy::manual(format!("set CUDA_HOME to a toolkit of CUDA {major}")),
        Err(problem) => provide_headers(doctor, problem),
    };
    let message =
        format!("{} compiles kernels as it runs, and finds no headers of CUDA {major} for them", title(needs));
    let evidence = folders.iter().map(|folder| format!("no {RUNTIME_HEADER} in {folder}"));
    Some(Finding::new(FindingCode::MissingLibrary, Severity::Error, message).evidence(evidence).remedy(remedy))
}

/// Where nothing is compiled, the lack of a toolkit asks for no component, and the headers come with the runtime.
fn provide_headers(doctor: &DoctorContext, problem: &Problem) -> Remedy {
    let mut problem = problem.clone();
    for shortfall in problem.shortfalls.iter_mut().filter(|shortfall| shortfall.source.is_none()) {
        shortfall.needs = vec![Need::new("cudart", Defect::Missing)];
    }
    doctor.run_time_installer().remedy(&problem)
}

/// A package that opens the runtime of each major by name, and aborts if it gets two.
pub(super) fn two_runtimes(doctor: &DoctorContext, needs: &PackageNeeds) -> Option<Finding> {
    let fixed = needs.package.aborts_on_two_runtimes_before()?;
    let is_tried =
        |library: &CudaLibrary| library.component.name == "cudart" && library.abi.major() >= FIRST_TRIED_MAJOR;
    let names = doctor.loader.names_starting_with("libcudart.so.");
    let sonames = names.iter().filter_map(|name| CudaLibrary::named(name));
    let sonames = sonames.filter(|it| is_tried(it) && it.soname == format!("libcudart.so.{}", it.abi.major()));
    let by_loader = sonames.filter_map(|it| Some((it.abi.major(), doctor.loader.resolve(&it.soname, &[])?.0)));
    // A runtime that a package has loaded opens by its name too.
    let of_packages =
        doctor.package_needs().iter().flat_map(|other| &other.libraries).filter(|it| is_tried(&it.library));
    let of_packages = of_packages.filter_map(|needed| Some((needed.library.abi.major(), needed.file.clone()?)));

    let runtimes: Vec<_> = by_loader.chain(of_packages).unique_by(|(major, _)| *major).collect();
    if runtimes.len() < 2 {
        return None;
    }
    let message = format!("{} aborts where the runtimes of two CUDA majors can be opened", title(needs));
    let upgrade = Package::new(&needs.package.name, format!(">={fixed}"));
    let finding = Finding::new(FindingCode::LibraryConflict, Severity::Error, message);
    let finding = finding.evidence(runtimes.iter().map(|(_, path)| path));
    Some(finding.remedy(WheelManager::of(doctor.host, doctor.prefix?).install(&[upgrade])))
}
