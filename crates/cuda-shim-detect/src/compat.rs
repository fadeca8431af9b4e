//! The names that version 0.1.0 made public and that have since moved or changed. They keep its users compiling.

#![allow(deprecated, missing_docs)]

use camino::Utf8Path;

use crate::detection::{DetectOptions, detect_with};
use crate::model::arch::{ArchError, ArchSpec, Resolved, Support};
use crate::probe::driver::Gpu;
use crate::probe::nvcc::supported_architectures;
use crate::remedy::{Installer, Need, Packages, Reason, Remedy, conda_program, quoted, release_for};
use crate::{Detection, Host, LibraryKind, Prefix, PrefixKind, Request, Requirement, Source, Toolkit, Version};

/// The names that were at the crate's root.
pub mod root {
    pub use super::{Advisor, detect_for_listing};
    #[deprecated = "not part of the stable API"]
    pub use crate::locate::{GENERATED_MARK, is_generated, package_prefix};
    #[deprecated = "not part of the stable API"]
    pub use crate::machine::{Loader, ROOT, real_path, same_file};
    #[deprecated = "use `Problem::fix`"]
    pub use crate::remedy::{Packages, quoted};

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

/// The names that were in `catalog`.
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

#[deprecated = "use `detect`"]
pub fn detect_for_listing(host: &Host, prefix: Option<&Prefix>, request: &Request) -> Detection {
    detect_with(host, prefix, request, DetectOptions { skips_runtime: true, ..DetectOptions::default() })
}

#[deprecated = "use `Problem::fix`"]
#[derive(Clone, Debug)]
pub struct Advisor {
    host: Host,
    prefix: Option<Prefix>,
    request: Request,
    conda: String,
    reason: Reason,
}

impl Advisor {
    pub fn new(host: &Host, prefix: Option<&Prefix>) -> Self {
        let conda = conda_program(host, prefix).unwrap_or("conda".into());
        Self {
            host: host.clone(),
            prefix: prefix.cloned(),
            request: Request::default(),
            conda,
            reason: Reason::Missing,
        }
    }

    pub fn install(&self, parts: &[&str], release: Option<&Version>, source: Option<&Source>) -> String {
        let specs = parts.iter().filter_map(|name| crate::catalog::component(name));
        let needs: Vec<Need> = specs.map(|spec| Need::new(spec, self.reason)).collect();
        let release = match release {
            Some(major) if *major == Version::new([major.major()]) => {
                release_for(Some(&Requirement::of_major(major.major())), None)
            }
            _ => release_for(None, release),
        };
        match release.filter(|_| !needs.is_empty()) {
            Some(release) => self.installer().provide(&needs, &release, source).to_string(),
            None => format!("install {}, or give its `root` in cuda-shim.toml", parts.join(" and ")),
        }
    }

    pub fn mending(&self, _source: &Source) -> Self {
        Self { reason: Reason::Damaged, ..self.clone() }
    }

    pub fn unset(&self, names: &[&str]) -> String {
        Remedy::unset(names).to_string()
    }

    pub fn conda_program(&self) -> &str {
        &self.conda
    }

    pub fn conda_command(&self, packages: &str) -> Option<String> {
        self.prefix.as_ref().filter(|prefix| prefix.is_conda())?;
        Some(self.install_other(&Packages::new([packages; 4])))
    }

    pub fn install_other(&self, packages: &Packages) -> String {
        self.installer().provide_other(packages).to_string()
    }

    pub fn pip_command(&self, verb: &str) -> String {
        let Some(prefix) = self.prefix.as_ref().filter(|prefix| prefix.kind != PrefixKind::Plain) else {
            return format!("pip {verb}");
        };
        let python = quoted(prefix.python().as_str());
        if prefix.kind == PrefixKind::Uv {
            format!("uv pip {verb} --python {python}")
        } else {
            format!("{python} -m pip {verb}")
        }
    }

    fn installer(&self) -> Installer<'_> {
        Installer::new(&self.host, self.prefix.as_ref(), &self.request)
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
