//! A build's failures that are not the absence of a file. Where this machine has the cause, its fix is the answer.

use cuda_shim_detect::Version;
use cuda_shim_detect::catalog::release_for;
use cuda_shim_detect::machine::same_file;
use cuda_shim_render::arch::{ArchSpec, Support};

use super::{PathContext, missing};
use crate::doctor::context::chosen;
use crate::doctor::log::{BuildFault, Clue, Fault, LogContents, Symptom};
use crate::doctor::{Finding, FindingCode as Code, Severity};
use crate::remedy::{Remedy, Step};

/// The findings that lead a build to another toolkit than the chosen one.
pub(super) const OTHER_TOOLKIT: [Code; 4] =
    [Code::StaleCmakeCache, Code::StaleMesonBuild, Code::OtherCudaInVariable, Code::OtherCudaOnPath];
const HOST_COMPILER: [Code; 2] = [Code::HostCompilerRejected, Code::HostCompilerMissing];

pub(super) const WHERE_ARCHITECTURES_ARE: &str = "-arch, -gencode, CMAKE_CUDA_ARCHITECTURES or TORCH_CUDA_ARCH_LIST";
const FIXED_PATH: &str = "a fixed path such as /usr/local/cuda has to become $CUDA_HOME";
const OWN_CCBIN: &str = "take out any -ccbin or CMAKE_CUDA_HOST_COMPILER of the build's; PyTorch passes $CC";

fn error(code: Code, message: impl Into<String>) -> Finding {
    Finding::new(code, Severity::Error, message)
}

