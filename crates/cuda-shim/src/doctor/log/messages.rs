//! The messages that are recognised, and what each means. The catalog decides whether a name in one is CUDA's.

use cuda_shim_detect::catalog::{Lookup, Owner};

use Meaning::{Is, Lacks, LacksComponent};
use WantedKind::*;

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
    ("undefined reference to '{}", Lacks(LinkedSymbol)),
    ("error: undefined symbol: {}", Lacks(LinkedSymbol)),
    ("unresolved external symbol {}", Lacks(LinkedSymbol)),
    ("warning: {}, needed by {..}not found", Lacks(Soname)),
    // Shells, make and Python.
    ("{}: command not found", Lacks(Tool)),
    ("command not found: {}", Lacks(Tool)),
    ("{}: not found", Lacks(Tool)),
    ("{}: No such file or directory", Lacks(Tool)),
    ("No such file or directory: '{}'", Lacks(Tool)),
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
    ("Could NOT find {}: Found unsuitable version '{}', but required is at least '{}'", Is(Fault::TooOldForProject)),
    // pkg-config and Meson.
    ("Package {} was not found in the pkg-config search path", Lacks(PcFile)),
    ("Package '{}'{..}not found", Lacks(PcFile)),
    ("No package '{}' found", Lacks(PcFile)),
    ("ERROR: Dependency '{}' not found", Lacks(PcFile)),
    ("shared or static library '{}' not found", Lacks(Package)),
    ("Couldn't find requested CUDA module '{}'", Lacks(Package)),
    ("Please specify the desired CUDA Toolkit version", LacksComponent("cudart", Package)),
    // nvcc and its host compiler.
    ("unsupported GNU version!", Is(Fault::HostCompilerRejected)),
    ("unsupported clang version!", Is(Fault::HostCompilerRejected)),
    ("unsupported Microsoft Visual Studio version!", Is(Fault::HostCompilerRejected)),
    ("than the maximum required version by CUDA", Is(Fault::HostCompilerRejected)),
    ("Failed to preprocess host compiler properties", Is(Fault::HostCompilerMissing)),
    ("Cannot find compiler 'cl.exe' in PATH", Is(Fault::HostCompilerMissing)),
    ("exception specification is incompatible with that of previous function '{}", Is(Fault::GlibcTooNew)),
    ("Unsupported gpu architecture '{}'", Is(Fault::UnsupportedArchitecture)),
    ("Value '{}' is not defined for option 'gpu-", Is(Fault::UnsupportedArchitecture)),
    ("CUDA_ARCHITECTURES is set to 'native', but no", Is(Fault::NoNativeArchitecture)),
    ("Unsupported gpu architecture 'compute_'", Is(Fault::NoNativeArchitecture)),
    ("Failed to detect a default CUDA architecture", Is(Fault::NvccFailed)),
    ("CMAKE_CUDA_ARCHITECTURES must be non-empty if set", Is(Fault::NvccFailed)),
    ("CUDA compiler and CUDA toolkit headers are incompatible", Is(Fault::MixedBuild)),
    ("Unsupported .version {}; current version is", Is(Fault::MixedBuild)),
    ("Found two conflicting CUDA", Is(Fault::MixedBuild)),
    // cuda-shim's own guards.
    ("This project's nvcc is {} (", Is(Fault::MixedBuild)),
    ("and this nvcc is of another release", Is(Fault::MixedBuild)),
    ("This build was configured for another release than CUDA", Is(Fault::MixedBuild)),
    // PyTorch's extensions, and XLA.
    ("CUDA_HOME environment variable is not set", LacksComponent("nvcc", Tool)),
    ("The detected CUDA version ({}) mismatches the version {..}PyTorch ({})", Is(Fault::TorchMismatch)),
    // PyTorch 2.8 prints the format string and its arguments separately.
    ("The detected CUDA version (%s) {..}versions.', '{}', '{}'", Is(Fault::TorchMismatch)),
    ("arch_list[-1] += '+PTX'", Is(Fault::NoTorchArchitecture)),
    ("libdevice not found at", LacksComponent("nvvm", Tool)),
    // The loader, and libraries that open others.
    ("{}: cannot open shared object file", Lacks(Soname)),
    ("Library {} is not found or cannot be loaded", Lacks(Soname)),
    ("Unable to load any of {..}, {..}, {}, lib", Lacks(Soname)),
    ("nvrtc: error: failed to open {}", Lacks(Soname)),
    ("{}: undefined symbol: {}", Lacks(LoadedSymbol)),
    ("symbol {}, version {} not defined in file", Lacks(LoadedSymbol)),
    ("cuDNN version incompatibility", Is(Fault::OtherCudnnLoaded)),
    ("Loaded runtime CuDNN library", Is(Fault::OtherCudnnLoaded)),
    ("CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH", Is(Fault::OtherCudnnLoaded)),
    // The driver.
    ("CUDA driver version is insufficient for CUDA runtime version", Is(Fault::DriverTooOld)),
    ("The NVIDIA driver on your system is too old", Is(Fault::DriverTooOld)),
    ("the provided PTX was compiled with an unsupported toolchain", Is(Fault::DriverTooOldForPtx)),
    ("no kernel image is available for execution on the device", Is(Fault::NoKernelImage)),
    ("CUDA driver is a stub library", Is(Fault::StubLoaded)),
    ("no CUDA-capable device is detected", Is(Fault::NoGpu)),
    ("Found no NVIDIA driver on your system", Is(Fault::NoGpu)),
    ("Driver/library version mismatch", Is(Fault::DriverFailed)),
    ("system has unsupported display driver / cuda driver combination", Is(Fault::DriverFailed)),
    ("forward compatibility was attempted on non supported HW", Is(Fault::DriverFailed)),
];

