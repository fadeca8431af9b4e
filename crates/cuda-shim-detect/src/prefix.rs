//! The environment that cuda-shim serves.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};

use crate::format::text;
use crate::{Host, Version, listing};

/// The toolkit root that cuda-shim makes, from its prefix.
pub const ROOT: &str = "lib/cuda-shim/toolkit";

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

    /// The CUDA release that its PyTorch is built for.
    pub fn torch_cuda(&self) -> Option<Version> {
        let source = self.site_packages.iter().find_map(|folder| text::read(&folder.join("torch/version.py")).ok())?;
        let line = source.lines().find(|line| line.starts_with("cuda ") || line.starts_with("cuda:"))?;
        Version::leading(line.split(['\'', '"']).nth(1)?)
    }
}

/// Resolves links in as much of `path` as exists.
fn resolved(path: &Utf8Path) -> io::Result<Utf8PathBuf> {
    match (listing::real_path(path), path.parent(), path.file_name()) {
        (Err(error), Some(parent), Some(name)) if error.kind() == io::ErrorKind::NotFound => {
            Ok(resolved(parent)?.join(name))
        }
        (result, ..) => result,
    }
}

/// The folders that a prefix's Python imports from: its own, then any that a venv shares with its base.
pub(crate) fn site_packages(prefix: &Utf8Path) -> Vec<Utf8PathBuf> {
    // Trying names is far cheaper than listing `lib`, which holds thousands of files in a large environment.
    let versions = (6..30).rev().flat_map(|minor| [format!("python3.{minor}"), format!("python3.{minor}t")]);
    let names: Vec<String> = versions.chain(["pypy3.11".into(), "pypy3.10".into()]).collect();
    let mut pythons = python_folders(prefix, &names);
    pythons.push(prefix.join("Lib"));
    if let Some(base) = shared_base(prefix) {
        let own: Vec<String> = pythons.iter().filter_map(|python| python.file_name()).map(str::to_owned).collect();
        // pip installs under `local` for a distribution's Python.
        pythons.extend([base.join("local"), base].iter().flat_map(|base| python_folders(base, &own)));
    }
    let mut folders = Vec::new();
    for folder in pythons
        .iter()
        .flat_map(|python| ["site-packages", "dist-packages"].map(|name| python.join(name)))
        .filter(|folder| folder.is_dir())
    {
        // conda links python3.1 to python3.12.
        folders.extend(listing::real_path(&folder).ok().filter(|folder| !folders.contains(folder)));
    }
    folders
}

/// Fedora keeps compiled packages under `lib64`, and Debian its own under `python3`.
fn python_folders(prefix: &Utf8Path, names: &[String]) -> Vec<Utf8PathBuf> {
    let is_real = |lib: &Utf8PathBuf| lib.ends_with("lib") || lib.symlink_metadata().is_ok_and(|lib| lib.is_dir());
    let libs = ["lib", "lib64"].map(|lib| prefix.join(lib)).into_iter().filter(is_real);
    let names = || names.iter().map(String::as_str).chain(["python3"]);
    libs.flat_map(|lib| names().map(move |name| lib.join(name))).filter(|python| python.is_dir()).collect()
}

/// The prefix of the Python that a venv was made from, if the venv sees its packages.
fn shared_base(venv: &Utf8Path) -> Option<Utf8PathBuf> {
    let config = text::read(&venv.join("pyvenv.cfg")).ok()?;
    let value = |key: &str| {
        config
            .lines()
            .filter_map(|line| line.split_once('='))
            .find(|(name, _)| name.trim() == key)
            .map(|(_, value)| value.trim())
    };
    value("include-system-site-packages").filter(|value| value.eq_ignore_ascii_case("true"))?;
    Utf8Path::new(value("home")?).parent().map(Utf8Path::to_owned)
}
