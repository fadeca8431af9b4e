//! The machine as detection sees it. Nothing else reads the process environment.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use crate::Platform;

/// Names the folder that stands for `/` when system installs are sought.
const SYSROOT: &str = "CUDA_SHIM_SYSROOT";

/// The variables that describe the machine, its package managers and a running conda build.
const DESCRIPTIVE: [&str; 11] = [
    SYSROOT,
    "ProgramFiles",
    "CONDA_EXE",
    "MAMBA_EXE",
    "CONDA_PREFIX",
    "VIRTUAL_ENV",
    "CONDA_BUILD",
    "CONDA_BUILD_STATE",
    "BUILD_PREFIX",
    "PREFIX",
    "target_platform",
];

/// A machine: its variables, working folder, file-system root and platform.
#[derive(Clone, Debug)]
pub struct Host {
    variables: BTreeMap<String, String>,
    working_folder: Utf8PathBuf,
    platform: Platform,
}

impl Host {
    /// This process's machine. Bytes that are not UTF-8 are replaced, which spoils only their element of a list.
    pub fn current() -> Self {
        let variables = std::env::vars_os()
            .map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()));
        let working_folder = std::env::current_dir().ok().and_then(|path| Utf8PathBuf::try_from(path).ok());
        Self::new(variables, working_folder.unwrap_or_default())
    }

    /// A machine with just these variables. `CUDA_SHIM_SYSROOT` among them moves the file-system root.
    pub fn new(variables: impl IntoIterator<Item = (String, String)>, working_folder: impl Into<Utf8PathBuf>) -> Self {
        let variables = variables.into_iter().map(|(name, value)| (key(&name), value)).collect();
        Self { variables, working_folder: working_folder.into(), platform: Platform::current() }
    }

    /// The same machine without the caller's working folder, or any variable that could choose an install.
    pub fn without_choices(&self) -> Self {
        let kept =
            DESCRIPTIVE.iter().filter_map(|name| Some(((*name).to_owned(), self.raw_variable(name)?.to_owned())));
        Self::new(kept, "")
    }

    /// The platform that the machine itself is.
    pub fn platform(&self) -> Platform {
        self.platform
    }

    /// The folder that relative paths start from.
    pub fn working_folder(&self) -> &Utf8Path {
        &self.working_folder
    }

    /// A variable's value, even if it is empty.
    pub fn raw_variable(&self, name: &str) -> Option<&str> {
        self.variables.get(&key(name)).map(String::as_str)
    }

    /// A variable's value, unless it is empty.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.raw_variable(name).filter(|value| !value.is_empty())
    }

    /// Every variable, by name.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The folders of a search path such as `PATH`, made absolute. CMake's `;` also separates them.
    pub fn folders(&self, name: &str) -> Vec<Utf8PathBuf> {
        let separators: &[char] = if self.platform.is_windows() { &[';'] } else { &[':', ';'] };
        let list = self.variable(name).unwrap_or_default().split(separators);
        list.filter(|folder| !folder.is_empty()).map(|folder| self.absolute(folder)).collect()
    }

    /// Every file of this name on `PATH`, in order.
    pub fn programs(&self, name: &str) -> impl Iterator<Item = Utf8PathBuf> + use<> {
        let file = self.platform.program(name);
        self.folders("PATH").into_iter().map(move |folder| folder.join(&file)).filter(|path| path.is_file())
    }

    /// `path` from the working folder, with no `.` part or closing slash.
    pub fn absolute(&self, path: impl AsRef<Utf8Path>) -> Utf8PathBuf {
        self.working_folder.join(path).components().collect()
    }

    /// A system path such as `/usr/local`, under the file-system root.
    pub fn system_path(&self, path: &str) -> Utf8PathBuf {
        match self.variable(SYSROOT) {
            Some(root) => self.absolute(root).join(path.trim_start_matches('/')),
            None => path.into(),
        }
    }

    /// The user's home folder.
    pub fn home(&self) -> Option<Utf8PathBuf> {
        self.variable("HOME").or_else(|| self.variable("USERPROFILE")).map(|home| self.absolute(home))
    }
}

/// Windows ignores the case of variable names.
fn key(name: &str) -> String {
    if cfg!(windows) { name.to_uppercase() } else { name.to_owned() }
}
