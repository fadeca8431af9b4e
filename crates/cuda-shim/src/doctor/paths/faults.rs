//! Failures in a log that are not the absence of a file. Where this machine has the cause, its fix is the answer.

use crate::remedy::Remedy;
use cuda_shim_detect::Version;
use cuda_shim_render::arch::{ArchSpec, Support};

use super::{PathContext, loading, missing};
use crate::doctor::FindingCode as Code;
use crate::doctor::context::chosen;
use crate::doctor::log::Fault;
use crate::doctor::{Finding, Severity};

/// The findings that lead a build to another toolkit than the chosen one.
const OTHER_TOOLKIT: [Code; 4] =
    [Code::StaleCmakeCache, Code::StaleMesonBuild, Code::OtherCudaInVariable, Code::OtherCudaOnPath];

const WHERE_ARCHITECTURES_ARE: &str = "-arch, -gencode, CMAKE_CUDA_ARCHITECTURES or TORCH_CUDA_ARCH_LIST";

/// `words` are what the message's pattern captured.
pub(super) fn finding(context: &PathContext, fault: Fault, words: &[String]) -> Finding {
    let error = |code, message: &str| Finding::new(code, Severity::Error, message);
    let with_advice =
        |finding, codes: &[Code], advice: &str| context.explained(finding, codes, || Remedy::manual(advice));
    match fault {
        Fault::TooOldForProject => too_old_for_project(context, words),
        Fault::HostCompilerRejected => context.explained(
            error(Code::HostCompilerRejected, "nvcc rejected the version of its host compiler"),
            &[Code::HostCompilerRejected, Code::HostCompilerMissing],
            || {
                chosen_nvcc(
                    context,
                    "take out any -ccbin or CMAKE_CUDA_HOST_COMPILER of the build's; PyTorch passes $CC",
                )
            },
        ),
        Fault::HostCompilerMissing => context.explained(
            error(Code::HostCompilerMissing, "nvcc could not run its host compiler"),
            &[Code::HostCompilerMissing, Code::HostCompilerRejected],
            || chosen_nvcc(context, "see that any -ccbin of the build's names a C++ compiler"),
        ),
        Fault::GlibcTooNew => context.explained(
            error(Code::GlibcTooNew, "the CUDA headers of the build clash with glibc 2.41 or later, under any gcc"),
            &[Code::GlibcTooNew],
            || chosen_nvcc(context, "glibc 2.41 needs CUDA 13.0 and glibc 2.42 CUDA 13.2, or conda-forge's compilers"),
        ),
        Fault::UnsupportedArchitecture => unsupported_architecture(context, &words[0]),
        Fault::NoNativeArchitecture => error(Code::NoArchitecture, "the build asks for `native`, and found no GPU")
            .advice("configure with `-DCMAKE_CUDA_ARCHITECTURES=80`, or the architecture of the GPU that will run it"),
        Fault::NoTorchArchitecture => error(Code::NoArchitecture, "PyTorch found no GPU to take an architecture from")
            .remedy(
                Remedy::set("TORCH_CUDA_ARCH_LIST", "8.0")
                    .with_note("or that of the GPU that will run it; `cuda-shim install --arch` makes it last"),
            ),
        Fault::NvccFailed => context.explained(
            error(Code::NvccFailed, "CMake found no nvcc that compiles its test program"),
            &[Code::HostCompilerRejected, Code::HostCompilerMissing, Code::GlibcTooNew, Code::MissingComponent],
            || chosen_nvcc(context, "`cuda-shim doctor --build` shows nvcc's own output"),
        ),
        Fault::MixedBuild => context.explained(
            error(Code::MixedRelease, "the build mixed the compiler, tools or headers of two CUDA releases"),
            &[&OTHER_TOOLKIT[..], &[Code::MixedRelease, Code::StrayHeader]].concat(),
            || chosen_nvcc(context, "take any path of another CUDA out of the build's flags"),
        ),
        Fault::TorchMismatch => torch_mismatch(context, words),
        Fault::OtherCudnnLoaded => loading::with_cause_of_other_copy(
            context,
            error(Code::LibraryOfOtherRelease, "another cuDNN was loaded than the program was built with"),
            "YOUR_PROGRAM",
        ),
        Fault::DriverTooOld => with_advice(
            error(Code::DriverTooOld, "the program found no driver, or one that is too old for its CUDA major"),
            &[Code::StubOnLoaderPath, Code::WslDriverShadowed, Code::DriverTooOld],
            &newer_driver(context),
        ),
        Fault::DriverTooOldForPtx => with_advice(
            error(
                Code::DriverTooOldForPtx,
                "the program has no machine code for the GPU, and its PTX is newer than the driver",
            ),
            &[Code::DriverTooOldForPtx],
            &format!("{}, or upgrade the driver", rebuild_for_gpu(context)),
        ),
        Fault::NoKernelImage => with_advice(
            error(Code::NoKernelImage, "the program has no code for the architecture of the GPU")
                .evidence(context.doctor.gpus().iter().map(|gpu| format!("GPU: {gpu}"))),
            &[Code::GpuTooOld, Code::GpuTooNew],
            &format!("{}, or install a build of it for this GPU", rebuild_for_gpu(context)),
        ),
        Fault::StubLoaded => with_advice(
            error(Code::StubLoaded, "the program loaded a stub in place of the driver"),
            &[Code::StubOnLoaderPath],
            "pass the program to `cuda-shim doctor`, which shows the run path that leads to the stub",
        ),
        Fault::NoGpu => with_advice(
            error(Code::NoGpu, "the program found no GPU"),
            &[Code::StubOnLoaderPath, Code::WslDriverShadowed, Code::DriverFailed, Code::NoGpu],
            "run it on a machine with a GPU and NVIDIA's driver; a container needs `docker run --gpus all`",
        ),
        Fault::DriverFailed => with_advice(
            error(Code::DriverFailed, "the driver's libraries and its kernel module are of different versions"),
            &[Code::CompatDriver, Code::DriverFailed],
            "reboot the machine that the program ran on; in a container, take any compat folder off LD_LIBRARY_PATH",
        ),
    }
}

