//! The messages that are recognised, and what each means.

use Meaning::{Build, Hints, Lacks, LacksComponent, Run};
use cuda_shim_detect::catalog::Lookup;

use super::symptom::WantedKind::{self, *};
use super::symptom::{BuildFault, Clue, Fault, RunFault, Symptom, Wanted, cmake_package};

/// Each message as a [pattern](super::pattern) of the [plain text](super::window). docs/errors.md shows every one.
pub const MESSAGES: &[(&str, Meaning)] = &[
    // Compilers: gcc, clang, MSVC and NVRTC.
    ("fatal error: {}: No such file or directory", Lacks(Header)),
    ("fatal error: '{}' file not found", Lacks(Header)),
    ("Cannot open include file: '{}'", Lacks(Header)),
    ("cannot open source file '{}'", Lacks(Header)),
    ("cannot find CUDA installation", LacksComponent("nvcc", Package)),
    // Linkers: bfd and gold, lld, and MSVC's.
    ("cannot find -l{}", Lacks(Library)),
    ("unable to find library -l{}", Lacks(Library)),
    ("cannot open input file '{}.lib'", Lacks(Library)),
    // CUDA's functions are C's, so a name with a list of parameters is the project's.
    ("undefined reference to '{}'", Lacks(LinkedSymbol)),
    ("undefined reference to '{}@", Lacks(LinkedSymbol)),
    ("error: undefined symbol: {} ", Lacks(LinkedSymbol)),
    ("unresolved external symbol {}", Lacks(LinkedSymbol)),
    ("warning: {}, needed by {..}not found", Lacks(Soname)),
    // Shells, make and Python.
    ("{}: command not found", Lacks(Tool)),
    ("command not found: {}", Lacks(Tool)),
    ("{}: not found", Lacks(Tool)),
    ("{}: No such file or directory", Lacks(Tool)),
    ("No such file or directory: '{}'", Lacks(Tool)),
    ("command '{}' failed: No such file", Lacks(Tool)),
    ("No rule to make target '{}'", Lacks(Library)),
    // CMake.
    ("Could NOT find {} (missing:", Lacks(CmakePackage)),
    ("Could not find a package configuration file provided by '{}'", Lacks(CmakePackage)),
    ("FindCUDAToolkit.cmake:{} (message): Could not find", LacksComponent("cudart", Package)),
    ("CUDACompiler.cmake:{} (message): Could not find nvcc", LacksComponent("nvcc", Package)),
    ("Failed to find nvcc", LacksComponent("nvcc", Package)),
    ("No CMAKE_CUDA_COMPILER could be found", LacksComponent("nvcc", Package)),
    ("environment variable CUDACXX: ", LacksComponent("nvcc", Package)),
    ("Specify CUDA_TOOLKIT_ROOT_DIR", LacksComponent("nvcc", Package)),
    ("Failed to find nvToolsExt", LacksComponent("nvtx", Package)),
    ("links to: {} but the target was not found", Lacks(CmakeTarget)),
    ("links to target '{}' but the target was not found", Lacks(CmakeTarget)),
    ("contains: {} but the target was not found", Lacks(CmakeTarget)),
    ("{} linked by target '", Lacks(CmakeVariable)),
    ("{} (ADVANCED) linked by target '", Lacks(CmakeVariable)),
    ("using the following names: {}", Lacks(Package)),
    ("{} is not installed. To install it", Lacks(Package)),
    (
        "Could NOT find {}: Found unsuitable version '{}', but required is at least '{}'",
        Build(BuildFault::TooOldForProject),
    ),
    ("Could NOT find {}: Found unsuitable version '..'", Build(BuildFault::VersionNotRead)),
    ("Could NOT find {}: Found unsuitable version ''", Build(BuildFault::VersionNotRead)),
    // pkg-config and Meson.
    ("Package {} was not found in the pkg-config search path", Lacks(PcFile)),
    ("Package '{}'{..}not found", Lacks(PcFile)),
    ("No package '{}' found", Lacks(PcFile)),
    ("ERROR: Dependency '{}' not found", Lacks(PcFile)),
    ("shared or static library '{}' not found", Lacks(Package)),
    ("Couldn't find requested CUDA module '{}'", Lacks(Package)),
    ("Please specify the desired CUDA Toolkit version", LacksComponent("cudart", Package)),
    // nvcc and its host compiler.
    ("unsupported GNU version!", Build(BuildFault::HostCompilerRejected)),
    ("unsupported clang version!", Build(BuildFault::HostCompilerRejected)),
    ("unsupported Microsoft Visual Studio version!", Build(BuildFault::HostCompilerRejected)),
    ("Failed to preprocess host compiler properties", Build(BuildFault::HostCompilerMissing)),
    ("Cannot find compiler 'cl.exe' in PATH", Build(BuildFault::HostCompilerMissing)),
    // The `FILE(LINE): error:` is nvcc's own form, and these files are the host compiler's.
    ("c++config.h({}): error:", Build(BuildFault::HostHeaders)),
    ("type_traits({}): error: type name is not allowed", Build(BuildFault::HostHeaders)),
    ("type_traits({}): error: identifier '__", Build(BuildFault::HostHeaders)),
    ("intrin.h({}): error: identifier '__", Build(BuildFault::HostHeaders)),
    ("error: identifier '_Float{}' is undefined", Build(BuildFault::HostHeaders)),
    (
        "type_traits({}): error: '__{}' is not a function or static data member",
        Build(BuildFault::HostHeadersUnderCxx11),
    ),
    ("std_function.h:{} error: parameter packs not expanded", Build(BuildFault::StdFunctionOfGcc11)),
    ("Value 'c++{}' is not defined for option 'std'", Build(BuildFault::CxxStandardTooNew)),
    ("requires at least C++{} Define CCCL_IGNORE", Build(BuildFault::CxxStandardTooOld)),
    ("error: identifier '{}' is undefined", Build(BuildFault::NotInRelease)),
    ("error: class '{}' has no member", Build(BuildFault::NotInRelease)),
    ("error: namespace '{}' has no member", Build(BuildFault::NotInRelease)),
    ("-std=c++11", Hints(Clue::Cxx11)),
    ("exception specification is incompatible with that of previous function '{}", Build(BuildFault::GlibcTooNew)),
    ("Unsupported gpu architecture '{}'", Build(BuildFault::UnsupportedArchitecture)),
    ("Value '{}' is not defined for option 'gpu-", Build(BuildFault::UnsupportedArchitecture)),
    ("does not support .target {}", Build(BuildFault::UnsupportedArchitecture)),
    ("CUDA_ARCHITECTURES is set to 'native', but no", Build(BuildFault::NoCmakeArchitecture)),
    ("Unsupported gpu architecture 'compute_'", Build(BuildFault::NoCmakeArchitecture)),
    ("Unsupported gpu architecture 'compute_No", Build(BuildFault::NoArchitecture)),
    ("Failed to detect a default CUDA architecture", Build(BuildFault::NvccFailed)),
    ("CMAKE_CUDA_ARCHITECTURES must be non-empty if set", Build(BuildFault::NvccFailed)),
    ("nvcc' is not able to compile a simple test program", Build(BuildFault::NvccFailed)),
    ("CMakeCUDACompilerId.cu' failed", Build(BuildFault::NvccFailed)),
    ("No CUDA toolset found", Build(BuildFault::NoVisualStudioToolset)),
    ("CUDA compiler and CUDA toolkit headers are incompatible", Build(BuildFault::MixedBuild)),
    ("Unsupported .version {}; current version is '{}'", Build(BuildFault::PtxasTooOld)),
    ("Found two conflicting CUDA", Build(BuildFault::MixedBuild)),
    ("' newer than toolkit (", Build(BuildFault::MixedBuild)),
    ("macro '__cudaLaunch' ", Build(BuildFault::MixedBuild)),
    // cuda-shim's own guards.
    ("This project's nvcc is {} (", Build(BuildFault::MixedBuild)),
    ("and this nvcc is of another release", Build(BuildFault::MixedBuild)),
    ("This build was configured for another release than CUDA", Build(BuildFault::MixedBuild)),
    // Python packages that compile.
    ("CUDA_HOME environment variable is not set", LacksComponent("nvcc", Tool)),
    ("The detected CUDA version ({}) mismatches the version {..}PyTorch ({})", Build(BuildFault::TorchMismatch)),
    // PyTorch 2.8 prints the format string and its arguments separately.
    ("The detected CUDA version (%s) {..}versions.', '{}', '{}'", Build(BuildFault::TorchMismatch)),
    (
        "Installed CUDA version {} does not match the version torch was compiled with {}",
        Build(BuildFault::TorchMismatch),
    ),
    ("does not match the version used to compile Pytorch binaries", Build(BuildFault::TorchMismatch)),
    ("than the maximum required version by CUDA", Build(BuildFault::TorchRejectsCompiler)),
    ("than the minimum required version by CUDA", Build(BuildFault::TorchRejectsCompiler)),
    ("Ninja is required to load C++ extensions", Build(BuildFault::NoNinja)),
    ("No module named 'torch'", Build(BuildFault::NoTorch)),
    ("Getting requirements to build", Hints(Clue::IsolatedBuild)),
    ("get_requires_for_build_", Hints(Clue::IsolatedBuild)),
    ("No CUDA runtime is found, using CUDA_HOME", Hints(Clue::Routine)),
    ("arch_list[-1] += '+PTX'", Build(BuildFault::NoTorchArchitecture)),
    ("FlashInfer requires GPUs with sm", Build(BuildFault::NoFlashinferArchitecture)),
    ("libdevice not found at", LacksComponent("nvvm", Tool)),
    // conda, mamba and pixi.
    ("nothing provides __cuda", Build(BuildFault::NoVirtualCuda)),
    ("__cuda{..}, which is missing on the system", Build(BuildFault::NoVirtualCuda)),
    ("__cuda{..}for which no candidates were found", Build(BuildFault::NoVirtualCuda)),
    ("Virtual package '__cuda", Build(BuildFault::NoVirtualCuda)),
    ("::__cuda==", Build(BuildFault::NoVirtualCuda)),
    // The loader, and libraries that open others.
    ("{}: cannot open shared object file", Lacks(Soname)),
    ("Library {} is not found or cannot be loaded", Lacks(Soname)),
    ("Unable to load any of {..}, {..}, {}, lib", Lacks(Soname)),
    ("nvrtc: error: failed to load builtins", LacksComponent("nvrtc", LoadedComponent)),
    ("nvrtc: error: failed to open {}", Lacks(Soname)),
    ("{}: undefined symbol: {}", Lacks(LoadedSymbol)),
    ("symbol {}, version {} not defined in file", Lacks(LoadedSymbol)),
    ("symbol {} version {} not defined in file", Lacks(LoadedSymbol)),
    ("{}: version '{}' not found (required by", Run(RunFault::MisnamedLibrary)),
    ("cuDNN version incompatibility", Run(RunFault::OtherCudnnLoaded)),
    ("Loaded runtime CuDNN library", Run(RunFault::OtherCudnnLoaded)),
    ("CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH", Run(RunFault::OtherCudnnLoaded)),
    // Python packages that run.
    ("Cannot dlopen some GPU libraries", Run(RunFault::LibrariesNotLoaded)),
    ("Failed to create CUDAExecutionProvider", Run(RunFault::LibrariesNotLoaded)),
    ("CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED", Run(RunFault::LibrariesNotLoaded)),
    ("PyTorch and {} were compiled with different CUDA", Run(RunFault::PackagesDiffer)),
    ("Torch not compiled with CUDA enabled", Run(RunFault::CpuTorch)),
    ("PyTorch is not linked with support for cuda", Run(RunFault::CpuTorch)),
    ("a CUDA-enabled jaxlib is not installed", Run(RunFault::BuiltWithoutCuda)),
    ("is not compatible with the current PyTorch installation", Run(RunFault::GpuNotInTorch)),
    ("PyTorch no longer supports this GPU", Run(RunFault::GpuNotInTorch)),
    ("Unknown CUDA arch ({}) or GPU not supported", Run(RunFault::GpuNotInTorch)),
    // The driver.
    ("CUDA driver version is insufficient for CUDA runtime version", Run(RunFault::DriverTooOld)),
    ("The NVIDIA driver on your system is too old", Run(RunFault::DriverTooOld)),
    ("cudaErrorInsufficientDriver", Run(RunFault::DriverTooOld)),
    ("unsatisfied condition: cuda>=", Run(RunFault::DriverTooOld)),
    ("the provided PTX was compiled with an unsupported toolchain", Run(RunFault::DriverTooOldForPtx)),
    ("CUDA_ERROR_UNSUPPORTED_PTX_VERSION", Run(RunFault::DriverTooOldForPtx)),
    ("ptxas application ptx input{..}Unsupported .version", Run(RunFault::DriverTooOldForPtx)),
    ("no kernel image is available for execution on the device", Run(RunFault::NoKernelImage)),
    ("invalid device function", Run(RunFault::NoKernelImage)),
    ("nvrtc: error: invalid value for --gpu-architecture", Run(RunFault::NvrtcTooOld)),
    ("CUDA_ERROR_NO_BINARY_FOR_GPU", Run(RunFault::NoKernelImage)),
    ("CUDA driver is a stub library", Run(RunFault::StubLoaded)),
    ("no CUDA-capable device is detected", Run(RunFault::NoGpu)),
    ("Found no NVIDIA driver on your system", Run(RunFault::NoGpu)),
    ("all to cuInit", Run(RunFault::NoGpu)),
    ("CUDA_ERROR_NO_DEVICE", Run(RunFault::NoGpu)),
    ("could not select device driver {..}with capabilities: [[gpu]]", Run(RunFault::NoContainerRuntime)),
    ("Driver/library version mismatch", Run(RunFault::DriverFailed)),
    ("system has unsupported display driver / cuda driver combination", Run(RunFault::DriverFailed)),
    ("CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", Run(RunFault::DriverFailed)),
    ("CUDA unknown error", Run(RunFault::DriverFailed)),
    (": system not yet initialized", Run(RunFault::DriverFailed)),
    ("forward compatibility was attempted on non supported HW", Run(RunFault::DriverFailed)),
];

