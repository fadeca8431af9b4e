//! `<prefix>/lib/cuda-shim/compiler`: a small conda environment for what no wheel has.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::formats::text;
use cuda_shim_detect::machine::COMPILER_DIR;
use cuda_shim_detect::remedy::{CommandLine, Package, conda_program};
use cuda_shim_render::paths::STATE;

use super::Runner;
use crate::cli::failure::{Failure, Result};

/// The packages that were asked for, one on each line. The folder is whole only once it has this file.
const PACKAGE_LIST: &str = "cuda-shim-packages.txt";
/// The conda client that comes as a wheel, from the makers of pixi.
const RATTLER: &str = "py-rattler>=0.20,<0.31";

/// Makes the folder anew, with `packages` and those that it had for the same release. A failure leaves the old one.
pub(super) fn install(runner: &Runner, packages: &[Package]) -> Result<()> {
    let folder = runner.prefix.path.join(COMPILER_DIR);
    if leaves_prefix(&runner.prefix.path) {
        let message = format!("{folder} is outside the prefix, since a folder on the way is a link");
        return Err(Failure::machine(message).with_fix("replace that link with a folder"));
    }
    // conda packages have their prefix written into them, so the new folder cannot be made elsewhere and renamed.
    let backup = backup_of(&folder);
    restore_after_kill(&folder, &backup)?;
    let specs = specs(&text::read(&folder.join(PACKAGE_LIST)).unwrap_or_default(), packages);
    if folder.join(PACKAGE_LIST).exists() {
        remove_folder(&backup)?;
        fs_err::rename(&folder, &backup)?;
    }
    remove_folder(&folder)?;
    let created = create(runner, &folder, &specs)
        .and_then(|()| Ok(fs_err::write(folder.join(PACKAGE_LIST), specs.join("\n") + "\n")?));
    if created.is_ok() {
        return Ok(remove_folder(&backup)?);
    }
    remove_folder(&folder)?;
    if backup.exists() {
        fs_err::rename(&backup, &folder)?;
    }
    remove_empty_parent(&runner.prefix.path);
    created
}

/// Removes the folder, for `uninstall`. It returns whether there was one.
pub fn remove(prefix: &Utf8Path) -> io::Result<bool> {
    if leaves_prefix(prefix) {
        return Ok(false);
    }
    let folder = prefix.join(COMPILER_DIR);
    let existed = folder.exists();
    remove_folder(&backup_of(&folder))?;
    remove_folder(&folder)?;
    Ok(existed)
}

/// `fix` may have made `lib/cuda-shim` before there was a manifest to record that. A folder with files in it stays.
pub fn remove_empty_parent(prefix: &Utf8Path) {
    std::fs::remove_dir(prefix.join(STATE)).ok();
}

/// The new packages, and then the earlier ones unless the release has changed.
fn specs(earlier: &str, packages: &[Package]) -> Vec<String> {
    let mut earlier: Vec<Package> = earlier.lines().map(Package::parse).collect();
    let release = |packages: &[Package]| packages.iter().find(|package| package.name == "cuda-version").cloned();
    if release(packages).zip(release(&earlier)).is_some_and(|(new, old)| new != old) {
        earlier.clear();
    }
    earlier.retain(|old| packages.iter().all(|new| new.name != old.name));
    packages.iter().chain(&earlier).map(Package::to_string).collect()
}

fn create(runner: &Runner, folder: &Utf8Path, specs: &[String]) -> Result<()> {
    let Some(program) = conda_program(runner.host, Some(runner.prefix)) else {
        return create_with_rattler(runner, folder, specs);
    };
    let options = ["create", "--yes", "--prefix", folder.as_str(), "--override-channels", "--channel", "conda-forge"];
    runner.execute(&CommandLine::new([program]).with(options).with(specs))
}

