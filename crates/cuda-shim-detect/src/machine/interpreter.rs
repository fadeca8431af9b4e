//! Tells which environment a Python interpreter belongs to, without starting it.

use camino::{Utf8Path, Utf8PathBuf};

use super::prefix::resolved;
use super::{python, real_path};
use crate::Host;
use crate::formats::text;

/// Where an interpreter gets its packages.
#[derive(Clone, Debug)]
pub enum Interpreter {
    /// From the venv or conda environment at this path.
    InEnvironment(Utf8PathBuf),
    /// From its own folders and the user's.
    Standalone(StandalonePython),
}

/// A Python outside any environment, such as a distribution's or pyenv's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StandalonePython {
    /// The interpreter, with links resolved.
    pub program: Utf8PathBuf,
    /// Its `sys.base_prefix`.
    pub base: Utf8PathBuf,
    /// Where `pip install --user` installs, if this Python looks there.
    pub user_base: Option<Utf8PathBuf>,
    /// The name of its folder under `lib`, such as `python3.12`.
    name: String,
}

impl Interpreter {
    /// The interpreter that running `program` starts.
    pub fn at(program: &Utf8Path, host: &Host) -> Option<Self> {
        // A venv's interpreter is a link to its base's, so Python looks for this file before it follows links.
        let above = program.parent()?.parent()?;
        if above.join("pyvenv.cfg").is_file() {
            return Some(Self::InEnvironment(above.to_owned()));
        }
        if program.parent()?.ends_with("shims") {
            return Self::at(&behind_pyenv_shim(above, host)?, host);
        }
        let program = real_path(program).ok()?;
        let base = if cfg!(windows) { program.parent()? } else { program.parent()?.parent()? }.to_owned();
        if is_environment(&base) {
            return Some(Self::InEnvironment(base));
        }
        let name = if cfg!(windows) { String::new() } else { version_name(&program, &base)? };
        let user_base = python::user_base(host).and_then(|path| resolved(&path).ok());
        Some(Self::Standalone(StandalonePython { program, base, user_base, name }))
    }
}

impl StandalonePython {
    /// The folders that it imports from, in order. The user's is among them even before it exists.
    pub fn site_packages(&self) -> Vec<Utf8PathBuf> {
        let mut folders = Vec::from_iter(self.user_site());
        for folder in python::base_site_packages(&self.base, &self.name) {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        folders
    }

    /// The user's site folder.
    pub fn user_site(&self) -> Option<Utf8PathBuf> {
        resolved(&self.user_base.as_ref()?.join("lib").join(&self.name).join("site-packages")).ok()
    }

    /// Where pip installs for all users. For a distribution's Python that is `/usr/local`.
    pub fn shared_prefix(&self) -> Utf8PathBuf {
        let local = self.base.join("local");
        if local.join("lib").join(&self.name).is_dir() { local } else { self.base.clone() }
    }

    /// Every folder that names this Python when it is given as a prefix.
    pub fn prefixes(&self) -> Vec<Utf8PathBuf> {
        self.user_base.iter().cloned().chain([self.shared_prefix(), self.base.clone()]).collect()
    }
}

/// Whether a folder is a venv or a conda environment.
pub fn is_environment(folder: &Utf8Path) -> bool {
    folder.join("pyvenv.cfg").is_file() || folder.join("conda-meta").is_dir()
}

/// The Python in a folder of programs, if it has one.
pub fn python_in(folder: &Utf8Path, host: &Host) -> Option<Utf8PathBuf> {
    ["python", "python3"].map(|name| folder.join(host.platform().program(name))).into_iter().find(|path| path.is_file())
}

/// The folders of `PATH`, in order. A relative one does not count, since the working folder would choose it.
pub fn absolute_path_folders(host: &Host) -> impl Iterator<Item = &Utf8Path> {
    let separator = if host.platform().is_windows() { ';' } else { ':' };
    host.variable("PATH").unwrap_or_default().split(separator).map(Utf8Path::new).filter(|folder| folder.is_absolute())
}

/// The Pythons in [`absolute_path_folders`].
pub fn pythons_on_path(host: &Host) -> impl Iterator<Item = Utf8PathBuf> {
    absolute_path_folders(host).filter_map(|folder| python_in(folder, host))
}

/// The name of its folder under `lib`: the program's own name if that has a version, else the newest one that exists.
fn version_name(program: &Utf8Path, base: &Utf8Path) -> Option<String> {
    let names = python::version_names();
    // A free-threaded `python3.14` has its folder under `python3.14t`.
    let is_own = |name: &&String| program.ends_with(name) || program.ends_with(name.trim_end_matches('t'));
    let has_library = |name: &&String| base.join("lib").join(name).join("os.py").is_file();
    let own =
        names.iter().filter(is_own).find(has_library).or_else(|| names.iter().find(|name| program.ends_with(name)));
    own.or_else(|| names.iter().find(|name| base.join("lib").join(name).is_dir())).cloned()
}

/// pyenv's shim is a script that takes the version from a variable, the nearest `.python-version`, or pyenv's own file.
fn behind_pyenv_shim(root: &Utf8Path, host: &Host) -> Option<Utf8PathBuf> {
    let files = host.working_folder().ancestors().map(|folder| folder.join(".python-version"));
    let from_file = || files.chain([root.join("version")]).find_map(|file| text::read(&file).ok());
    let versions = host.variable("PYENV_VERSION").map(str::to_owned).or_else(from_file)?;
    let version = versions.split([':', '\n', '\r', ' ']).next().filter(|name| !name.contains(['/', '\\']))?;
    python_in(&root.join("versions").join(version).join("bin"), host)
}
