//! Finds a host compiler that nvcc accepts.

mod cache;
mod candidates;
mod identity;
mod limits;
mod msvc;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::{Platform, Version};
use cuda_shim_render::host_compiler::{Family, HostCompiler};

pub use cache::Identifier;
use identity::Identity;
pub use limits::Limits;
pub use msvc::choose_msvc;

/// Whether nvcc has a host compiler that it accepts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// nvcc's default is fine, or nothing is known against it.
    Accepted,
    /// nvcc has to be pointed at another compiler.
    Replace {
        /// The default, if it is too new. `None` if it is absent, lacks C++, or builds for another processor.
        rejected: Option<HostCompiler>,
        /// The compiler to use.
        with: HostCompiler,
    },
    /// Every installed compiler is too new.
    Rejected {
        /// The one that nvcc would use.
        rejected: HostCompiler,
        /// What the toolkit accepts.
        limits: Limits,
    },
    /// No C++ compiler for the platform is installed.
    Missing,
}

impl Verdict {
    /// Why nothing compiles, if that is so. `judge` is whose limits they are, such as nvcc's.
    pub fn problem(&self, judge: &str) -> Option<String> {
        match self {
            Self::Accepted | Self::Replace { .. } => None,
            Self::Missing => Some(format!("{judge} needs a C++ compiler for the target, and none is installed")),
            Self::Rejected { rejected, limits } if rejected.family == Family::Msvc => {
                let [oldest, newest] = <[u32; 2]>::from(limits.msvc?).map(|it| Version::new([it / 100, it % 100]));
                Some(format!("{judge} accepts cl from {oldest} to {newest}, and rejects {rejected}"))
            }
            Self::Rejected { rejected, limits } => {
                let newest = limits.newest(rejected.family)?;
                Some(format!("{judge} accepts {} up to {newest}, and rejects {rejected}", rejected.family))
            }
        }
    }

    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Missing | Self::Rejected { .. })
    }

    /// The compiler to use in place of the default, if one is needed.
    pub fn replacement(&self) -> Option<&HostCompiler> {
        if let Self::Replace { with, .. } = self { Some(with) } else { None }
    }
}

/// The C and C++ programs of one compiler.
pub type Programs = (Utf8PathBuf, Utf8PathBuf);

/// nvcc compiles with the first `gcc` on `PATH` and links with the first `g++`. It ignores `CC` and `CXX`.
pub fn default_in(folders: &[Utf8PathBuf]) -> Option<Programs> {
    let first = |name: &str| folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file());
    let c = first("gcc")?;
    let beside = Some(c.with_file_name("g++")).filter(|path| path.is_file());
    Some((c, beside.or_else(|| first("g++"))?))
}

/// The compiler of a conda environment, which its activation names in `CC`, `CXX` and nvcc's `-ccbin`.
pub fn of_conda(prefix: &Utf8Path, platform: Platform) -> Option<Programs> {
    let [c, cxx] = ["cc", "c++"].map(|name| prefix.join(format!("bin/{}-conda-linux-gnu-{name}", platform.cpu)));
    cxx.is_file().then_some((c, cxx))
}

impl Identifier<'_> {
    /// Keeps `default` if it is within `limits`, and otherwise takes the best compiler in `folders` that is.
    pub fn choose(
        &mut self,
        default: Option<Programs>,
        folders: &[Utf8PathBuf],
        platform: Platform,
        limits: Limits,
    ) -> Verdict {
        let rejected = match default.map(|programs| self.judge(programs, limits)) {
            Some(Verdict::Accepted) => return Verdict::Accepted,
            Some(Verdict::Rejected { rejected, .. }) => Some(rejected),
            _ => None,
        };
        let mut also_too_new = None;
        for (c, cxx) in candidates::find(folders, platform, &limits) {
            let Identity::Known(family, version) = self.identify(&c) else { continue };
            let candidate = HostCompiler { c, cxx, family, version };
            if limits.accepts(&candidate) {
                return Verdict::Replace { rejected, with: candidate };
            }
            also_too_new.get_or_insert(candidate);
        }
        rejected.or(also_too_new).map_or(Verdict::Missing, |rejected| Verdict::Rejected { rejected, limits })
    }

    /// Judges one compiler. One that is neither gcc nor clang, or may not be run, is accepted.
    pub fn judge(&mut self, (c, cxx): Programs, limits: Limits) -> Verdict {
        match self.identify(&c) {
            Identity::Foreign => Verdict::Accepted,
            Identity::Unusable => Verdict::Missing,
            Identity::Known(family, version) => {
                let compiler = HostCompiler { c, cxx, family, version };
                if limits.accepts(&compiler) {
                    Verdict::Accepted
                } else {
                    Verdict::Rejected { rejected: compiler, limits }
                }
            }
        }
    }

    /// Judges a compiler that the user has named by one program.
    pub fn judge_named(&mut self, program: &Utf8Path, limits: Limits) -> Verdict {
        self.judge((program.to_owned(), program.to_owned()), limits)
    }
}