/// What a message says.
#[derive(Clone, Copy)]
pub enum Meaning {
    /// The captured name was not found.
    Lacks(WantedKind),
    /// This component was not found.
    LacksComponent(&'static str, WantedKind),
    Is(Fault),
}

/// How a build or a program asked for something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WantedKind {
    Header,
    /// With `-l`.
    Library,
    LinkedSymbol,
    Tool,
    CmakePackage,
    CmakeTarget,
    CmakeVariable,
    PcFile,
    /// Through a build system's search, by the component's or a library's name.
    Package,
    Soname,
    LoadedSymbol,
}

/// A failure that is not the absence of a file or a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    TooOldForProject,
    HostCompilerRejected,
    HostCompilerMissing,
    GlibcTooNew,
    UnsupportedArchitecture,
    NoNativeArchitecture,
    NoTorchArchitecture,
    NvccFailed,
    MixedBuild,
    TorchMismatch,
    OtherCudnnLoaded,
    DriverTooOld,
    DriverTooOldForPtx,
    NoKernelImage,
    StubLoaded,
    NoGpu,
    DriverFailed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Symptom {
    Missing(Wanted),
    /// With the words that its pattern captured.
    Fault(Fault, Vec<String>),
}

/// Something of CUDA that a build or a program did not find.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub kind: WantedKind,
    pub name: String,
    pub owner: Owner,
}

/// The functions that CUDA's headers and glibc's both declare.
const CLASHING_FUNCTIONS: [&str; 3] = ["cospi", "sinpi", "rsqrt"];

impl Meaning {
    /// What the message shows, unless it is about other software.
    pub(super) fn symptom(self, words: &[String], lookup: &Lookup) -> Option<Symptom> {
        let is_about_cuda = |fault: Fault| match fault {
            Fault::GlibcTooNew => CLASHING_FUNCTIONS.iter().any(|name| words[0].starts_with(name)),
            Fault::TooOldForProject => cmake_package(&words[0], lookup).is_some(),
            Fault::UnsupportedArchitecture => words[0].contains(|c: char| c.is_ascii_digit()),
            _ => true,
        };
        match self {
            Is(fault) => is_about_cuda(fault).then(|| Symptom::Fault(fault, words.to_vec())),
            LacksComponent(name, kind) => {
                Some(Symptom::Missing(Wanted { kind, name: name.into(), owner: lookup.required(name)? }))
            }
            // lld's `error: undefined symbol` has its own pattern.
            Lacks(LoadedSymbol) if words[0] == "error" => None,
            Lacks(kind) => words.iter().find_map(|word| Wanted::named(kind, word, lookup)).map(Symptom::Missing),
        }
    }
}

impl Symptom {
    /// Whether the two differ at most in a detail, such as which of a library's symbols is missing.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Missing(a), Self::Missing(b)) => a.kind == b.kind && a.owner.required_as() == b.owner.required_as(),
            (Self::Fault(a, _), Self::Fault(b, _)) => a == b,
            _ => false,
        }
    }
}

impl Wanted {
    /// `None` if the catalog does not know the name.
    pub fn named(kind: WantedKind, word: &str, lookup: &Lookup) -> Option<Self> {
        let file = word.rsplit(['/', '\\', ':']).next().unwrap_or(word);
        let (name, owner) = match kind {
            Header => (word, lookup.header(word)),
            // The linker's `-l:libcudart.so.12` names a file.
            Library => match lookup.library_file(file) {
                Some((owner, name)) => (name, Some(owner)),
                None => (file, lookup.library(file)),
            },
            LinkedSymbol | LoadedSymbol => (word, lookup.symbol(word)),
            Tool => (file, lookup.tool(file)),
            CmakePackage => (word, cmake_package(word, lookup)),
            CmakeTarget => (word, lookup.cmake_target(word)),
            CmakeVariable => (word, cmake_variable(word, lookup)),
            PcFile => (word, lookup.pc(word)),
            Package => (word, lookup.library(word).or_else(|| lookup.required(word))),
            Soname => (file, lookup.library_file(file).map(|(owner, _)| owner)),
        };
        Some(Self { kind, name: name.to_owned(), owner: owner? })
    }
}

impl PartialEq for Wanted {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.name == other.name
    }
}

/// CMake's `FindCUDAToolkit` can do without nvcc, and the older `FindCUDA` cannot.
fn cmake_package(name: &str, lookup: &Lookup) -> Option<Owner> {
    match name {
        "CUDAToolkit" => lookup.required("cudart"),
        "CUDA" => lookup.required("nvcc"),
        _ => lookup.cmake_package(name).or_else(|| lookup.required(name)),
    }
}

/// The owner of a variable such as `CUDA_cufft_LIBRARY` or `CUDNN_LIBRARY`.
fn cmake_variable(name: &str, lookup: &Lookup) -> Option<Owner> {
    match name.split_once('_')? {
        ("CUDA", rest) => lookup.required(rest.strip_suffix("_LIBRARY")?),
        (package, _) => lookup.cmake_package(package),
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
        for (pattern, meaning) in MESSAGES {
            let shows_it = |message: &String| {
                let (_, words) = pattern::Pattern::new(pattern).matches(message.as_bytes()).next()?;
                meaning.symptom(&words, &Lookup::new(&[]))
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
