//! Chooses the prefix that a command works on.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::locate::package_prefix;
use cuda_shim_detect::machine::interpreter::{Interpreter, StandalonePython, is_environment, pythons_on_path};
use cuda_shim_detect::machine::same_file;
use cuda_shim_detect::{Host, Prefix};
use cuda_shim_render::apply::{can_keep_owner, is_this_users};
use cuda_shim_render::paths::MANIFEST;

use super::kernel;
use super::request::typed_path;
use crate::cli::args::PrefixArg;
use crate::cli::config::{Config, project_folders};
use crate::cli::failure::{Failure, Result};
use crate::cli::report;

/// Where uv, Poetry and pixi keep a project's environment.
const PROJECT_ENVIRONMENTS: [&str; 2] = [".venv", ".pixi/envs/default"];

/// What led to the prefix, in the order of preference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PrefixSource {
    Flag,
    Config,
    Active,
    Project,
    /// The Python of a notebook kernel, or the first on `PATH`.
    Python,
}

impl PrefixSource {
    pub fn is_working_folder(self) -> bool {
        matches!(self, Self::Config | Self::Project)
    }

    /// Whether the user neither named nor activated it.
    pub fn is_found(self) -> bool {
        matches!(self, Self::Project | Self::Python)
    }
}

/// The prefix of `--prefix`, of the config file or of the active environment.
pub fn named_or_active(
    host: &Host,
    flag: &PrefixArg,
    config: Option<&Config>,
) -> Result<Option<(Prefix, PrefixSource)>> {
    let (path, source) = if let Some(path) = &flag.prefix {
        (typed_path(path, host)?, PrefixSource::Flag)
    } else if let Some(path) = config.and_then(|config| config.prefix.clone()) {
        (path, PrefixSource::Config)
    } else if let Some(path) = Prefix::active(host) {
        (path, PrefixSource::Active)
    } else {
        return Ok(None);
    };
    Ok(Some((open(host, &outside_package(host, path)?)?, source)))
}

/// The project's environment, else the prefix of the user's Python if that uses CUDA. It says which it found.
pub fn find(host: &Host) -> Result<Option<(Prefix, PrefixSource)>> {
    if let Some(path) = project_environment(host) {
        let prefix = open(host, &path)?;
        report::message("note", &format!("using the prefix {}, the project's environment", prefix.path), None);
        return Ok(Some((prefix, PrefixSource::Project)));
    }
    for program in kernel::python(host).into_iter().chain(pythons_on_path(host).next()) {
        if let Some(prefix) = of_python(host, &program).filter(Prefix::uses_cuda) {
            report::message("note", &format!("using the prefix {}, for the packages of {program}", prefix.path), None);
            return Ok(Some((prefix, PrefixSource::Python)));
        }
    }
    Ok(None)
}

/// Whether the user's shell runs the prefix's programs anyway.
pub fn is_in_use(host: &Host, prefix: &Prefix) -> bool {
    Prefix::active(host).is_some_and(|active| same_file(&active, &prefix.path)) || has_first_python(host, prefix)
}

/// Whether the first Python on `PATH` is in the prefix's own folder of programs.
pub fn has_first_python(host: &Host, prefix: &Prefix) -> bool {
    let first = pythons_on_path(host).next();
    first.as_deref().and_then(Utf8Path::parent).is_some_and(|folder| same_file(folder, &prefix.program_folder()))
}

pub fn open(host: &Host, path: &Utf8Path) -> Result<Prefix> {
    Prefix::open_on(host, path).map_err(|error| Failure::machine(format!("the prefix {path} cannot be used: {error}")))
}

/// Whatever is written to a conda build's `PREFIX` ends up in the package, so the build's tools take its place.
fn outside_package(host: &Host, path: Utf8PathBuf) -> Result<Utf8PathBuf> {
    if !package_prefix(host).is_some_and(|package| same_file(&package, &path)) {
        return Ok(path);
    }
    let tools = Prefix::active(host).filter(|tools| !same_file(tools, &path)).ok_or_else(|| {
        Failure::machine(format!("{path} is the package being built, and cuda-shim's files would end up in it"))
            .with_fix("give the recipe separate build and host requirements, or pass --prefix \"$SRC_DIR/cuda\"")
    })?;
    let note = format!("this is a conda build, so the files go to {tools} and not into the package");
    report::message("note", &note, None);
    Ok(tools)
}

fn project_environment(host: &Host) -> Option<Utf8PathBuf> {
    let folders = project_folders(host, host.working_folder());
    let candidates = folders.into_iter().flat_map(|folder| PROJECT_ENVIRONMENTS.map(|name| folder.join(name)));
    for path in candidates.filter(|path| is_environment(path)) {
        // Anyone can leave an environment in a shared folder such as /tmp.
        if is_this_users(&path) {
            return Some(path);
        }
        report::message("warning", &format!("ignoring {path}, which belongs to another user"), None);
    }
    None
}

fn of_python(host: &Host, program: &Utf8Path) -> Option<Prefix> {
    match Interpreter::at(program, host)? {
        Interpreter::InEnvironment(path) => Prefix::open_on(host, &path).ok(),
        Interpreter::Standalone(python) => Some(Prefix::of_standalone(&standalone_prefix(&python), python)),
    }
}

/// Where cuda-shim is already installed for this Python, else where this user's next CUDA package would go.
fn standalone_prefix(python: &StandalonePython) -> Utf8PathBuf {
    if let Some(installed) = python.prefixes().into_iter().find(|path| path.join(MANIFEST).is_file()) {
        return installed;
    }
    let shared = python.shared_prefix();
    let has_own_wheels = python.user_site().is_some_and(|folder| folder.join("nvidia").is_dir());
    python.user_base.clone().filter(|_| has_own_wheels || !can_keep_owner(&shared)).unwrap_or(shared)
}
