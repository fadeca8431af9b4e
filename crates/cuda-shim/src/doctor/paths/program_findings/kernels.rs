//! Whether a program's kernels run on this machine's GPUs and driver.

use camino::Utf8Path;
use cuda_shim_detect::Version;
use cuda_shim_detect::catalog::known_releases;
use cuda_shim_detect::formats::elf::Elf;
use cuda_shim_detect::formats::fatbin::GpuCode;
use cuda_shim_render::Choices;
use cuda_shim_render::arch::{Coverage, Fit, Gpu, Support, describe_code};
use itertools::Itertools;

use crate::doctor::paths::program::{CudaNeed, Program};
use crate::doctor::paths::{PathContext, loading};
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};
use crate::probe::compat;
use crate::remedy::Remedy;

/// Examines the program and each library that it loads, but for CUDA's own. `command` starts the program.
pub(super) fn check(context: &PathContext, program: &Program, needs: &[CudaNeed], command: &str) -> Vec<Finding> {
    let doctor = context.doctor;
    let Some(first_gpu) = doctor.gpus().first() else { return Vec::new() };
    let examined = program.loaded.files[0].path.as_path();
    let with_kernels = files_with_kernels(program, needs);
    let mut findings = Vec::new();
    for gpu in doctor.gpus().iter().unique_by(|gpu| gpu.capability.number()) {
        let coverage = |code: &GpuCode| Coverage::of(code, gpu.capability, doctor.driver_release());
        let some_file_runs = with_kernels.iter().any(|(_, code)| coverage(code) == Coverage::Runs);
        for (path, code) in &with_kernels {
            let name = if *path == examined { context.name } else { path.as_str() };
            // Programs use the first GPU unless told otherwise, and one library of several may be meant for other GPUs.
            let severity = Severity::error_if(gpu == first_gpu && (*path == examined || !some_file_runs));
            let finding = match coverage(code) {
                Coverage::Runs => continue,
                Coverage::NoCode => {
                    let built_with = doctor.toolkit().map(|toolkit| &toolkit.version);
                    Finding::new(FindingCode::NoKernelImage, severity, format!("{name} has no code for {gpu}"))
                        .remedy(rebuild(doctor, gpu, built_with))
                }
                Coverage::NeedsDriver(release) => {
                    let message = format!("{name} has only PTX for {gpu}, and that needs a driver for CUDA {release}");
                    Finding::new(FindingCode::DriverTooOldForPtx, severity, message)
                        .evidence(
                            doctor.driver_release().map(|newest| format!("the driver supports CUDA up to {newest}")),
                        )
                        .remedy(for_newer_ptx(doctor, gpu, &release, command))
                }
            };
            findings.push(finding.evidence([format!("{path} has {}", describe_code(code))]));
        }
    }
    findings
}

fn files_with_kernels<'p>(program: &'p Program, needs: &[CudaNeed]) -> Vec<(&'p Utf8Path, GpuCode)> {
    let paths = program.loaded.files.iter().map(|file| file.path.as_path());
    let own = paths.filter(|path| needs.iter().all(|need| need.path.as_deref() != Some(path)));
    own.filter_map(|path| Some((path, Elf::open(path).ok()?.gpu_code()?))).collect()
}

/// Only `run` gives a program the prefix's compatibility driver.
fn for_newer_ptx(doctor: &DoctorContext, gpu: &Gpu, release: &Version, command: &str) -> Remedy {
    let with_compat = doctor.driver_with_compat().and_then(|driver| driver.cuda.as_ref());
    if with_compat.is_some_and(|newest| newest >= release) {
        return Remedy { note: None, ..loading::run(doctor, command) };
    }
    let rebuild = rebuild(doctor, gpu, Some(release));
    if doctor.prefix.is_some() && doctor.compat.is_none() && compat::is_supported_on(gpu) {
        let fix = doctor.run_time_installer().fix_command().with(["--require", Choices::COMPAT]);
        return rebuild.with_note(format!("or start it with `cuda-shim run`, after: {fix}"));
    }
    rebuild.with_note("or upgrade the driver")
}

/// Names another CUDA release too, if `built_with` makes no machine code that this GPU and its driver run.
fn rebuild(doctor: &DoctorContext, gpu: &Gpu, built_with: Option<&Version>) -> Remedy {
    let driver = doctor.driver_release();
    let knows_gpu = |release: &Version| Support::known(release).fit(gpu.capability) == Fit::Exact;
    let is_enough = |release: &Version| knows_gpu(release) && driver.is_none_or(|it| release.major() <= it.major());
    let newest = known_releases().find(|release| knows_gpu(release) && driver.is_none_or(|it| *release <= it));
    let toolkit = match newest {
        Some(release) if !built_with.is_some_and(is_enough) => format!("CUDA {release} and "),
        _ => String::new(),
    };
    let number = gpu.capability.number();
    Remedy::manual(format!(
        "build it again with {toolkit}-arch=sm_{number}, or in CMake -DCMAKE_CUDA_ARCHITECTURES={number}"
    ))
}
