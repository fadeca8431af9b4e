//! Makes a new environment of conda-forge's packages, with the user's conda program or else with py-rattler.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_render::plan::hash;
use fs_err as fs;

use super::cache::link_file;
use super::mirror::Mirror;
use super::pip;
use super::runner::Runner;
use crate::remedy::damage::CondaRecord;
use crate::remedy::{Package, conda_program};
use crate::ui::CommandLine;
use crate::ui::failure::{Failure, Result};

/// The conda client that comes as a wheel, from the makers of pixi.
const RATTLER: (&str, &str) = ("py-rattler", ">=0.20,<0.31");
/// conda's and mamba's settings that are about the user's own environments, or would tie this one to the cache.
const OVERRIDDEN: [(&str, &str); 6] = [
    ("ALLOW_SOFTLINKS", "false"),
    ("ALWAYS_SOFTLINK", "false"),
    ("REGISTER_ENVS", "false"),
    ("NO_PIN", "true"),
    ("NOTIFY_OUTDATED_CONDA", "false"),
    ("NUMBER_CHANNEL_NOTICES", "0"),
];

/// What an environment is made from.
enum Contents<'a> {
    Specs(&'a [String]),
    /// The packages that these records name, with no solver.
    Records(&'a [CondaRecord]),
}

/// Makes `folder` with the packages of `specs`. The solution is kept, so that the same request needs no network again.
pub(super) fn create(runner: &Runner, folder: &Utf8Path, specs: &[String]) -> Result<()> {
    let mirror = Mirror::of_user(runner.host, runner.prefix)?;
    let key = hash(specs.iter().map(String::as_str).chain(mirror.url.as_deref()));
    let solution = runner.cache.path("solutions").join(key);
    let records = CondaRecord::all_in(&solution, |_| true);
    if !records.is_empty() {
        if runner.succeeds(&command(runner, folder, &Contents::Records(&records), &mirror)?) && is_whole(folder) {
            return Ok(());
        }
        fs::remove_dir_all(folder).ok();
    }
    runner
        .execute(&command(runner, folder, &Contents::Specs(specs), &mirror)?)
        .map_err(|failure| mirror.explain(failure))?;
    if !is_whole(folder) {
        let fix = format!("delete {}, then run `cuda-shim fix` again", runner.cache.path(""));
        return Err(
            Failure::machine("the cache has a package that lacks some of its files; nothing was changed").with_fix(fix)
        );
    }
    let entry = runner.cache.scratch_folder()?;
    for record in CondaRecord::all_in(&folder.join("conda-meta"), |_| true) {
        link_file(&record.path, &entry.join(record.path.file_name().unwrap_or_default()))?;
    }
    Ok(runner.cache.store(&entry, &solution)?)
}

/// Makes `folder` with exactly the packages of these records.
pub(super) fn create_like(runner: &Runner, folder: &Utf8Path, records: &[CondaRecord]) -> Result<()> {
    let mirror = Mirror::of_user(runner.host, runner.prefix)?;
    runner.execute(&command(runner, folder, &Contents::Records(records), &mirror)?)
}

fn is_whole(folder: &Utf8Path) -> bool {
    let records = CondaRecord::all_in(&folder.join("conda-meta"), |_| true);
    !records.is_empty() && records.iter().all(|record| record.missing_files().next().is_none())
}

fn command(runner: &Runner, folder: &Utf8Path, contents: &Contents, mirror: &Mirror) -> Result<CommandLine> {
    let command = match conda_program(runner.host, Some(runner.prefix)) {
        Some(program) => with_conda(runner, &program, folder, contents, mirror)?,
        None => with_rattler(runner, folder, contents, mirror)?,
    };
    // The packages are for builds, so the driver that this machine has or lacks must not limit them.
    Ok(command.with_variable("CONDA_OVERRIDE_CUDA", "99"))
}

fn with_conda(
    runner: &Runner,
    program: &str,
    folder: &Utf8Path,
    contents: &Contents,
    mirror: &Mirror,
) -> Result<CommandLine> {
    let mut command = CommandLine::new([program, "create", "--yes", "--prefix", folder.as_str()]);

    if Utf8Path::new(program).file_stem() == Some("conda") {
        command = command.with(["--no-default-packages", "--no-pin"]);
    }
    // A mirror's address may hold a password, which a command line would show to every user.
    let (alias, channel) = mirror.url.as_deref().and_then(|url| url.rsplit_once('/')).unzip();
    for (name, value) in OVERRIDDEN.into_iter().chain(alias.map(|alias| ("CHANNEL_ALIAS", alias))) {
        command = command.with_variable(&format!("CONDA_{name}"), value).with_variable(&format!("MAMBA_{name}"), value);
    }
    command = command.with_variable("CONDA_PKGS_DIRS", runner.cache.path("conda"));
    Ok(match contents {
        Contents::Specs(specs) => {
            command.with(["--override-channels", "--channel", channel.unwrap_or("conda-forge")]).with(*specs)
        }
        Contents::Records(records) => command.with(["--file", explicit_file(runner, records)?.as_str()]),
    })
}

fn explicit_file(runner: &Runner, records: &[CondaRecord]) -> Result<Utf8PathBuf> {
    let line = |record: &CondaRecord| {
        format!("{}{}\n", record.url, record.md5.as_ref().map(|md5| format!("#{md5}")).unwrap_or_default())
    };
    let file = runner.cache.scratch_folder()?.join("explicit.txt");
    fs::write(&file, "@EXPLICIT\n".to_owned() + &records.iter().map(line).collect::<String>())?;
    Ok(file)
}

fn with_rattler(runner: &Runner, folder: &Utf8Path, contents: &Contents, mirror: &Mirror) -> Result<CommandLine> {
    let python = pip::python(runner).ok_or_else(|| {
        Failure::machine("conda-forge's packages need micromamba, mamba, conda or Python, and none is on PATH")
            .with_fix("install micromamba, which is one file and needs no root")
    })?;
    let client = pip::cached(runner, &[Package::new(RATTLER.0, RATTLER.1)])?.remove(0);
    let script = runner.cache.scratch_folder()?.join("create_environment.py");
    fs::write(&script, cuda_shim_templates::CREATE_ENVIRONMENT)?;
    let mut command = CommandLine::new([python.as_str(), "-I", "-S", script.as_str()]).with([
        client.site_packages(),
        &runner.cache.path("rattler"),
        folder,
    ]);
    command = command.with_variable("CUDA_SHIM_CHANNEL", mirror.url.as_deref().unwrap_or("conda-forge"));
    command.variables.extend(mirror.network_variables.iter().cloned());
    Ok(match contents {
        Contents::Specs(specs) => command.with(["specs"]).with(*specs),
        Contents::Records(records) => command.with(["records"]).with(records.iter().map(|record| &record.path)),
    })
}