/// `words` are what the pattern captured of the message, which is `text`. `None` if the set-up is not at fault.
pub(super) fn finding(
    context: &PathContext,
    log: &LogContents,
    fault: BuildFault,
    words: &[String],
    text: &str,
) -> Option<Finding> {
    let or_chosen_nvcc =
        |finding, causes: &[Code], note: &str| context.explained(finding, causes, || chosen_nvcc(context, note));
    Some(match fault {
        BuildFault::TooOldForProject => too_old_for_project(context, &words[0], &words[1], words.get(2))?,
        BuildFault::CxxStandardTooNew => cxx_standard_too_new(context, &words[0]),
        BuildFault::CxxStandardTooOld => {
            with_cxx17(format!("this release's Thrust, CUB and libcu++ need C++{}", words[0]))
        }
        BuildFault::NotInRelease => not_in_release(context, &words[0])?,
        BuildFault::VersionNotRead => version_not_read(&words[0]),
        BuildFault::HostCompilerRejected => or_chosen_nvcc(
            error(Code::HostCompilerRejected, "nvcc rejected the version of its host compiler"),
            &HOST_COMPILER,
            OWN_CCBIN,
        ),
        BuildFault::HostCompilerMissing => or_chosen_nvcc(
            error(Code::HostCompilerMissing, "nvcc could not run its host compiler"),
            &[Code::HostCompilerMissing, Code::HostCompilerRejected],
            "see that any -ccbin of the build's names a C++ compiler",
        ),
        BuildFault::HostHeaders if !log.has_clue(Clue::Cxx11) => or_chosen_nvcc(
            error(Code::HostCompilerRejected, "the host compiler's headers are too new for the build's nvcc"),
            &HOST_COMPILER,
            "take out any -allow-unsupported-compiler or -ccbin, and raise any -std=c++11 to c++17",
        ),
        BuildFault::HostHeaders | BuildFault::HostHeadersUnderCxx11 => {
            with_cxx17("under -std=c++11, nvcc cannot read the headers of gcc 14 or later")
        }
        BuildFault::StdFunctionOfGcc11 => {
            let finding = error(Code::HostCompilerRejected, "gcc 11's headers are too new for an nvcc before 11.6.2");
            needs_release(context, finding, &Version::new([11, 7]))
        }
        BuildFault::GlibcTooNew => or_chosen_nvcc(
            error(Code::GlibcTooNew, "the CUDA headers of the build clash with glibc 2.41 or later, under any gcc"),
            &[Code::GlibcTooNew],
            "glibc 2.41 needs CUDA 13.0 and glibc 2.42 CUDA 13.2, or conda-forge's compilers",
        ),
        BuildFault::UnsupportedArchitecture => unsupported_architecture(context, &words[0]),
        BuildFault::NoCmakeArchitecture => error(Code::NoArchitecture, "the build asks for `native`, and found no GPU")
            .advice("configure with `-DCMAKE_CUDA_ARCHITECTURES=80`, or the architecture of the GPU that will run it"),
        BuildFault::NoTorchArchitecture => no_architecture(context, "PyTorch", "TORCH_CUDA_ARCH_LIST"),
        // It says the same of a GPU that is too old, which no setting mends.
        BuildFault::NoFlashinferArchitecture if !context.doctor.gpus().is_empty() && !text.contains("=[]") => {
            error(Code::UnsupportedGpu, "FlashInfer does not support this GPU, or an architecture that it was given")
                .evidence(context.doctor.gpus().iter().map(|gpu| format!("GPU: {gpu}")))
                .advice("use a newer GPU, or take the older architectures out of FLASHINFER_CUDA_ARCH_LIST")
        }
        BuildFault::NoFlashinferArchitecture => no_architecture(context, "FlashInfer", "FLASHINFER_CUDA_ARCH_LIST"),
        BuildFault::NoArchitecture => {
            error(Code::NoArchitecture, "the build found no GPU to take an architecture from").advice(format!(
                "in place of `native`, give {} in the project's own option, or in {WHERE_ARCHITECTURES_ARE}",
                context
                    .doctor
                    .gpus()
                    .first()
                    .map_or("the architecture to run on, such as 80,".into(), |gpu| gpu.capability.to_string())
            ))
        }
        BuildFault::NvccFailed => nvcc_failed(context, log)?,
        BuildFault::NvccWithoutToolkit => or_chosen_nvcc(
            error(
                Code::MissingComponent,
                format!("nvcc did not find {}, as when it is copied or linked away from its toolkit", words[0]),
            ),
            &[Code::MissingComponent],
            "delete any copy of nvcc or link to it that the build calls",
        ),
        BuildFault::NoVisualStudioToolset => {
            error(Code::NvccFailed, "Visual Studio lacks the integration that NVIDIA's installer adds")
                .advice("configure with `-G Ninja` in a Developer Prompt, which needs none")
        }
        BuildFault::MixedBuild => or_chosen_nvcc(
            error(Code::MixedRelease, "the build mixed the compiler, tools or headers of two CUDA releases"),
            &[&OTHER_TOOLKIT[..], &[Code::MixedRelease, Code::StrayHeader]].concat(),
            "take any path of another CUDA out of the build's flags",
        ),
        BuildFault::PtxasTooOld => ptxas_too_old(context, &words[0], &words[1]),
        BuildFault::TorchMismatch => torch_mismatch(context, words),
        BuildFault::TorchRejectsCompiler => torch_rejects_compiler(context),
        BuildFault::NoNinja => context.explained(
            error(Code::MissingNinja, "PyTorch found no ninja on PATH, and builds extensions with it"),
            &[Code::MissingNinja],
            || no_ninja(context),
        ),
        BuildFault::NoTorch => no_torch(context, log)?,
        BuildFault::NoVirtualCuda => no_virtual_cuda(context, text),
    })
}

/// Makes the next build use the chosen toolkit's nvcc, and installs that first if there is none.
fn chosen_nvcc(context: &PathContext, note: &str) -> Remedy {
    let (doctor, next) = (context.doctor, format!("build in a new build folder; {note}"));
    match doctor.toolkit().and_then(|toolkit| toolkit.nvcc.as_ref()) {
        Some(_) => doctor.activate_then(&next),
        None => missing::install(doctor, &Vec::from_iter(&context.lookup.required("nvcc")))
            .with_note(format!("then {next}")),
    }
}

/// A change of toolkit, and what makes this shell follow it. Without a prefix, the change is an activation itself.
fn followed_here(context: &PathContext, mut switch: Remedy) -> Remedy {
    if context.doctor.prefix.is_some() && !matches!(switch.steps[..], [Step::Manual { .. }]) {
        switch.extend(context.doctor.activate());
    }
    switch.with_note("then use a new build folder")
}

