//! Finds one coherent CUDA toolkit, with cuDNN, NCCL and other add-ons, wherever it is installed: conda, wheels,
//! NVIDIA's installers or a distribution's packages.
//!
//! [`detect`] starts no process and writes nothing. In a `build.rs`:
//!
//! ```no_run
//! use cuda_shim_detect::{Host, Prefix, Request, detect};
//!
//! let host = Host::current();
//! let prefix = Prefix::active(&host).map(|path| Prefix::open(&path)).transpose()?;
//! let mut request = Request::default();
//! request.cuda = Some(">=12".parse()?);
//! request.require = vec!["nvrtc".into()];
//! request.target = host.variable("TARGET").map(str::parse).transpose()?;
//!
//! let toolkit = match detect(&host, prefix.as_ref(), &request).toolkit {
//!     Ok(toolkit) => toolkit,
//!     Err(problem) => panic!("{problem}\nfix: {}", problem.fix.as_deref().unwrap_or("none known")),
//! };
//! let nvrtc = toolkit.library("nvrtc").expect("it was required");
//! // Wheels have no unversioned `libnvrtc.so`, so the file is named in full.
//! println!("cargo::rustc-link-search=native={}", nvrtc.folder());
//! println!("cargo::rustc-link-lib=dylib:+verbatim={}", nvrtc.path.file_name().unwrap());
//! println!("cargo::rustc-link-arg=-Wl,--disable-new-dtags,-rpath,{}", nvrtc.folder());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The names in this example keep working in later releases. The modules serve cuda-shim's other crates, and change
//! with them.
#![warn(missing_docs)]

pub mod catalog;
mod detection;
pub mod formats;
mod inspect;
pub mod locate;
pub mod machine;
mod model;
pub mod own_folders;
pub mod packages;
mod pattern;
mod platform;
mod select;
mod version;

pub use catalog::UserLibrary;
pub use detection::{DetectOptions, Detection, ShellInstalls, detect, detect_with};
pub use machine::host::Host;
pub use machine::prefix::{Prefix, PrefixKind};
pub use model::candidate::Candidate;
pub use model::problem::{Problem, ProblemKind};
pub use model::request::{Choice, Request};
pub use model::shortfall::{Defect, Need, Shortfall};
pub use model::toolkit::{Component, Files, Library, LibraryKind, Nvcc, Origin, Shared, Source, Toolkit};
pub use platform::{Cpu, Os, Platform};
pub use version::{Requirement, Version, VersionError};
