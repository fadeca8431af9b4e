//! The program that manages a prefix's wheels. cuda-shim prints its commands and never runs them.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::formats::text;
use cuda_shim_detect::machine::distributions::Distribution;
use cuda_shim_detect::machine::same_file;
use cuda_shim_detect::{Host, Prefix, PrefixKind};

use super::{Manager, Package, Remedy, Step};
use crate::ui::CommandLine;

/// Names a uv project's environment where that is not `.venv`.
const UV_ENVIRONMENT: &str = "UV_PROJECT_ENVIRONMENT";

/// A package index other than the user's own.
pub(super) struct Index {
    /// What a project's file calls it.
    pub name: String,
    pub address: String,
}

pub struct WheelManager<'a> {
    prefix: &'a Prefix,
    kind: Kind,
}

/// Those with a folder manage a project. Its next sync would undo whatever its lock file does not record.
enum Kind {
    Pip,
    UvPip,
    Uv(Utf8PathBuf),
    Poetry(Utf8PathBuf),
    Pixi(Utf8PathBuf),
}

impl<'a> WheelManager<'a> {
    pub fn of(host: &Host, prefix: &'a Prefix) -> Self {
        let has_uv = host.programs("uv").next().is_some();
        let kind = match prefix.kind {
            PrefixKind::Uv | PrefixKind::Venv => {
                let prefers_uv = match prefix.kind {
                    PrefixKind::Uv => has_uv || !has_pip(prefix),
                    _ => has_uv && !has_pip(prefix),
                };
                project_of(host, prefix).unwrap_or(if prefers_uv { Kind::UvPip } else { Kind::Pip })
            }
            _ => match Manager::of_conda(host, prefix) {
                Manager::Pixi { project } => Kind::Pixi(project),
                _ => Kind::Pip,
            },
        };
        Self { prefix, kind }
    }

    /// Installs packages from the user's own index.
    pub fn install(&self, packages: &[Package]) -> Remedy {
        self.install_from(None, packages)
    }

    pub(super) fn install_from(&self, index: Option<&Index>, packages: &[Package]) -> Remedy {
        let mut commands = Vec::new();
        let mut install = match &self.kind {
            Kind::Pip => self.pip_install(&mut commands),
            Kind::UvPip => self.uv_pip_install(),
            Kind::Uv(project) => self.uv(project, "add"),
            Kind::Poetry(project) => self.poetry(project, &["add"]),
            Kind::Pixi(project) => CommandLine::new(["pixi", "add", "--manifest-path", project.as_str(), "--pypi"]),
        };
        install = install.with(packages);
        if let Some(Index { name, address }) = index {
            install = match &self.kind {
                Kind::Pip => install.with(["--index-url", address]),
                Kind::Uv(_) => install.with(["--index", &format!("{name}={address}")]),
                // To uv, `--index-url` gives way to a default index that the user has set.
                Kind::UvPip | Kind::Pixi(_) => install.with(["--index", address]),
                Kind::Poetry(project) => {
                    commands.push(self.poetry(project, &["source", "add"]).with([
                        "--priority=explicit",
                        name,
                        address,
                    ]));
                    install.with(["--source", name])
                }
            };
        }
        commands.push(install);
        in_turn(commands)
    }

    /// Builds a package from its source again, without the wheel that a cache has kept of the last build.
    ///
    /// `source` is its folder or address, unless it came from an index. An extension of PyTorch has to be built against the
    /// installed one, and so without isolation.
    pub fn rebuild(&self, package: &Distribution, source: Option<&[String]>, extends_torch: bool) -> Remedy {
        let name = package.name.as_str();
        let from_index = [format!("{name}=={}", package.version)];
        let source = source.unwrap_or(&from_index);
        let isolation = extends_torch.then_some("--no-build-isolation");
        let clean = CommandLine::new(["uv", "cache", "clean", name]);
        let mut commands = Vec::new();
        match &self.kind {
            Kind::Uv(project) => {
                commands.extend([clean, self.uv(project, "sync").with(["--inexact", "--reinstall-package", name])]);
            }
            Kind::UvPip => {
                let options = ["--reinstall-package", name, "--no-deps"];
                commands.extend([clean, self.uv_pip_install().with(options).with(isolation).with(source)]);
            }
            // The version stays, so a lock file still holds.
            Kind::Pip | Kind::Poetry(_) | Kind::Pixi(_) => {
                let options = ["--force-reinstall", "--no-deps", "--no-cache-dir"];
                let install = self.pip_install(&mut commands).with(options).with(isolation).with(source);
                commands.push(install);
            }
        }
        in_turn(commands)
    }

