//! Gets wheels into the cache, with the user's pip or uv and so from their index. No installed package is looked at.

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use cuda_shim_detect::PrefixKind;
use cuda_shim_detect::machine::distributions::{self, Distribution};
use cuda_shim_detect::machine::interpreter::pythons_on_path;
use cuda_shim_render::plan::hash;

use super::cache::link_file;
use super::runner::Runner;
use crate::remedy::{Package, damage};
use crate::ui::CommandLine;
use crate::ui::failure::{Failure, Result};

/// Settings that are about the user's own environment, and would stop or divert an install into another folder.
const OVERRIDDEN: [(&str, &str); 11] = [
    ("PIP_USER", "0"),
    ("PIP_REQUIRE_VIRTUALENV", "0"),
    ("PIP_REQUIRE_HASHES", "0"),
    ("PIP_ROOT_USER_ACTION", "ignore"),
    ("PIP_CONSTRAINT", ""),
    ("PIP_PREFIX", ""),
    ("PIP_ROOT", ""),
    ("UV_CONSTRAINT", ""),
    ("UV_OVERRIDE", ""),
    ("UV_REQUIRE_HASHES", "0"),
    ("UV_COMPILE_BYTECODE", "0"),
];

/// Each package, unpacked in a folder of its own in the cache. The packages must not own the same files.
pub(super) fn cached(runner: &Runner, packages: &[Package]) -> Result<Vec<Distribution>> {
    let absent: Vec<&Package> = packages.iter().filter(|package| in_cache(runner, package).is_none()).collect();
    if !absent.is_empty() {
        let target = runner.cache.scratch_folder()?;
        let mut command = client(runner)?.with(["--no-deps", "--only-binary", ":all:", "--target", target.as_str()]);
        command = OVERRIDDEN.iter().fold(command, |command, (name, value)| command.with_variable(name, value));
        runner.execute(&command.with(&absent))?;
        for wheel in distributions::installed_in(&target) {
            let Some(package) = absent.iter().find(|package| package.name == wheel.name) else { continue };
            let entry = runner.cache.scratch_folder()?;
            for file in files(&wheel).iter().filter(|file| target.join(file).is_file()) {
                link_file(&target.join(file), &entry.join(file))?;
            }
            runner.cache.store(&entry, &entry_of(runner, package))?;
        }
    }
    let whole = |package| {
        in_cache(runner, package)
            .ok_or_else(|| Failure::machine(format!("the download of {package} lacks files that its record lists")))
    };
    packages.iter().map(whole).collect()
}

/// A wheel's files, from the folder that it was installed into. pip records a script as if it were above that.
pub(super) fn files(wheel: &Distribution) -> Vec<Utf8PathBuf> {
    let inside = |path: &Utf8Path| {
        let relative = path.strip_prefix(wheel.site_packages()).ok()?;
        Some(relative.components().filter(|part| matches!(part, Utf8Component::Normal(_))).collect())
    };
    wheel.files().iter().filter_map(|file| inside(&file.path)).collect()
}

fn entry_of(runner: &Runner, package: &Package) -> Utf8PathBuf {
    runner.cache.path("wheels").join(format!("{}-{}", package.name, hash([package.version.as_str()])))
}

/// An entry is checked, since an edit in any prefix reaches it through a hard link.
fn in_cache(runner: &Runner, package: &Package) -> Option<Distribution> {
    distributions::installed_in(&entry_of(runner, package))
        .pop()
        .filter(|wheel| damage::differences(wheel, true).is_empty())
}

/// The Python that runs a client: the prefix's, else the user's.
pub(super) fn python(runner: &Runner) -> Option<Utf8PathBuf> {
    Some(runner.prefix.python()).filter(|python| python.is_file()).or_else(|| pythons_on_path(runner.host).next())
}

/// The start of an install command. The program that made the environment comes first, since its settings name the index.
fn client(runner: &Runner) -> Result<CommandLine> {
    let (host, prefix) = (runner.host, runner.prefix);
    let uv =
        host.variable("UV").map(Utf8PathBuf::from).filter(|uv| uv.is_file()).or_else(|| host.programs("uv").next());
    let has_pip = prefix.python().is_file() && prefix.site_packages.iter().any(|folder| folder.join("pip").is_dir());
    let pip_of = |python: &Utf8Path| CommandLine::new([python.as_str(), "-m", "pip"]);
    let install = |pip: CommandLine| {
        pip.with(["install", "--no-compile", "--disable-pip-version-check", "--no-warn-script-location"])
    };
    if let Some(uv) = uv.filter(|_| prefix.kind == PrefixKind::Uv || !has_pip) {
        let python = python(runner).into_iter().flat_map(|python| ["--python".into(), python]);
        return Ok(CommandLine::new([uv.as_str(), "pip", "install"]).with(python));
    }
    if has_pip {
        return Ok(install(pip_of(&prefix.python())));
    }
    if let Some(other) = pythons_on_path(host).find(|python| runner.succeeds(&pip_of(python).with(["--version"]))) {
        return Ok(install(pip_of(&other)));
    }
    let venv = runner.cache.scratch_folder()?;
    if python(runner)
        .is_some_and(|python| runner.succeeds(&CommandLine::new([python.as_str(), "-m", "venv", venv.as_str()])))
    {
        return Ok(install(pip_of(&venv.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" }))));
    }
    Err(Failure::machine("wheels need pip or uv, and neither was found")
        .with_fix("install uv, which is one file and needs no root"))
}
