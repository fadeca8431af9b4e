//! The names that version 0.1.0 made public and that have since moved or changed. They keep its users compiling.

#![allow(deprecated, missing_docs)]

use camino::Utf8Path;

use crate::model::arch::{ArchError, ArchSpec, Resolved, Support};
use crate::probe::driver::Gpu;
use crate::probe::nvcc::supported_architectures;
use crate::{LibraryKind, Toolkit, Version};

/// What the crate's root had.
pub mod root {
    #[deprecated = "use `detect`"]
    pub use crate::detection::detect_for_listing;
    #[deprecated = "not part of the stable API"]
    pub use crate::locate::{GENERATED_MARK, is_generated, package_prefix};
    #[deprecated = "not part of the stable API"]
    pub use crate::machine::{Loader, ROOT, real_path, same_file};
    #[deprecated = "use `Problem::fix`"]
    pub use crate::remedy::{Advisor, Packages, quoted};

    #[deprecated = "not part of the stable API"]
    pub mod arch {
        pub use crate::model::arch::{
            ArchError, ArchSpec as Spec, Capability, Fit, List, Resolved, Support, releases_for,
        };
    }

    #[deprecated = "not part of the stable API"]
    pub mod compiler {
        pub use crate::probe::compiler::{
            CompilerCache as Memory, Family, HostCompiler, Limits, Verdict, choose, choose_msvc, judge,
        };
    }

    #[deprecated = "not part of the stable API"]
    pub mod driver {
        pub use crate::probe::driver::{Driver, Failure, Gpu, probe};
    }

    #[deprecated = "not part of the stable API"]
    pub mod format {
        pub use crate::formats::{c_header, elf, pe, text};
    }
}

/// What `catalog` had.
pub mod catalog {
    #[deprecated = "renamed to `ComponentSpec`"]
    pub use crate::catalog::ComponentSpec as Spec;
}

#[doc(hidden)]
impl Support {
    #[deprecated = "not part of the stable API"]
    pub fn of(release: &Version, nvcc: Option<&Utf8Path>) -> Self {
        supported_architectures(release, nvcc)
    }
}

#[doc(hidden)]
impl ArchSpec {
    #[deprecated = "not part of the stable API"]
    pub fn resolve(&self, release: &Version, nvcc: Option<&Utf8Path>, gpus: &[Gpu]) -> Result<Resolved, ArchError> {
        self.resolve_for(&supported_architectures(release, nvcc), gpus)
    }
}

/// A field can have no alias, so each renamed one is still there under its old name. This copies the values over.
pub(crate) fn fill_renamed_fields(toolkit: &mut Toolkit) {
    toolkit.companions.clone_from(&toolkit.bundled_deps);
    for library in &mut toolkit.libraries {
        if let LibraryKind::Shared(shared) = &mut library.kind {
            shared.has_twin_in_prefix = shared.soname_conflict;
            shared.out_of_reach.clone_from(&shared.unresolved_deps);
            shared.loads_without_companions = shared.loads_without_bundled_deps;
        }
    }
}
