//! A program's failures that are not the absence of a file. Where this machine has the cause, its fix is the answer.

use camino::Utf8Path;
use cuda_shim_render::arch::{Capability, Gpu};

use super::build_faults::{OTHER_TOOLKIT, WHERE_ARCHITECTURES_ARE};
use super::missing::{self, NotFound};
use super::{PathContext, caused_by, loading};
use crate::doctor::log::{RunFault, Sighting, Wanted, WantedKind};
use crate::doctor::{Finding, FindingCode as Code, Severity};
use crate::probe::driver::Driver;
use crate::remedy::{Remedy, pytorch};

/// The findings that keep a Python package from its libraries.
const NOT_LOADED: [Code; 7] = [
    Code::DamagedPackage,
    Code::MissingLibrary,
    Code::LibraryNotLoaded,
    Code::ShadowedLibrary,
    Code::MissingDependency,
    Code::ForeignSublibrary,
    Code::LibraryConflict,
];
/// The findings that leave a program without a GPU.
const NO_GPU: [Code; 8] = [
    Code::StubOnLoaderPath,
    Code::WslDriverShadowed,
    Code::CompatDriver,
    Code::DriverUnresponsive,
    Code::DriverFailed,
    Code::NoGpu,
    Code::DriverTooOld,
    Code::CpuBuild,
];
/// The findings about pieces of different releases.
const MIXTURES: [Code; 6] = [
    Code::TorchMismatch,
    Code::MixedRelease,
    Code::WrongMajor,
    Code::AddonMismatch,
    Code::LibraryConflict,
    Code::ShadowedLibrary,
];

const IN_ITS_ENVIRONMENT: &str = "run `cuda-shim fix --runtime-only` in the environment of the Python that failed";

fn error(code: Code, message: impl Into<String>) -> Finding {
    Finding::new(code, Severity::Error, message)
}

/// `words` are what the message's pattern captured. `None` for a guess that nothing on this machine bears out.
pub(super) fn finding(
    context: &PathContext,
    fault: RunFault,
    words: &[String],
    sighting: &Sighting,
) -> Option<Finding> {
    let doctor = context.doctor;
    let or_advice =
        |finding, causes: &[Code], advice: &str| context.explained(finding, causes, || Remedy::manual(advice));
    let gpus = || doctor.gpus().iter().map(|gpu| format!("GPU: {gpu}"));
    Some(match fault {
        RunFault::OtherCudnnLoaded => loading::with_cause_of_other_copy(
            context,
            error(Code::LibraryOfOtherRelease, "another cuDNN was loaded than the program was built with"),
            "YOUR_PROGRAM",
        ),
        RunFault::MisnamedLibrary => misnamed_library(context, Utf8Path::new(&words[0]), &words[1])?,
        RunFault::LibrariesNotLoaded => or_advice(
            error(Code::MissingLibrary, "a Python package could not load the CUDA libraries that it needs"),
            &NOT_LOADED,
            IN_ITS_ENVIRONMENT,
        ),
        RunFault::PackagesDiffer => packages_differ(context, &words[0]),
        RunFault::VersionsDiffer => {
            let cause = context.cause(&[&MIXTURES[..], &OTHER_TOOLKIT].concat())?;
            caused_by(error(cause.code, "two pieces of CUDA are of different versions"), cause)
        }
        RunFault::CpuTorch => cpu_torch(context),
        RunFault::BuiltWithoutCuda => built_without_cuda(context),
        RunFault::GpuNotInTorch => gpu_not_in_torch(context, &sighting.text),
        RunFault::NoKernelImage => or_advice(
            error(Code::NoKernelImage, "the program has no code for the architecture of the GPU").evidence(gpus()),
            &[Code::UnsupportedGpu, Code::GpuTooOld, Code::GpuTooNew],
            &format!("{}, or install a build of it for this GPU", rebuild_for_gpu(context)),
        ),
        RunFault::NvrtcTooOld => or_advice(
error(Code::GpuTooNew, "the program's NVRTC does not know the architecture of the GPU").evidence(gpus()),
&[Code::UnsupportedGpu, Code::GpuTooNew, Code::GpuTooOld],
"install a build of the package for a CUDA release that supports this GPU"),
RunFault::DriverTooOld => or_advice(
            error(Code::DriverTooOld, "the program found no driver, or one that is too old for its CUDA release"),
            &[Code::StubOnLoaderPath, Code::WslDriverShadowed, Code::DriverTooOld],
            &newer_driver(context),
        ),
        RunFault::DriverTooOldForPtx => or_advice(
            error(Code::DriverTooOldForPtx, "the program's PTX is of a later release than the driver, which cannot compile it"),
            &[Code::DriverTooOldForPtx, Code::DriverTooOld],
            &format!("upgrade the driver; or on a data-centre GPU, run `cuda-shim fix --require compat`; or {}", rebuild_for_gpu(context)),
        ),
        RunFault::StubLoaded => or_advice(
            error(Code::StubLoaded, "the program loaded a stub in place of the driver"),
            &[Code::StubOnLoaderPath],
            "pass the program to `cuda-shim doctor`, which shows the run path that leads to the stub",
        ),
        RunFault::NoGpu => no_gpu(context, sighting.is_guess)?,
        RunFault::NoContainerRuntime => error(Code::NoGpu, "Docker cannot give a container the GPU without NVIDIA's Container Toolkit")
            .advice("install nvidia-container-toolkit, then: sudo nvidia-ctk runtime configure --runtime=docker && sudo systemctl restart docker"),
        RunFault::DriverFailed => or_advice(
            error(Code::DriverFailed, "the driver did not start, as when its libraries and its kernel module are of different versions"),
            &[Code::CompatDriver, Code::DriverFailed, Code::DriverUnresponsive],
            "reboot the machine that the program ran on; in a container, take any compat folder off LD_LIBRARY_PATH",
        ),
    })
}

