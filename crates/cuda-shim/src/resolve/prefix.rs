//! Chooses the prefix that a command works on.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::formats::text;
use cuda_shim_detect::locate::package_prefix;
use cuda_shim_detect::machine::interpreter::{Interpreter, StandalonePython, is_environment, pythons_on_path};
use cuda_shim_detect::machine::same_file;
use cuda_shim_detect::own_folders::RELEASES_DIR;
use cuda_shim_detect::{Host, Prefix, Requirement};
use cuda_shim_render::apply::{can_keep_owner, is_this_users};
use cuda_shim_render::paths::MANIFEST;

use super::kernel;
use super::request::typed_path;

use crate::config::{Config, project_folders};
use crate::ui::Notice;
use crate::ui::failure::{Failure, Result};

/// Where uv, Poetry and pixi keep a project's environment.
const PROJECT_ENVIRONMENTS: [&str; 2] = [".venv", ".pixi/envs/default"];

/// The files of projects whose manager makes the environment, and the command that does.
const PROJECT_FILES: [(&str, &str); 3] =
    [("uv.lock", "uv sync"), ("poetry.lock", "poetry install"), ("pixi.toml", "pixi install")];

/// What led to the prefix.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PrefixSource {
    Flag,
    Config,
    Active,
    Project,
    /// The Python of a notebook kernel, or the first on `PATH`.
    Python,
}

/// The prefix, and what led to it. `notices` gets one that the user neither named nor activated.
pub fn choose(
    host: &Host,
    flag: Option<&Utf8Path>,
    config: Option<&Config>,
    notices: &mut Vec<Notice>,
) -> Result<Option<(Prefix, PrefixSource)>> {
    let named = match flag {
        Some(path) => Some((typed_path(path, host)?, PrefixSource::Flag)),
        None => config.and_then(|config| config.prefix.clone()).map(|path| (path, PrefixSource::Config)),
    };
    if let Some((path, source)) = named {
        return Ok(Some((open(host, &outside_package(host, path, notices)?)?, source)));
    }
    let of_kernel = kernel::python(host).and_then(|program| Some((of_python(host, &program)?, program)));
    let of_user = |(prefix, program): (Prefix, Utf8PathBuf), notices: &mut Vec<Notice>| {
        notices.push(Notice::Note(format!("using the prefix {}, for the packages of {program}", prefix.path)));
        Some((prefix, PrefixSource::Python))
    };
    // A kernel has the variables of its server's environment, which need not be its own.
    if let Some(found) = of_kernel.filter(|(prefix, _)| prefix.standalone_python.is_none() || prefix.uses_cuda()) {
        return Ok(of_user(found, notices));
    }
    let active = Prefix::active(host).map(|path| open(host, &path)).transpose()?;
    // conda activates its base in every shell, so that says nothing about the project at hand.
    if active.as_ref().is_none_or(Prefix::is_conda_base)
        && let Some(path) = project_environment(host, notices)
    {
        let prefix = open(host, &path)?;
        notices.push(Notice::Note(format!("using the prefix {}, the project's environment", prefix.path)));
        return Ok(Some((prefix, PrefixSource::Project)));
    }
    if let Some(active) = active {
        return Ok(Some((active, PrefixSource::Active)));
    }
    let on_path = pythons_on_path(host).next().and_then(|program| Some((of_python(host, &program)?, program)));
    Ok(on_path.filter(|(prefix, _)| prefix.uses_cuda()).and_then(|found| of_user(found, notices)))
}

/// The prefix in the data folder that holds a release for those who have no environment.
pub fn for_release(host: &Host, wanted: Option<&Requirement>) -> Result<Utf8PathBuf> {
    let data = host.data_folder().ok_or_else(|| {
        Failure::usage("no environment is active, and there is no home folder to keep CUDA in")
            .with_fix("pass --prefix, or set XDG_DATA_HOME")
    })?;
    let words = [(">=", "from-"), ("<=", "up-to-"), ("!=", "not-"), (">", "after-"), ("<", "before-"), (",", "-")];
    let name = wanted.map_or("default".to_owned(), ToString::to_string);
    Ok(data.join(RELEASES_DIR).join(words.iter().fold(name, |name, (sign, word)| name.replace(sign, word))))
}

/// Fails in a Python project, whose CUDA belongs in the environment that it does not have yet.
pub fn refuse_python_project(host: &Host, command: &str) -> Result<()> {
    for folder in project_folders(host, host.working_folder()) {
        let has = |file: &str| folder.join(file).is_file();
        let is_package = || {
            text::read(&folder.join("pyproject.toml")).is_ok_and(|it| it.lines().any(|line| line.trim() == "[project]"))
        };
        let create = match PROJECT_FILES.iter().find(|(file, _)| has(file)) {
            Some((_, create)) => create,
            None if is_package() => "python3 -m venv .venv",
            None => continue,
        };
        return Err(Failure::usage(format!(
            "{folder} is a Python project, and its environment does not exist yet or is not active"
        ))
        .with_fix(format!(
            "create it first, with `{create}`, then run `cuda-shim {command}` again  # or pass --prefix"
        )));
    }
    Ok(())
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
fn outside_package(host: &Host, path: Utf8PathBuf, notices: &mut Vec<Notice>) -> Result<Utf8PathBuf> {
    if !package_prefix(host).is_some_and(|package| same_file(&package, &path)) {
        return Ok(path);
    }
    let tools = Prefix::active(host).filter(|tools| !same_file(tools, &path)).ok_or_else(|| {
        Failure::machine(format!("{path} is the package being built, and cuda-shim's files would end up in it"))
            .with_fix("give the recipe separate build and host requirements, or pass --prefix \"$SRC_DIR/cuda\"")
    })?;
    let note = format!("this is a conda build, so the files go to {tools} and not into the package");
    notices.push(Notice::Note(note));
    Ok(tools)
}

fn project_environment(host: &Host, notices: &mut Vec<Notice>) -> Option<Utf8PathBuf> {
    let folders = project_folders(host, host.working_folder());
    let candidates = folders.into_iter().flat_map(|folder| PROJECT_ENVIRONMENTS.map(|name| folder.join(name)));
    for path in candidates.filter(|path| is_environment(path)) {
        // Anyone can leave an environment in a shared folder such as /tmp.
        if is_this_users(&path) {
            return Some(path);
        }
        notices.push(Notice::Warning(format!("ignoring {path}, which belongs to another user")));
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
