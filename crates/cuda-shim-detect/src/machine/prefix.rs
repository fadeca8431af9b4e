//! The environment that cuda-shim serves.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};

use super::python::site_packages;
use super::real_path;
use crate::formats::text;
use crate::{Host, Version};

/// The toolkit root that cuda-shim makes, from its prefix.
pub const ROOT: &str = "lib/cuda-shim/toolkit";

/// Where `cuda-shim fix` puts what only conda-forge has, from the prefix.
pub const COMPILER_DIR: &str = "lib/cuda-shim/compiler";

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
        Ok(Self { site_packages: site_packages(&path), path, kind })
    }

    /// The path of the active environment: a conda build's tools, else the venv, else conda's.
    pub fn active(host: &Host) -> Option<Utf8PathBuf> {
        let building = host.variable("CONDA_BUILD").and(host.variable("BUILD_PREFIX"));
        let path = building.or(host.variable("VIRTUAL_ENV")).or(host.variable("CONDA_PREFIX"));
        path.map(|path| host.absolute(path))
    }

    /// Whether it holds conda packages.
    pub fn is_conda(&self) -> bool {
        matches!(self.kind, PrefixKind::Conda | PrefixKind::Pixi)
    }

    /// The folders whose modification time changes when a package is added, removed or upgraded.
    pub fn package_folders(&self) -> Vec<Utf8PathBuf> {
        self.is_conda().then(|| self.path.join("conda-meta")).into_iter().chain(self.site_packages.clone()).collect()
    }

    /// Where its Python is, or would be.
    #[doc(hidden)]
    pub fn python(&self) -> Utf8PathBuf {
        let program = match self.kind {
            _ if !cfg!(windows) => "bin/python",
            PrefixKind::Conda | PrefixKind::Pixi => "python.exe",
            _ => r"Scripts\python.exe",
        };
        self.path.join(program)
    }

    /// The folders where its packages keep CUDA libraries of their own, as older PyTorch wheels do.
    pub(crate) fn bundled_library_folders(&self) -> impl Iterator<Item = Utf8PathBuf> {
        self.site_packages.iter().map(|folder| folder.join("torch/lib"))
    }

    /// The CUDA release that its PyTorch is built for.
    pub fn torch_cuda(&self) -> Option<Version> {
        let source = self.site_packages.iter().find_map(|folder| text::read(&folder.join("torch/version.py")).ok())?;
        let line = source.lines().find(|line| line.starts_with("cuda ") || line.starts_with("cuda:"))?;
        Version::leading(line.split(['\'', '"']).nth(1)?)
    }
}

/// Resolves links in as much of `path` as exists.
fn resolved(path: &Utf8Path) -> io::Result<Utf8PathBuf> {
    match (real_path(path), path.parent(), path.file_name()) {
        (Err(error), Some(parent), Some(name)) if error.kind() == io::ErrorKind::NotFound => {
            Ok(resolved(parent)?.join(name))
        }
        (result, ..) => result,
    }
}