/// A program says that it cannot use a component, and does not name the file.
pub(super) fn component_not_loaded(context: &PathContext, report: &NotFound) -> Option<Finding> {
    let component = &report.wanted.owner.component;
    let finding = error(Code::LibraryNotFound, format!("the program could not load {}", component.title));
    let finding = finding.evidence([&report.evidence]);
    // A component also fails to load through another that it needs.
    let names_it = |cause: &&Finding| {
        let text = [cause.message.clone(), cause.evidence.concat()].concat().to_lowercase();
        component.needs.iter().chain([&component.name]).any(|name| text.contains(name))
    };
    let mut causes =
        context.of_machine.iter().filter(|it| NOT_LOADED.contains(&it.code) || MIXTURES.contains(&it.code));
    if let Some(cause) = causes.find(|cause| cause.remedy.is_some() && names_it(cause)) {
        return Some(caused_by(finding, cause));
    }
    // NVML is the driver's at run time.
    if component.stub.is_some() {
        return no_gpu(context, true).map(|finding| finding.evidence([&report.evidence]));
    }
    match context.doctor.toolkit().and_then(|toolkit| toolkit.component(&component.name)) {
        Some(_) => Some(finding.remedy(loading::run(context.doctor, "YOUR_PROGRAM"))),
        None => missing::not_installed(context, &[report]),
    }
}

fn no_gpu(context: &PathContext, is_guess: bool) -> Option<Finding> {
    let finding = error(Code::NoGpu, "the program found no GPU");
    if let Some(cause) = context.cause(&NO_GPU) {
        return Some(caused_by(finding, cause));
    }
    if context.doctor.gpus().is_empty() {
        return Some(
            finding.advice(
                "run it on a machine with a GPU and NVIDIA's driver; a container needs `docker run --gpus all`",
            ),
        );
    }
    if let Some(cause) = context.cause(&[Code::MissingLibrary, Code::LibraryNotLoaded]) {
        return Some(caused_by(finding, cause));
    }
    let advice = "this shell sees one, so look where the program ran: CUDA_VISIBLE_DEVICES, or `docker run --gpus all`";
    if is_guess { None } else { Some(finding.advice(advice)) }
}

