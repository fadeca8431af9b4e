//! The machine as detection sees it. Nothing else reads the process environment.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};

use crate::Platform;

/// Names the folder that stands for `/` when system installs are sought.
const SYSROOT: &str = "CUDA_SHIM_SYSROOT";

/// The variables that describe the machine, its user and a running conda build.
const MACHINE_VARIABLES: [&str; 13] = [
    SYSROOT,
    "ProgramFiles",
    "HOME",
    "USERPROFILE",
    "XDG_DATA_HOME",
    "LOCALAPPDATA",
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
    /// The exact values of those variables that are not UTF-8.
    non_utf8_variables: BTreeMap<String, OsString>,
    working_folder: Utf8PathBuf,
    non_utf8_working_folder: Option<PathBuf>,
    platform: Platform,
}

impl Host {
    /// This process's machine. In a variable's text, bytes that are not UTF-8 are replaced, which spoils only their
    /// element of a list. [`Self::os_variable`] has them.
    pub fn current() -> Self {
        let mut host = Self::new([], "");
        for (name, value) in std::env::vars_os() {
            host.set_variable(&name.to_string_lossy(), Some(value));
        }
        match std::env::current_dir().map(Utf8PathBuf::from_path_buf) {
            Ok(Ok(folder)) => host.working_folder = folder,
            Ok(Err(folder)) => host.non_utf8_working_folder = Some(folder),
            Err(_) => {}
        }
        host
    }

    /// A machine with just these variables. `CUDA_SHIM_SYSROOT` among them moves the file-system root.
    pub fn new(variables: impl IntoIterator<Item = (String, String)>, working_folder: impl Into<Utf8PathBuf>) -> Self {
        Self {
            variables: variables.into_iter().map(|(name, value)| (key(&name), value)).collect(),
            non_utf8_variables: BTreeMap::new(),
            working_folder: working_folder.into(),
            non_utf8_working_folder: None,
            platform: Platform::current(),
        }
    }

    /// Changes a variable of this description, and not of the process. `None` unsets it.
    pub fn set_variable(&mut self, name: &str, value: Option<OsString>) {
        let name = key(name);
        self.non_utf8_variables.remove(&name);
        match value.map(OsString::into_string) {
            Some(Ok(text)) => {
                self.variables.insert(name, text);
            }
            Some(Err(exact)) => {
                self.variables.insert(name.clone(), exact.to_string_lossy().into_owned());
                self.non_utf8_variables.insert(name, exact);
            }
            None => {
                self.variables.remove(&name);
            }
        }
    }

    /// The same machine without the caller's working folder, or any variable that could choose an install.
    pub fn without_choices(&self) -> Self {
        let kept =
            MACHINE_VARIABLES.iter().filter_map(|name| Some(((*name).to_owned(), self.raw_variable(name)?.to_owned())));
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

    /// The working folder if its path is not UTF-8. [`Self::working_folder`] is then empty.
    pub fn non_utf8_working_folder(&self) -> Option<&Path> {
        self.non_utf8_working_folder.as_deref()
    }

    /// A variable's exact value, for passing on to another program.
    pub fn os_variable(&self, name: &str) -> Option<&OsStr> {
        let exact = self.non_utf8_variables.get(&key(name)).map(OsString::as_os_str);
        exact.or_else(|| self.raw_variable(name).map(OsStr::new))
    }

    /// Every variable with its exact value, for passing on to another program.
    pub fn os_variables(&self) -> impl Iterator<Item = (&str, &OsStr)> {
        self.variables.keys().filter_map(|name| Some((name.as_str(), self.os_variable(name)?)))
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

    /// cuda-shim's folder for what must last, which no cache cleaner empties.
    pub fn data_folder(&self) -> Option<Utf8PathBuf> {
        self.own_folder("XDG_DATA_HOME", ".local/share")
    }

    /// cuda-shim's folder for what can be made again.
    pub fn cache_folder(&self) -> Option<Utf8PathBuf> {
        self.own_folder("XDG_CACHE_HOME", ".cache")
    }

    fn own_folder(&self, variable: &str, in_home: &str) -> Option<Utf8PathBuf> {
        let absolute = |name: &str| self.variable(name).map(Utf8PathBuf::from).filter(|path| path.is_absolute());
        let parent = absolute(variable).or_else(|| absolute("LOCALAPPDATA"));
        Some(parent.or_else(|| Some(self.home()?.join(in_home)))?.join("cuda-shim"))
    }

    /// The time that a variable gives in seconds.
    pub fn duration(&self, name: &str) -> Option<Duration> {
        Duration::try_from_secs_f64(self.variable(name)?.parse().ok()?).ok()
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