/// Makes the next build use the chosen toolkit's nvcc, and installs that first if there is none.
fn chosen_nvcc(context: &PathContext, note: &str) -> Remedy {
    let doctor = context.doctor;
    let remedy = match doctor.toolkit().and_then(|toolkit| toolkit.nvcc.as_ref()) {
        Some(_) => doctor.activate(),
        None => missing::install(doctor, &Vec::from_iter(&context.lookup.required("nvcc"))),
    };
    remedy.with_note(format!("then build in a new build folder; {note}"))
}

fn unsupported_architecture(context: &PathContext, name: &str) -> Finding {
    let doctor = context.doctor;
    let spec: Option<ArchSpec> = name.parse().ok();
    let refusal = |release: &Version| spec.as_ref()?.resolve_for(&Support::known(release), &[]).err();
    let error = |message: String| Finding::new(Code::UnsupportedArchitecture, Severity::Error, message);
    let take_out = format!("take {name} out of the build's {WHERE_ARCHITECTURES_ARE}");
    let Some(toolkit) = doctor.toolkit().filter(|_| spec.is_some()) else {
        return error(format!("the build's nvcc cannot build for {name}")).advice(take_out);
    };
    let Some(refusal_of_chosen) = refusal(&toolkit.version) else {
        let finding =
            error(format!("the build used another nvcc than the chosen toolkit's, which can build for {name}"));
        let fallback = || chosen_nvcc(context, "a fixed path such as /usr/local/cuda has to become $CUDA_HOME");
        return context.explained(finding.evidence([chosen(toolkit)]), &OTHER_TOOLKIT, fallback);
    };
    let finding = error(refusal_of_chosen.to_string()).evidence([chosen(toolkit)]);
    context.explained(finding, &[Code::UnsupportedArchitecture], || {
        match doctor.switch_release(|release| refusal(release).is_none()) {
            Some(switch) => Remedy::manual(take_out).with_note(format!("or, to keep it: {switch}")),
            None => Remedy::manual(take_out),
        }
    })
}

fn torch_mismatch(context: &PathContext, words: &[String]) -> Finding {
    let (used, of_torch) = (&words[0], &words[1]);
    let message = format!("the build used the nvcc of CUDA {used} with a PyTorch that is built for CUDA {of_torch}");
    let finding = Finding::new(Code::TorchMismatch, Severity::Error, message);
    let torch = Version::leading(of_torch);
    if let Some(own) = context.doctor.prefix.and_then(|prefix| prefix.torch_cuda())
        && torch.as_ref().is_some_and(|torch| torch.release() != own.release())
    {
        return finding
            .evidence([format!("the prefix's PyTorch is built for CUDA {own}, so the build used another")])
            .advice("pass `--no-build-isolation` to pip or uv, so that the build uses the prefix's PyTorch");
    }
    if let Some(toolkit) = context.doctor.toolkit()
        && torch.as_ref().is_none_or(|torch| torch.major() != toolkit.version.major())
    {
        let switch = context.doctor.switch_release(|release| torch.as_ref() == Some(release));
        let advice = || Remedy::manual("activate the environment that has that PyTorch, and run `cuda-shim fix`");
        return context.explained(finding, &[Code::TorchMismatch], || switch.unwrap_or_else(advice));
    }
    finding.remedy(chosen_nvcc(context, "PyTorch takes nvcc from CUDA_HOME"))
}

fn too_old_for_project(context: &PathContext, words: &[String]) -> Finding {
    let (doctor, [package, found, least]) = (context.doctor, words) else {
        unreachable!("the pattern has three words")
    };
    let message = format!("the project needs {package} {least} or later, and the build found {found}");
    let finding = Finding::new(Code::UnmetChoice, Severity::Error, message);
    let addon = context.lookup.cmake_package(package).map(|owner| owner.component);
    let installed = doctor.toolkit().and_then(|toolkit| match &addon {
        Some(addon) => toolkit.component(&addon.name)?.version.clone(),
        None => Some(toolkit.version.clone()),
    });
    let Some(least) = Version::leading(least) else { return finding.advice("install a later version") };
    if installed.is_some_and(|installed| installed.compare_to_bound(&least).is_ge()) {
        return context
            .explained(finding, &OTHER_TOOLKIT, || doctor.activate().with_note("then use a new build folder"));
    }
    let switch = doctor.switch_release(|release| *release >= least.release() && doctor.suits_machine(release));
    match switch.filter(|_| addon.is_none()) {
        Some(switch) => finding.remedy(switch.with_note("then use a new build folder")),
        None => finding.advice(format!("install {package} {least} or later")),
    }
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