fn packages_differ(context: &PathContext, extension: &str) -> Finding {
    let finding = error(Code::TorchMismatch, format!("PyTorch and {extension} are built for different CUDA releases"));
    let package = extension.to_lowercase().replace('_', "-");
    let is_about_it = |it: &&Finding| it.code == Code::LibraryConflict && it.message.starts_with(&package);
    if let Some(cause) = context.of_machine.iter().find(is_about_it) {
        return caused_by(finding, cause);
    }
    match pytorch::matching_companions(&context.doctor.installer(), &package) {
        Some(remedy) => finding.remedy(remedy),
        None => {
            finding.advice(format!("install {extension} again, in its build for this PyTorch and its CUDA release"))
        }
    }
}

/// The message names the GPU's architecture, so a machine without that GPU can choose the PyTorch too.
fn gpu_not_in_torch(context: &PathContext, text: &str) -> Finding {
    let finding = error(Code::UnsupportedGpu, "PyTorch has no code for the architecture of the GPU");
    let for_named_gpu = || {
        let number: u32 = text.split_once("capability sm_")?.1.split(' ').next()?.parse().ok()?;
        let gpu = Gpu { name: "GPU".into(), capability: Capability::new(number / 10, number % 10) };
        context.doctor.prefix?.torch_cuda()?;
        pytorch::replacement_for(&context.doctor.installer(), &Driver::default(), &[gpu])
    };
    context.explained(finding, &[Code::UnsupportedGpu], || {
        let advice =
            "install a PyTorch that is built for it: for CUDA 12.8 or later from sm_100 on, or for 12.6 below sm_75";
        for_named_gpu().unwrap_or_else(|| Remedy::manual(advice))
    })
}

fn cpu_torch(context: &PathContext) -> Finding {
    let finding = error(Code::CpuBuild, "the PyTorch that ran is built for the CPU only");
    let own = context.doctor.prefix.and_then(|prefix| Some((prefix.python(), prefix.torch_cuda()?)));
    context.explained(finding, &[Code::CpuBuild], || match own {
        Some((python, release)) => {
            Remedy::manual(format!("run it with {python}, whose PyTorch is built for CUDA {release}"))
        }
        None => {
            Remedy::manual("uninstall torch, and install a build for CUDA: https://pytorch.org/get-started/locally/")
        }
    })
}

fn built_without_cuda(context: &PathContext) -> Finding {
    const REBUILD: &str = "build it again, without a cached wheel; or install its build for CUDA";
    let doctor = context.doctor;
    let finding = error(Code::CpuBuild, "a package or a program was built without CUDA");
    context.explained(finding, &[&NOT_LOADED[..], &[Code::CpuBuild]].concat(), || {
        if doctor.toolkit().is_some_and(|toolkit| toolkit.nvcc.is_some()) {
            return doctor.activate_then(REBUILD);
        }
        missing::install(doctor, &Vec::from_iter(&context.lookup.required("nvcc"))).with_note(format!("then {REBUILD}"))
    })
}

/// `file` has the name of a library that it is not, usually because someone made a link to quiet the loader.
fn misnamed_library(context: &PathContext, file: &Utf8Path, soname: &str) -> Option<Finding> {
    let wanted = Wanted::named(WantedKind::Soname, soname, context.lookup)?;
    let of_absence = loading::findings(context, &[NotFound { wanted, evidence: String::new() }], "YOUR_PROGRAM");
    let supply = of_absence.into_iter().find_map(|finding| finding.remedy)?;
    let message =
        format!("{file} is another release under the name of {soname}, and a link or a copy cannot stand in for it");
    // A log can name any path, so no command to paste deletes it.
    Some(error(Code::LibraryOfOtherRelease, message).remedy(supply.with_note(format!("first delete {file}"))))
}

fn newer_driver(context: &PathContext) -> String {
    match context.doctor.driver_release() {
        Some(newest) => format!("upgrade the driver, or use a build of the program for CUDA {newest} or earlier"),
        None => "install or upgrade the NVIDIA driver; a container gets it from `docker run --gpus all`".into(),
    }
}

fn rebuild_for_gpu(context: &PathContext) -> String {
    let architecture = match context.doctor.gpus().first() {
        Some(gpu) => format!("the GPU's architecture, {}", gpu.capability),
        None => "what `cuda-shim arch` prints beside that GPU".into(),
    };
    format!("build it again with {architecture}, in {WHERE_ARCHITECTURES_ARE}")
}
