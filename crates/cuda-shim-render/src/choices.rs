//! What one source, such as the flags or the config file, says about a prefix.

use std::ops::Not;

use camino::Utf8PathBuf;
use cuda_shim_detect::{Choice, Platform, Request, UserLibrary};
use serde::{Deserialize, Serialize};

use crate::arch::ArchSpec;
use crate::options::{LibraryPath, Options};

/// The keys of the config file. Each is unset, empty or false where the source says nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Choices {
    /// Which toolkit.
    pub cuda: Option<Choice>,
    /// Which cuDNN.
    pub cudnn: Option<Choice>,
    /// Which NCCL.
    pub nccl: Option<Choice>,
    /// The components that must be there.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub require: Vec<String>,
    /// What programs are built for.
    pub target: Option<Platform>,
    /// The GPU architectures to export.
    pub arch: Option<ArchSpec>,
    /// What goes on `LD_LIBRARY_PATH`.
    pub library_path: Option<LibraryPath>,
    /// Whether never to export `CMAKE_TOOLCHAIN_FILE`.
    #[serde(skip_serializing_if = "Not::not")]
    pub no_toolchain_file: bool,
    /// Whether to leave the Python hook out.
    #[serde(skip_serializing_if = "Not::not")]
    pub no_python_hook: bool,
    /// Further libraries to find.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub libraries: Vec<UserLibrary>,
}

impl Choices {
    /// The name in `require` for the compatibility driver, which is no part of a toolkit.
    pub const COMPAT: &str = "compat";

    /// Whether they ask for the compatibility driver outright.
    pub fn requires_compat(&self) -> bool {
        self.require.iter().any(|name| name == Self::COMPAT)
    }

    /// The choices that lead to this request and these options.
    pub fn of(request: &Request, options: &Options) -> Self {
        Self {
            cuda: request.cuda.clone(),
            cudnn: request.addons.get("cudnn").cloned(),
            nccl: request.addons.get("nccl").cloned(),
            require: request.require.clone(),
            target: request.target,
            arch: options.arch.clone(),
            library_path: Some(options.library_path).filter(|mode| *mode != LibraryPath::Auto),
            no_toolchain_file: !options.toolchain_file,
            no_python_hook: options.no_python_hook,
            libraries: request.libraries.clone(),
        }
    }

    /// These choices with `later` laid over them. Required components add up.
    pub fn with(&self, later: &Self) -> Self {
        let (earlier, later) = (self.clone(), later.clone());
        let mut require = earlier.require;
        for name in later.require {
            if !require.contains(&name) {
                require.push(name);
            }
        }
        Self {
            cuda: later.cuda.or(earlier.cuda),
            cudnn: later.cudnn.or(earlier.cudnn),
            nccl: later.nccl.or(earlier.nccl),
            require,
            target: later.target.or(earlier.target),
            arch: later.arch.or(earlier.arch),
            library_path: later.library_path.or(earlier.library_path),
            no_toolchain_file: later.no_toolchain_file || earlier.no_toolchain_file,
            no_python_hook: later.no_python_hook || earlier.no_python_hook,
            libraries: if later.libraries.is_empty() { earlier.libraries } else { later.libraries },
        }
    }

    /// These choices without the keys that `now` sets and `before` did not set so.
    pub fn without_changed(&self, before: &Self, now: &Self) -> Self {
        fn unless_changed<T: Clone + PartialEq>(own: &Option<T>, before: &Option<T>, now: &Option<T>) -> Option<T> {
            if now.is_some() && now != before { None } else { own.clone() }
        }
        let is_new = |name: &String| now.require.contains(name) && !before.require.contains(name);
        Self {
            cuda: unless_changed(&self.cuda, &before.cuda, &now.cuda),
            cudnn: unless_changed(&self.cudnn, &before.cudnn, &now.cudnn),
            nccl: unless_changed(&self.nccl, &before.nccl, &now.nccl),
            require: self.require.iter().filter(|name| !is_new(name)).cloned().collect(),
            target: unless_changed(&self.target, &before.target, &now.target),
            arch: unless_changed(&self.arch, &before.arch, &now.arch),
            library_path: unless_changed(&self.library_path, &before.library_path, &now.library_path),
            no_toolchain_file: self.no_toolchain_file && (before.no_toolchain_file || !now.no_toolchain_file),
            no_python_hook: self.no_python_hook && (before.no_python_hook || !now.no_python_hook),
            libraries: if now.libraries.is_empty() { self.libraries.clone() } else { Vec::new() },
        }
    }

    /// What they ask of detection.
    pub fn request(&self) -> Request {
        let mut request = Request::default();
        request.cuda.clone_from(&self.cuda);
        for (name, choice) in [("cudnn", &self.cudnn), ("nccl", &self.nccl)] {
            request.addons.extend(choice.clone().map(|choice| (name.to_owned(), choice)));
        }
        request.require = self.require.iter().filter(|name| *name != Self::COMPAT).cloned().collect();
        request.target = self.target;
        request.libraries.clone_from(&self.libraries);
        request
    }

    /// What they ask of the generated files.
    pub fn options(&self) -> Options {
        Options {
            arch: self.arch.clone(),
            library_path: self.library_path.unwrap_or(LibraryPath::Auto),
            toolchain_file: !self.no_toolchain_file,
            no_python_hook: self.no_python_hook,
        }
    }

    /// Every path that they name.
    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut Utf8PathBuf> {
        let choices = [&mut self.cuda, &mut self.cudnn, &mut self.nccl].into_iter().flatten();
        let chosen = choices.filter_map(|choice| if let Choice::Path(path) = choice { Some(path) } else { None });
        chosen.chain(self.libraries.iter_mut().filter_map(|library| library.root.as_mut()))
    }
}