/// `finding`, with the way to an nvcc of release `least` or later.
fn needs_release(context: &PathContext, finding: Finding, least: &Version) -> Finding {
    let doctor = context.doctor;
    if doctor.toolkit().is_some_and(|toolkit| toolkit.version.compare_to_bound(least).is_ge()) {
        return context.explained(finding, &OTHER_TOOLKIT, || chosen_nvcc(context, FIXED_PATH));
    }
    let remedy = match doctor.switch_release(|release| *release >= least.release() && doctor.suits_machine(release)) {
        Some(switch) => followed_here(context, switch),
        None if doctor.toolkit().is_some() => {
            Remedy::manual(format!("upgrade the driver, and move to CUDA {least} or later"))
        }
        None => doctor.installer().fix_command().with(["--cuda", &format!(">={}", least.release())]).into(),
    };
    finding.evidence(doctor.toolkit().map(chosen)).remedy(remedy)
}

fn too_old_for_project(context: &PathContext, package: &str, least: &str, found: Option<&String>) -> Option<Finding> {
    let found = found.map(|found| format!(", and the build found {found}")).unwrap_or_default();
    let finding = error(Code::UnmetChoice, format!("the project needs {package} {least} or later{found}"));
    let least = Version::leading(least)?;
    let Some(addon) = context.lookup.cmake_package(package) else {
        return Some(needs_release(context, finding, &least));
    };
    let installed =
        context.doctor.toolkit().and_then(|toolkit| toolkit.component(&addon.component.name)?.version.as_ref());
    if installed.is_some_and(|installed| installed.compare_to_bound(&least).is_ge()) {
        return Some(
            context.explained(finding, &OTHER_TOOLKIT, || context.doctor.activate_then("use a new build folder")),
        );
    }
    Some(match addon.component.name.as_str() {
        name @ ("cudnn" | "nccl") => {
            finding.remedy(context.doctor.installer().fix_command().with([format!("--{name}"), format!(">={least}")]))
        }
        _ => finding.advice(format!("install {package} {least} or later")),
    })
}

fn cxx_standard_too_new(context: &PathContext, year: &str) -> Finding {
    let finding = error(Code::CxxStandard, format!("the build's nvcc does not know C++{year}"));
    match year {
        "14" | "17" => needs_release(context, finding, &Version::new([11, 0])),
        "20" => needs_release(context, finding, &Version::new([12, 0])),
        _ => finding.advice("give nvcc -std=c++20; in CMake, set CMAKE_CUDA_STANDARD to 20"),
    }
}

/// nvcc takes the last `-std`, so the project need not change.
fn with_cxx17(message: impl Into<String>) -> Finding {
    let append = r#"export NVCC_APPEND_FLAGS="${NVCC_APPEND_FLAGS:-} -std=c++17""#;
    error(Code::CxxStandard, message).remedy(Remedy::manual(append).with_note("or change the project's -std"))
}

/// `name` is one of the runtime's, or a namespace that lacks a member.
fn not_in_release(context: &PathContext, name: &str) -> Option<Finding> {
    let (doctor, toolkit) = (context.doctor, context.doctor.toolkit()?);
    // CUDA 13 dropped much of Thrust and CUB. Before it, the cause is rather a missing #include.
    if !name.contains("cuda") && toolkit.version.major() < 13 {
        return None;
    }
    let message = format!("the code is written for another release than CUDA {}", toolkit.version.release());
    let finding = Finding { likely: true, ..error(Code::NotInRelease, message) };
    Some(context.explained(finding, &[&OTHER_TOOLKIT[..], &[Code::StrayHeader]].concat(), || {
        let command = doctor.installer().fix_command();
        Remedy::manual(format!("choose the release that the project names: {command} --cuda VERSION"))
    }))
}

fn version_not_read(package: &str) -> Finding {
    let message = format!("the project's own Find{package}.cmake found the library, and could not read its version");
    let advice = "delete that file, so that cuda-shim's is used in an activated shell, and use a new build folder";
    let finding = error(Code::OutdatedFindModule, message);
    if package.eq_ignore_ascii_case("cudnn") {
        return finding.advice(format!(
            "make it read cudnn_version.h, which has had the version since cuDNN 8, in place of cudnn.h; or {advice}"
        ));
    }
    finding.advice(advice)
}

fn no_architecture(context: &PathContext, builder: &str, variable: &str) -> Finding {
    let architecture = context.doctor.gpus().first().map_or("8.0".into(), |gpu| gpu.capability.to_string());
    error(Code::NoArchitecture, format!("{builder} found no GPU to take an architecture from")).remedy(
        Remedy::set(variable, architecture)
            .with_note("or that of the GPU that will run it; `cuda-shim install --arch` makes it last"),
    )
}