    /// `pip install`. If the Python has no pip, the command that adds it goes into `before`.
    fn pip_install(&self, before: &mut Vec<CommandLine>) -> CommandLine {
        let module = |words: &[&str]| {
            let command = CommandLine::new([self.prefix.python().as_str(), "-m"]).with(words);
            command.with(self.prefix.is_user_base().then_some("--user"))
        };
        if !has_pip(self.prefix) {
            before.push(module(&["ensurepip"]));
        }
        module(&["pip", "install"])
    }

    fn uv_pip_install(&self) -> CommandLine {
        CommandLine::new(["uv", "pip", "install", "--python", self.prefix.path.as_str()])
    }

    fn uv(&self, project: &Utf8Path, verb: &str) -> CommandLine {
        let command = CommandLine::new(["uv", verb, "--project", project.as_str()]);
        if self.prefix.path == project.join(".venv") {
            command
        } else {
            command.with_variable(UV_ENVIRONMENT, &self.prefix.path)
        }
    }

    /// Poetry installs into the active environment, and only without one into the project's.
    fn poetry(&self, project: &Utf8Path, verb: &[&str]) -> CommandLine {
        let command = CommandLine::new(["poetry"]).with(verb).with(["--directory", project.as_str()]);
        command.with_variable("VIRTUAL_ENV", &self.prefix.path)
    }
}

fn in_turn(commands: Vec<CommandLine>) -> Remedy {
    Remedy { steps: commands.into_iter().map(|command| Step::Run { command }).collect(), note: None }
}

fn has_pip(prefix: &Prefix) -> bool {
    prefix.site_packages.iter().any(|folder| folder.join("pip").is_dir())
}

/// The project that keeps the venv as its `.venv`, or the one around the working folder that keeps it elsewhere.
fn project_of(host: &Host, venv: &Prefix) -> Option<Kind> {
    let above = |lock: &str| venv.path.parent().filter(|it| venv.path.ends_with(".venv") && it.join(lock).is_file());
    let around = |lock: &str| host.working_folder().ancestors().find(|it| it.is_absolute() && it.join(lock).is_file());
    let is_named_by_uv = |project: &&Utf8Path| {
        host.variable(UV_ENVIRONMENT).is_some_and(|named| same_file(&project.join(named), &venv.path))
    };
    if let Some(project) = above("uv.lock").or_else(|| around("uv.lock").filter(is_named_by_uv)) {
        return Some(Kind::Uv(project.to_owned()));
    }
    let project =
        above("poetry.lock").or_else(|| around("poetry.lock").filter(|it| is_named_by_poetry(&venv.path, it)));
    project.map(|project| Kind::Poetry(project.to_owned()))
}

/// Outside a project, Poetry calls a venv `<project>-<8 characters>-py<version>`, with at most 42 of the name.
fn is_named_by_poetry(venv: &Utf8Path, project: &Utf8Path) -> bool {
    let file: Option<toml::Table> = text::read(&project.join("pyproject.toml")).ok().and_then(|text| text.parse().ok());
    let name = file.as_ref().and_then(|file| {
        let in_tool = || file.get("tool")?.get("poetry")?.get("name");
        file.get("project").and_then(|project| project.get("name")).or_else(in_tool)?.as_str()
    });
    let name = name.unwrap_or("non-package-mode").to_lowercase().replace(['_', '.'], "-");
    let name: String = name.chars().take(42).collect();
    let rest = venv.file_name().and_then(|folder| folder.strip_prefix(&name)?.strip_prefix('-'));
    rest.and_then(|rest| rest.get(8..)).is_some_and(|end| end.starts_with("-py"))
}
