//! What a message shows. The catalog decides whether a name in one is CUDA's.

use cuda_shim_detect::catalog::{Lookup, Owner};

use super::names;

#[derive(Clone, Debug, PartialEq)]
pub enum Symptom {
    Missing(Wanted),
    /// With the words that its pattern captured.
    Fault(Fault, Vec<String>),
    Clue(Clue),
}

/// Something of CUDA that a build or a program did not find.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub kind: WantedKind,
    pub name: String,
    pub owner: Owner,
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
    /// At run time, by the component's name.
    LoadedComponent,
}

/// A failure that is not the absence of a file or a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Build(BuildFault),
    Run(RunFault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildFault {
    /// The words are the package, the least version and, if the message has it, the version that was found.
    TooOldForProject,
    VersionNotRead,
    CxxStandardTooNew,
    CxxStandardTooOld,
    /// The code uses a name that this release has dropped, or does not have yet.
    NotInRelease,
    HostCompilerRejected,
    HostCompilerMissing,
    /// nvcc fails in the host compiler's own headers.
    HostHeaders,
    HostHeadersUnderCxx11,
    StdFunctionOfGcc11,
    GlibcTooNew,
    UnsupportedArchitecture,
    NoCmakeArchitecture,
    NoTorchArchitecture,
    NoFlashinferArchitecture,
    NoArchitecture,
    NvccFailed,
    NvccWithoutToolkit,
    NoVisualStudioToolset,
    MixedBuild,
    PtxasTooOld,
    TorchMismatch,
    TorchRejectsCompiler,
    NoNinja,
    NoTorch,
    NoVirtualCuda,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunFault {
    OtherCudnnLoaded,
    MisnamedLibrary,
    LibrariesNotLoaded,
    PackagesDiffer,
    VersionsDiffer,
    CpuTorch,
    BuiltWithoutCuda,
    GpuNotInTorch,
    NoKernelImage,
    NvrtcTooOld,
    DriverTooOld,
    DriverTooOldForPtx,
    StubLoaded,
    NoGpu,
    NoContainerRuntime,
    DriverFailed,
}

/// Text that is no failure, and tells what another message means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clue {
    Cxx11,
    IsolatedBuild,
    /// It is worded like a failure, and good builds print it too.
    Routine,
}

impl Symptom {
    /// Whether the two differ at most in a detail, such as which of a library's symbols is missing.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Missing(a), Self::Missing(b)) => a.kind == b.kind && a.owner.required_as() == b.owner.required_as(),
            (Self::Fault(a, _), Self::Fault(b, _)) => a == b,
            _ => self == other,
        }
    }
}

impl Wanted {
    /// What messages call it. ptxas can be there without nvcc, whose component it belongs to.
    pub fn title(&self) -> &str {
        if self.kind == WantedKind::Tool && self.owner.component.name == "nvcc" {
            &self.name
        } else {
            self.owner.title()
        }
    }

    /// `None` if the name is not one of NVIDIA's.
    pub fn named(kind: WantedKind, word: &str, lookup: &Lookup) -> Option<Self> {
        use WantedKind::*;
        let file = word.rsplit(['/', '\\', ':']).next().unwrap_or(word);
        let (name, owner) = match kind {
            Header if names::is_projects_header(word) => return None,
            Header => (word, lookup.header(word)),
            // The linker's `-l:libcudart.so.12` names a file.
            Library => match lookup.library_file(file) {
                Some((owner, name)) => (name, Some(owner)),
                None => (file, lookup.library(file)),
            },
            LinkedSymbol | LoadedSymbol if names::is_projects_symbol(word) => return None,
            LinkedSymbol | LoadedSymbol => (word, lookup.symbol(word)),
            Tool => {
                let program = file.strip_suffix(".exe").unwrap_or(file);
                (program, lookup.tool(program))
            }
            CmakePackage => (word, cmake_package(word, lookup)),
            CmakeTarget => (word, lookup.cmake_target(word)),
            CmakeVariable => (word, cmake_variable(word, lookup)),
            PcFile => (word, lookup.pc(word)),
            Package | LoadedComponent => (word, lookup.library(word).or_else(|| lookup.required(word))),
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
pub(super) fn cmake_package(name: &str, lookup: &Lookup) -> Option<Owner> {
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