/// What a message says.
#[derive(Clone, Copy)]
pub enum Meaning {
    /// The captured name was not found.
    Lacks(WantedKind),
    /// This component was not found.
    LacksComponent(&'static str, WantedKind),
    Build(BuildFault),
    Run(RunFault),
    Hints(Clue),
}

/// The functions that CUDA's headers and glibc's both declare.
const CLASHING_FUNCTIONS: [&str; 3] = ["cospi", "sinpi", "rsqrt"];

/// The programs that only nvcc starts, and that it finds from its own place.
const NVCCS_HELPERS: [&str; 2] = ["cicc", "cudafe++"];

impl Meaning {
    /// What the message shows, unless it is about other software.
    pub(super) fn symptom(self, mut words: Vec<String>, lookup: &Lookup) -> Option<Symptom> {
        let is_about_cuda = match self {
            Build(BuildFault::GlibcTooNew) => CLASHING_FUNCTIONS.iter().any(|name| words[0].starts_with(name)),
            Build(BuildFault::TooOldForProject) => !words[1].is_empty() && cmake_package(&words[0], lookup).is_some(),
            Build(BuildFault::VersionNotRead) => cmake_package(&words[0], lookup).is_some(),
            Build(BuildFault::UnsupportedArchitecture) => words[0].contains(|c: char| c.is_ascii_digit()),
            // nvcc includes the runtime's header by itself, so none of its names is missing for lack of an #include.
            Build(BuildFault::NotInRelease) => {
                ["thrust", "cub"].contains(&words[0].as_str())
                    || Wanted::named(LinkedSymbol, &words[0], lookup)
                        .is_some_and(|it| it.owner.component.name == "cudart")
            }
            Run(RunFault::MisnamedLibrary) => words.iter().all(|word| Wanted::named(Soname, word, lookup).is_some()),
            // lld's `error: undefined symbol` has its own pattern.
            Lacks(LoadedSymbol) => words[0] != "error",
            _ => true,
        };
        match self {
            _ if !is_about_cuda => None,
            Build(fault) => {
                // CMake names the version that it found before the one that is needed.
                if fault == BuildFault::TooOldForProject {
                    words.swap(1, 2);
                }
                Some(Symptom::Fault(Fault::Build(fault), words))
            }
            Run(fault) => Some(Symptom::Fault(Fault::Run(fault), words)),
            Hints(clue) => Some(Symptom::Clue(clue)),
            LacksComponent(name, kind) => {
                Some(Symptom::Missing(Wanted { kind, name: name.into(), owner: lookup.required(name)? }))
            }
            Lacks(Tool) if NVCCS_HELPERS.iter().any(|helper| words[0].rsplit('/').next() == Some(helper)) => {
                Some(Symptom::Fault(Fault::Build(BuildFault::NvccWithoutToolkit), words))
            }
            Lacks(kind) => words.iter().find_map(|word| Wanted::named(kind, word, lookup)).map(Symptom::Missing),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{pattern, scan};
    use super::*;

    /// The messages in the first column of the manual's tables.
    fn documented() -> Vec<String> {
        let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/errors.md")).unwrap();
        let cells = page.lines().filter(|row| row.starts_with("| `")).map(|row| row[2..].split(" | ").next().unwrap());
        cells.flat_map(|cell| cell.split("<br>")).map(|code| code.trim_matches(['`', ' ']).to_owned()).collect()
    }

    #[test]
    fn every_message_in_the_manual_is_recognised() {
        for message in documented() {
            assert!(!scan(message.as_bytes(), &Lookup::new(&[])).unwrap().sightings.is_empty(), "{message}");
        }
    }

    #[test]
    fn every_pattern_has_a_message_in_the_manual() {
        let documented: Vec<String> = documented().iter().map(|message| message.replace(['"', '`'], "'")).collect();
        for (pattern, meaning) in MESSAGES.iter().filter(|(_, meaning)| !matches!(meaning, Hints(_))) {
            let compiled = pattern::Pattern::new(pattern);
            let shows_it = |message: &String| {
                let words = compiled.words(format!("{message} ").as_bytes())?;
                meaning.symptom(words, &Lookup::new(&[]))
            };
            assert!(documented.iter().find_map(shows_it).is_some(), "{pattern}");
        }
    }

    #[test]
    fn the_failures_of_other_software_are_not_recognised() {
        let log = "a.c:1:10: fatal error: zlib.h: No such file or directory\nld: cannot find -lcurl\n\
                   undefined reference to `curl_easy_init'\nCould NOT find OpenSSL (missing: OPENSSL_CRYPTO_LIBRARY)\n\
                   libz.so.1: cannot open shared object file\nbash: cmake: command not found\n\
                   links to: fmt::fmt but the target was not found\n/usr/local/cuda/bin/nvcc -c a.cu -lcudart\n\
                   exception specification is incompatible with that of previous function \"free\"\n";
        assert_eq!(scan(log.as_bytes(), &Lookup::new(&[])).unwrap().sightings.len(), 0);
    }
}
