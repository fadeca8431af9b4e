//! The kinds of finding.

use serde::Serialize;

/// Whether a finding concerns building a program or running it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Build,
    Run,
}

/// Declares [`FindingCode`] with each one's text and stage, so that they cannot drift apart.
macro_rules! codes {
    ($($variant:ident = $text:literal, $stage:ident;)*) => {
        /// What kind of finding it is. Scripts match on the text, so a code is never renamed or reused.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        pub enum FindingCode {
            $(#[serde(rename = $text)] $variant,)*
        }

        impl FindingCode {
            #[cfg(test)]
            const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            pub fn stage(self) -> Stage {
                match self {
                    $(Self::$variant => Stage::$stage,)*
                }
            }
        }
    };
}

codes! {
    NoToolkit = "no-toolkit", Build;
    UnmetChoice = "unmet-choice", Build;
    MissingComponent = "missing-part", Build;
    MissingNvcc = "missing-nvcc", Build;
    MissingNinja = "missing-ninja", Build;
    ForeignNvcc = "foreign-nvcc", Build;
    UnusedComponents = "unused-components", Build;
    MixedRelease = "mixed-release", Run;
    DamagedPackage = "damaged-package", Run;
    IncompleteAddon = "incomplete-addon", Build;
    AddonMismatch = "addon-mismatch", Build;
    WrongMajor = "wrong-major", Run;
    UnknownMajor = "unknown-major", Build;
    TorchMismatch = "torch-mismatch", Build;
    Unreadable = "unreadable", Run;
    WrongProcessor = "wrong-processor", Run;
    StrayVariable = "stray-variable", Build;
    OtherCudaOnPath = "other-cuda-on-path", Build;
    OtherCudaOnSystem = "other-cuda-on-system", Build;
    OtherCudaInVariable = "other-cuda-in-variable", Build;
    UnsupportedArchitecture = "unsupported-architecture", Build;
    NoArchitecture = "no-architecture", Build;
    StrayHeader = "stray-header", Build;
    ShadowedLibrary = "shadowed-library", Run;
    MissingDependency = "missing-dependency", Run;
    ForeignSublibrary = "foreign-sublibrary", Run;
    MissingLibrary = "missing-library", Run;
    LibraryConflict = "library-conflict", Run;
    LibraryNotLoaded = "library-not-loaded", Run;
    OptionalLibrary = "optional-library", Run;
    UnsupportedGpu = "unsupported-gpu", Run;
    CpuBuild = "cpu-build", Run;
    StubOnLoaderPath = "stub-on-loader-path", Run;
    CompatDriver = "compat-driver", Run;
    WslDriverShadowed = "wsl-driver-shadowed", Run;
    HostCompilerMissing = "host-compiler-missing", Build;
    HostCompilerRejected = "host-compiler-rejected", Build;
    HostCompilerReplaced = "host-compiler-replaced", Build;
    GlibcTooNew = "glibc-too-new", Build;
    NoDriver = "no-driver", Run;
    NoGpu = "no-gpu", Run;
    DriverUnresponsive = "driver-unresponsive", Run;
    DriverFailed = "driver-failed", Run;
    DriverTooOld = "driver-too-old", Run;
    DriverTooOldForPtx = "driver-too-old-for-ptx", Run;
    GpuTooNew = "gpu-too-new", Build;
    GpuTooOld = "gpu-too-old", Run;
    UnusablePrefix = "unusable-prefix", Run;
    NotInstalled = "not-installed", Build;
    StaleFiles = "stale-files", Build;
    EditedFiles = "edited-files", Build;
    NotActivated = "not-activated", Build;
    StaleCmakeCache = "stale-cmake-cache", Build;
    StaleMesonBuild = "stale-meson-build", Build;
    ComponentNotInstalled = "component-not-installed", Build;
    ComponentNotSeen = "component-not-seen", Build;
    NotInRelease = "not-in-release", Build;
    LibraryNotLinked = "library-not-linked", Build;
    NvccFailed = "nvcc-failed", Build;
    CxxStandard = "cxx-standard", Build;
    OutdatedFindModule = "outdated-find-module", Build;
    IsolatedBuild = "isolated-build", Build;
    NoVirtualCuda = "no-virtual-cuda", Build;
    LibraryNotFound = "library-not-found", Run;
    LibraryOfOtherRelease = "library-of-other-release", Run;
    StubLoaded = "stub-loaded", Run;
    NoKernelImage = "no-kernel-image", Run;
    NothingRecognised = "nothing-recognised", Run;
    NotExamined = "not-examined", Run;
    NotAsked = "not-asked", Build;
    ProbeFailed = "probe-failed", Build;
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::FindingCode;

    #[test]
    fn the_manual_lists_exactly_these_codes() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/doctor.md")).unwrap();
        let section = manual.split("\n## ").find(|section| section.starts_with("Findings")).unwrap();
        let listed: BTreeSet<_> =
            section.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
        assert_eq!(listed, FindingCode::ALL.iter().map(|code| code.text()).collect());
    }
}
