//! Finds the folders that a Python imports from, without starting it.

use camino::{Utf8Path, Utf8PathBuf};

use super::real_path;
use crate::Host;
use crate::formats::text;

/// From a Python's folder under `lib`.
const NVIDIA_WHEELS: &str = "site-packages/nvidia";

/// The folders that a prefix's Python imports from: its own, then any that a venv shares with its base.
pub(crate) fn site_packages(prefix: &Utf8Path) -> Vec<Utf8PathBuf> {
    site_packages_with(prefix, None)
}

/// The same, with the user's site folder where the prefix's Python sees it.
pub(super) fn site_packages_with(prefix: &Utf8Path, user_base: Option<&Utf8Path>) -> Vec<Utf8PathBuf> {
    let mut pythons = python_folders(prefix, &version_names());
    pythons.push(prefix.join("Lib"));
    // Of the user's site folder, only NVIDIA's wheels bear on a conda environment's CUDA.
    let of_user = user_base.map(|user_base| conda_user_folders(prefix, user_base)).unwrap_or_default();
    pythons.splice(..0, of_user.into_iter().filter(|python| python.join(NVIDIA_WHEELS).is_dir()));
    if let Some(base) = shared_base(prefix) {
        let own: Vec<String> = pythons.iter().filter_map(|python| python.file_name()).map(str::to_owned).collect();
        if let Some(user_base) = user_base {
            pythons.extend(own.iter().map(|name| user_base.join("lib").join(name)));
        }
        pythons.extend(base_folders(&base, &own));
        pythons.push(base.join("Lib"));
    }
    package_folders_in(&pythons)
}

/// The user's folders that a conda environment's Python imports from, before its own. Other prefixes have none.
fn conda_user_folders(prefix: &Utf8Path, user_base: &Utf8Path) -> Vec<Utf8PathBuf> {
    if !prefix.join("conda-meta").is_dir() {
        return Vec::new();
    }
    let installed = version_names().into_iter().filter(|name| prefix.join("lib").join(name).join("os.py").is_file());
    installed.map(|name| user_base.join("lib").join(name)).collect()
}

/// Where `pip install --user` would put NVIDIA's wheels for a conda environment's Python.
pub(super) fn conda_user_wheels(prefix: &Utf8Path, host: &Host) -> Vec<Utf8PathBuf> {
    let folders = user_base(host).map(|user_base| conda_user_folders(prefix, &user_base)).unwrap_or_default();
    folders.iter().map(|python| python.join(NVIDIA_WHEELS)).collect()
}

/// The package folders of the Python that is installed in `base`, whose folder under `lib` is called `name`.
pub(super) fn base_site_packages(base: &Utf8Path, name: &str) -> Vec<Utf8PathBuf> {
    let mut pythons = base_folders(base, &[name.to_owned()]);
    pythons.push(base.join("Lib"));
    package_folders_in(&pythons)
}

/// Where `pip install --user` installs, unless Python is told to ignore that folder.
pub(super) fn user_base(host: &Host) -> Option<Utf8PathBuf> {
    // Windows lays this folder out in another way.
    if cfg!(windows) || host.variable("PYTHONNOUSERSITE").is_some() {
        return None;
    }
    host.variable("PYTHONUSERBASE").map(|path| host.absolute(path)).or_else(|| Some(host.home()?.join(".local")))
}

/// The names of Pythons' folders under `lib`, newest first.
///
/// Trying them is far cheaper than listing `lib`, which holds thousands of files in a large environment.
pub(super) fn version_names() -> Vec<String> {
    let versions = (6..30).rev().flat_map(|minor| [format!("python3.{minor}"), format!("python3.{minor}t")]);
    versions.chain(["pypy3.11".into(), "pypy3.10".into()]).collect()
}

/// pip installs under `local` for a distribution's Python.
fn base_folders(base: &Utf8Path, names: &[String]) -> Vec<Utf8PathBuf> {
    [python_folders(&base.join("local"), names), python_folders(base, names)].concat()
}

/// Fedora keeps compiled packages under `lib64`, Debian its own under `python3`, and conda-forge under `python`.
fn python_folders(prefix: &Utf8Path, names: &[String]) -> Vec<Utf8PathBuf> {
    let is_real = |lib: &Utf8PathBuf| lib.ends_with("lib") || lib.symlink_metadata().is_ok_and(|lib| lib.is_dir());
    let libs = ["lib", "lib64"].map(|lib| prefix.join(lib)).into_iter().filter(is_real);
    let names = || names.iter().map(String::as_str).chain(["python3", "python"]);
    libs.flat_map(|lib| names().map(move |name| lib.join(name))).filter(|python| python.is_dir()).collect()
}

fn package_folders_in(pythons: &[Utf8PathBuf]) -> Vec<Utf8PathBuf> {
    let candidates = pythons.iter().flat_map(|python| ["site-packages", "dist-packages"].map(|name| python.join(name)));
    let mut folders = Vec::new();
    for folder in candidates.filter(|folder| folder.is_dir()) {
        // conda links python3.1 to python3.12.
        if let Ok(real) = real_path(&folder)
            && !folders.contains(&real)
        {
            folders.push(real);
        }
    }
    folders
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
    // `home` is the interpreter's folder, which on Windows is the prefix itself.
    let home = Utf8Path::new(value("home")?);
    Some(if cfg!(windows) { home } else { home.parent()? }.to_owned())
}