/// CMake prints nvcc's own message too, which says more where it is known.
fn nvcc_failed(context: &PathContext, log: &LogContents) -> Option<Finding> {
    let says_more =
        |symptom: &Symptom| matches!(symptom, Symptom::Fault(Fault::Build(it), _) if *it != BuildFault::NvccFailed);
    if log.sightings.iter().any(|it| !it.is_guess && says_more(&it.symptom)) {
        return None;
    }
    Some(context.explained(
        error(Code::NvccFailed, "CMake found no nvcc that compiles its test program"),
        &[&HOST_COMPILER[..], &[Code::GlibcTooNew, Code::MissingComponent]].concat(),
        || chosen_nvcc(context, "`cuda-shim doctor --build` shows nvcc's own output"),
    ))
}

fn unsupported_architecture(context: &PathContext, name: &str) -> Finding {
    let doctor = context.doctor;
    let spec: Option<ArchSpec> = name.parse().ok();
    let refusal = |release: &Version| spec.as_ref()?.resolve_for(&Support::known(release), &[]).err();
    let error = |message: String| error(Code::UnsupportedArchitecture, message);
    let take_out = format!("take {name} out of the build's {WHERE_ARCHITECTURES_ARE}");
    let Some(toolkit) = doctor.toolkit().filter(|_| spec.is_some()) else {
        return error(format!("the build's nvcc cannot build for {name}")).advice(take_out);
    };
    let Some(refusal_of_chosen) = refusal(&toolkit.version) else {
        let finding =
            error(format!("the build used another nvcc than the chosen toolkit's, which can build for {name}"));
        return context
            .explained(finding.evidence([chosen(toolkit)]), &OTHER_TOOLKIT, || chosen_nvcc(context, FIXED_PATH));
    };
    let finding = error(refusal_of_chosen.to_string()).evidence([chosen(toolkit)]);
    let builds_it = |release: &Version| refusal(release).is_none();
    if let Some(switch) = doctor.switch_to_installed(builds_it) {
        return finding.remedy(followed_here(context, switch).with_note(format!("or {take_out}")));
    }
    context.explained(finding, &[Code::UnsupportedArchitecture], || match doctor.switch_release(builds_it) {
        Some(switch) => Remedy::manual(take_out).with_note(format!("or, to keep it: {switch}")),
        None => Remedy::manual(take_out),
    })
}

/// The first CUDA release that reads this version of PTX. 8.6 came with 12.7, which was never released.
fn release_of_ptx(ptx: &Version) -> Version {
    let (major, minor) = (ptx.major().saturating_add(4), ptx.minor());
    Version::new([major, if major == 12 && minor >= 6 { minor.saturating_add(1) } else { minor }])
}