/// With no conda on the machine, a client is fetched into a temporary folder, so that the prefix gains no package.
fn create_with_rattler(runner: &Runner, folder: &Utf8Path, specs: &[String]) -> Result<()> {
    let (host, prefix) = (runner.host, runner.prefix);
    let python = Some(prefix.python()).filter(|python| python.is_file()).or_else(|| host.programs("python3").next());
    let python = python.ok_or_else(|| {
        Failure::machine("conda-forge's packages need micromamba, mamba, conda or Python, and none is on PATH")
            .with_fix("install micromamba, which is one file and needs no root")
    })?;
    let temporary = tempfile::Builder::new().prefix("cuda-shim-rattler").tempdir()?;
    let client = Utf8PathBuf::try_from(temporary.path().to_owned()).map_err(|error| error.into_io_error())?;

    let has_pip = python != prefix.python() || prefix.site_packages.iter().any(|folder| folder.join("pip").is_dir());
    let installer = if has_pip {
        CommandLine::new([python.as_str(), "-m", "pip", "install"])
    } else {
        CommandLine::new(["uv", "pip", "install", "--python", python.as_str()])
    };
    runner.execute(&installer.with(["--only-binary", ":all:", "--target", client.as_str(), RATTLER]))?;
    // Python imports from the folder of the script that it runs.
    let script = client.join("create_environment.py");
    fs_err::write(&script, cuda_shim_templates::CREATE_ENVIRONMENT)?;
    runner.execute(&CommandLine::new([&python, &script, &folder.to_owned()]).with(specs))
}

/// Whether a link leads the folder's parent out of `prefix`.
fn leaves_prefix(prefix: &Utf8Path) -> bool {
    let parent = prefix.join(STATE);
    let nearest = parent.ancestors().take_while(|path| *path != prefix).find_map(|path| path.canonicalize().ok());
    nearest.zip(prefix.canonicalize().ok()).is_some_and(|(real, prefix)| !real.starts_with(prefix))
}

/// A `fix` that was killed has left the whole folder as the backup.
fn restore_after_kill(folder: &Utf8Path, backup: &Utf8Path) -> io::Result<()> {
    if backup.join(PACKAGE_LIST).exists() && !folder.join(PACKAGE_LIST).exists() {
        remove_folder(folder)?;
        fs_err::rename(backup, folder)?;
    }
    Ok(())
}

fn backup_of(folder: &Utf8Path) -> Utf8PathBuf {
    folder.with_extension("old")
}

fn remove_folder(folder: &Utf8Path) -> io::Result<()> {
    if folder.symlink_metadata().is_ok() { fs_err::remove_dir_all(folder) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::{PACKAGE_LIST, Package, Utf8Path, restore_after_kill, specs};

    #[test]
    fn the_whole_folder_returns_after_a_kill() {
        let scratch = tempfile::tempdir().unwrap();
        let [folder, backup] =
            ["compiler", "compiler.old"].map(|name| Utf8Path::from_path(scratch.path()).unwrap().join(name));
        fs_err::create_dir_all(folder.join("half-made")).unwrap();
        fs_err::create_dir(&backup).unwrap();
        fs_err::write(backup.join(PACKAGE_LIST), "cuda-nvcc-impl\n").unwrap();
        restore_after_kill(&folder, &backup).unwrap();
        assert!(folder.join(PACKAGE_LIST).exists() && !folder.join("half-made").exists());
    }

    #[test]
    fn earlier_packages_stay_until_the_release_changes() {
        let earlier = "cuda-nvcc-impl\ncuda-version=12.8\ngxx_linux-64=14\n";
        let after =
            |packages: &[&str]| specs(earlier, &packages.iter().copied().map(Package::parse).collect::<Vec<_>>());
        assert_eq!(after(&["gxx_linux-64=13"]), ["gxx_linux-64=13", "cuda-nvcc-impl", "cuda-version=12.8"]);
        assert_eq!(after(&["cuda-nvcc-impl", "cuda-version=12.4"]), ["cuda-nvcc-impl", "cuda-version=12.4"]);
    }
}
