//! The environment that cuda-shim serves.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};

use super::interpreter::{Interpreter, StandalonePython, python_in, pythons_on_path};
use super::{distributions, python, real_path};
use crate::catalog::python::is_known_to_need_cuda;
use crate::formats::text;
use crate::{Host, Version};

/// The variable in which the Python hook names its interpreter, which need not be on `PATH`.
const INTERPRETER_VARIABLE: &str = "_CUDA_SHIM_INTERPRETER";

/// A conda environment, a venv or any other folder.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prefix {
    /// Its absolute path, with links resolved.
    pub path: Utf8PathBuf,
    /// What manages its packages.
    pub kind: PrefixKind,
    /// Its Python package folders.
    pub site_packages: Vec<Utf8PathBuf>,
    /// The Python outside any environment that it stands for.
    pub standalone_python: Option<StandalonePython>,
}

/// What manages a prefix's packages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PrefixKind {
    /// conda, mamba or micromamba.
    Conda,
    /// pixi, whose environments are conda's too.
    Pixi,
    /// pip, in a venv or virtualenv.
    Venv,
    /// uv, in a venv.
    Uv,
    /// Nothing.
    Plain,
}

impl Prefix {
    /// Reads the folder at an absolute path. It need not exist yet.
    pub fn open(path: &Utf8Path) -> io::Result<Self> {
        Self::read(path, None)
    }

    /// As [`Self::open`], with what depends on the user: their site folder, and a Python outside any environment.
    pub fn open_on(host: &Host, path: &Utf8Path) -> io::Result<Self> {
        let prefix = Self::read(path, python::user_base(host).as_deref())?;
        if prefix.kind != PrefixKind::Plain {
            return Ok(prefix);
        }
        let folders = [prefix.program_folder(), host.system_path("/usr/local/bin"), host.system_path("/usr/bin")];
        let [own, local, system] = folders.map(|folder| python_in(&folder, host));
        let caller = host.variable(INTERPRETER_VARIABLE).map(Utf8PathBuf::from);
        let mut served = Vec::new();
        for program in own.into_iter().chain(caller).chain(pythons_on_path(host)).chain(local).chain(system) {
            if let Some(Interpreter::Standalone(python)) = Interpreter::at(&program, host)
                && python.prefixes().contains(&prefix.path)
            {
                served.push(Self::of_standalone(&prefix.path, python));
            }
        }
        // Every Python shares `~/.local`, which is also a usual prefix for users who have no Python package at all.
        let fits = |other: &&Self| !other.is_user_base() || other.site_packages.first() == prefix.site_packages.first();
        let chosen = served.iter().find(|other| other.uses_cuda()).or_else(|| served.iter().find(fits));
        Ok(chosen.unwrap_or(&prefix).clone())
    }

    /// The prefix at `path`, which is one of [`StandalonePython::prefixes`].
    pub fn of_standalone(path: &Utf8Path, python: StandalonePython) -> Self {
        let site_packages = python.site_packages();
        Self { path: path.to_owned(), kind: PrefixKind::Plain, site_packages, standalone_python: Some(python) }
    }

    fn read(path: &Utf8Path, user_base: Option<&Utf8Path>) -> io::Result<Self> {
        let path = resolved(path)?;
        if path.is_file() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        let kind = if path.join("conda-meta").is_dir() {
            if path.join("conda-meta/pixi").exists() { PrefixKind::Pixi } else { PrefixKind::Conda }
        } else {
            match text::read(&path.join("pyvenv.cfg")) {
                Ok(config) if config.lines().any(|line| line.starts_with("uv =")) => PrefixKind::Uv,
                Ok(_) => PrefixKind::Venv,
                Err(_) => PrefixKind::Plain,
            }
        };
        Ok(Self { site_packages: python::site_packages_with(&path, user_base), path, kind, standalone_python: None })
    }

    /// Whether it is the environment that conda itself is installed in.
    pub fn is_conda_base(&self) -> bool {
        self.is_conda() && self.path.join("condabin").is_dir()
    }

    /// Whether it holds conda packages.
    pub fn is_conda(&self) -> bool {
        matches!(self.kind, PrefixKind::Conda | PrefixKind::Pixi)
    }