fn ptxas_too_old(context: &PathContext, wanted: &str, known: &str) -> Finding {
    let doctor = context.doctor;
    let message = format!("the ptxas that ran reads PTX up to {known}, and got PTX {wanted} from a later compiler");
    let finding = error(Code::MixedRelease, message);
    let least = Version::leading(wanted).map(|ptx| release_of_ptx(&ptx));
    let toolkit = doctor.toolkit();
    if let Some(least) = least.filter(|least| toolkit.is_none_or(|toolkit| toolkit.version.release() < *least)) {
        return needs_release(context, finding, &least);
    }
    let Some(ours) = toolkit.and_then(|toolkit| toolkit.tool("bin/ptxas")) else {
        return finding.remedy(chosen_nvcc(context, "the program takes the first ptxas on PATH"));
    };
    let first = doctor.host.programs("ptxas").next().filter(|first| !same_file(first, &ours));
    let mut remedy = if doctor.has_variables() { Remedy::default() } else { doctor.activate() };
    remedy.extend(Remedy::manual(r#"export PATH="$CUDA_HOME/bin:$PATH""#));
    let finding =
        finding.evidence(first.map(|first| format!("first on PATH: {first}"))).evidence([format!("chosen: {ours}")]);
    context.explained(finding, &[Code::MixedRelease], || remedy)
}

/// `words` are the releases of nvcc and of PyTorch, if the message has them.
fn torch_mismatch(context: &PathContext, words: &[String]) -> Finding {
    let doctor = context.doctor;
    let own = doctor.prefix.and_then(|prefix| prefix.torch_cuda()).map(|it| it.release());
    let (message, torch) = match words {
        [used, of_torch] => (
            format!("the build used the nvcc of CUDA {used} with a PyTorch that is built for CUDA {of_torch}"),
            Version::leading(of_torch).map(|it| it.release()),
        ),
        _ => ("the build used an nvcc of another release than PyTorch is built for".to_owned(), own.clone()),
    };
    let finding = error(Code::TorchMismatch, message);
    if let Some(own) = own.filter(|own| torch.as_ref().is_some_and(|torch| torch != own)) {
        return finding
            .evidence([format!("the prefix's PyTorch is built for CUDA {own}, so the build used another")])
            .advice("pass `--no-build-isolation` to pip or uv, so that the build uses the prefix's PyTorch");
    }
    // Some projects insist on the minor version too.
    if doctor.toolkit().is_some_and(|toolkit| torch != Some(toolkit.version.release())) {
        return context.explained(finding, &[Code::TorchMismatch], || {
            match doctor.switch_release(|release| torch.as_ref() == Some(release)) {
                Some(switch) => followed_here(context, switch),
                None => Remedy::manual(
                    "run `cuda-shim fix` in the environment that has that PyTorch, or install a newer PyTorch",
                ),
            }
        });
    }
    context.explained(finding, &[Code::TorchMismatch], || chosen_nvcc(context, "PyTorch takes nvcc from CUDA_HOME"))
}

fn torch_rejects_compiler(context: &PathContext) -> Finding {
    let message =
        "PyTorch rejected the version of the C++ compiler, by a table of its own that is stricter than nvcc's";
    let accepted =
        context.doctor.resolution().and_then(|it| it.verdicts.torch.replacement().or(it.verdicts.nvcc.replacement()));
    context.explained(error(Code::HostCompilerRejected, message), &HOST_COMPILER, || match accepted {
        Some(compiler) => {
            let mut remedy = Remedy::set("CC", compiler.c.as_str());
            remedy.extend(Remedy::set("CXX", compiler.cxx.as_str()));
            remedy
        }
        None => Remedy::manual("set CC and CXX to a compiler of the versions that the message names"),
    })
}

fn no_ninja(context: &PathContext) -> Remedy {
    match context.doctor.host.programs("ninja").next() {
        Some(ninja) => Remedy::manual(format!("start Python with {ninja} on its PATH, as this shell has it")),
        None if context.doctor.prefix.is_some_and(|prefix| prefix.torch_cuda().is_some()) => {
            context.doctor.installer().provide_tool("ninja")
        }
        None => Remedy::manual("install ninja with pip or conda, in the environment that has that PyTorch"),
    }
}

fn no_torch(context: &PathContext, log: &LogContents) -> Option<Finding> {
    let mut folders = context.doctor.prefix.iter().flat_map(|prefix| &prefix.site_packages);
    let has_torch = folders.any(|folder| folder.join("torch/version.py").is_file());
    let is_isolated = log.has_clue(Clue::IsolatedBuild);
    let flag = "pass `--no-build-isolation` to pip or uv";
    let advice = match (has_torch, is_isolated) {
        (true, _) => flag.to_owned(),
        (false, true) => format!("install PyTorch first, then {flag}"),
        (false, false) => return None,
    };
    let message = "the build imports PyTorch, and ran in an isolated environment that has none";
    Some(Finding { likely: !is_isolated, ..error(Code::IsolatedBuild, message).advice(advice) })
}

fn no_virtual_cuda(context: &PathContext, text: &str) -> Finding {
    const PIXI: &str = "pixi takes `cuda` under [system-requirements]";
    let doctor = context.doctor;
    let bound = text.split_once("__cuda").and_then(|(_, rest)| Version::leading(rest.trim_start().strip_prefix(">=")?));
    if let Some(newest) = doctor.driver_release() {
        return error(
            Code::NoVirtualCuda,
            format!("the packages need a later `__cuda` than the driver's, which is {newest}"),
        )
        .advice(format!("ask the solver for 'cuda-version<={newest}', or upgrade the driver; {PIXI}"));
    }
    let usual = doctor.toolkit().map(|toolkit| toolkit.version.release()).or_else(|| release_for(None, None));
    let release = bound.map(|bound| bound.release()).or(usual).map(|release| release.to_string()).unwrap_or_default();
    error(Code::NoVirtualCuda, "the packages need `__cuda`, which conda's solvers provide only beside a driver").remedy(
        Remedy::set("CONDA_OVERRIDE_CUDA", release)
            .with_note(format!("or the release of the driver that will run them; {PIXI}")),
    )
}
