//! Finds the folders that a Python imports from, without starting it.

use camino::{Utf8Path, Utf8PathBuf};

use super::real_path;
use crate::formats::text;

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
        folders.extend(real_path(&folder).ok().filter(|folder| !folders.contains(folder)));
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