    /// The folders whose modification time changes when a package is added, removed or upgraded.
    pub fn package_folders(&self) -> Vec<Utf8PathBuf> {
        let mut folders = self.site_packages.clone();
        if self.is_conda() {
            folders.insert(0, self.path.join("conda-meta"));
        }
        folders
    }

    /// Where its Python is, or would be.
    pub fn python(&self) -> Utf8PathBuf {
        match &self.standalone_python {
            Some(python) => python.program.clone(),
            None => self.program_folder().join(if cfg!(windows) { "python.exe" } else { "python" }),
        }
    }

    /// The folder that has its Python, if it has one of its own.
    pub fn program_folder(&self) -> Utf8PathBuf {
        match self.kind {
            _ if !cfg!(windows) => self.path.join("bin"),
            PrefixKind::Venv | PrefixKind::Uv => self.path.join("Scripts"),
            _ => self.path.clone(),
        }
    }

    /// Whether it is the folder that `pip install --user` fills for its Python.
    pub fn is_user_base(&self) -> bool {
        self.standalone_python.as_ref().is_some_and(|python| python.user_base.as_ref() == Some(&self.path))
    }

    /// The package folder that a new package would go to.
    pub fn own_site_packages(&self) -> Option<&Utf8Path> {
        let own = || self.site_packages.iter().filter(|folder| folder.starts_with(&self.path));
        // When conda changes the Python, the old one's folder stays for as long as a file of ours is in it.
        let is_in_use = |folder: &&Utf8PathBuf| self.is_conda() && folder.with_file_name("os.py").is_file();
        own().find(is_in_use).or_else(|| own().next()).map(Utf8PathBuf::as_path)
    }

    /// Whether `path` is in the prefix, or in a package folder that its Python imports from.
    pub fn contains(&self, path: &Utf8Path) -> bool {
        path.starts_with(&self.path) || self.site_packages.iter().any(|folder| path.starts_with(folder))
    }

    /// The folders of the user's whose appearance would add to [`Self::site_packages`].
    pub fn awaited_user_folders(&self, host: &Host) -> Vec<Utf8PathBuf> {
        python::conda_user_wheels(&self.path, host)
    }

    /// The minor version of its Python 3.
    pub fn python_minor(&self) -> Option<u32> {
        let of_folder =
            self.own_site_packages()?.parent()?.file_name()?.strip_prefix("python").and_then(Version::leading);
        // Windows has no version in that folder's name.
        let of_config = || {
            let config = text::read(&self.path.join("pyvenv.cfg")).ok()?;
            Version::leading(config.lines().find(|line| line.starts_with("version"))?.split_once('=')?.1.trim())
        };
        let has_dll = |minor: &u32| cfg!(windows) && self.path.join(format!("python3{minor}.dll")).is_file();
        of_folder.or_else(of_config).map(|version| version.minor()).or_else(|| (8..30).find(has_dll))
    }

    /// Whether its Python has NVIDIA's wheels, or a package that needs CUDA.
    pub fn uses_cuda(&self) -> bool {
        let is_sign_of_cuda = |package: &distributions::Distribution| {
            package.name.starts_with("nvidia-") || is_known_to_need_cuda(&package.name, &package.version)
        };
        self.torch_cuda().is_some() || distributions::installed(self).iter().any(is_sign_of_cuda)
    }

    /// The CUDA release that its PyTorch is built for.
    pub fn torch_cuda(&self) -> Option<Version> {
        let source = self.site_packages.iter().find_map(|folder| text::read(&folder.join("torch/version.py")).ok())?;
        let line = source.lines().find(|line| line.starts_with("cuda ") || line.starts_with("cuda:"))?;
        Version::leading(line.split(['\'', '"']).nth(1)?)
    }
}

/// Resolves links in as much of `path` as exists.
pub(super) fn resolved(path: &Utf8Path) -> io::Result<Utf8PathBuf> {
    match (real_path(path), path.parent(), path.file_name()) {
        (Err(error), Some(parent), Some(name)) if error.kind() == io::ErrorKind::NotFound => {
            Ok(resolved(parent)?.join(name))
        }
        (result, ..) => result,
    }
}
