//! Poetry.

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::pip::Pip;
use super::{project_above, project_around};
use crate::formats::text;
use crate::machine::distributions::normalized;
use crate::remedy::{CommandLine, Package};
use crate::{Host, Prefix, PrefixKind};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Poetry {
    environment: Utf8PathBuf,
    pub(super) project: Utf8PathBuf,
    /// For reinstalls, since Poetry has no command for them.
    #[serde(skip)]
    pub(super) pip: Pip,
}

impl Poetry {
    /// `None` unless the prefix is a Poetry project's environment.
    pub(super) fn of(host: &Host, prefix: &Prefix, pip: &Pip) -> Option<Self> {
        let in_cache = || project_around(host, "poetry.lock").filter(|project| is_named_after(&prefix.path, project));
        let project =
            project_above(prefix, "poetry.lock").or_else(in_cache).filter(|_| prefix.kind == PrefixKind::Venv)?;
        Some(Self { environment: prefix.path.clone(), project: project.to_owned(), pip: pip.clone() })
    }

    /// Poetry installs into the active environment, and only without one into the project's.
    pub(super) fn install(&self, packages: &[Package]) -> CommandLine {
        let platform = if cfg!(windows) { "win32" } else { "linux" };
        let options = ["--directory", self.project.as_str(), "--group", "dev", "--platform", platform];
        // Before it solves, Poetry pins a bare name to its newest version, which may be another release's.
        let packages = packages.iter().map(|package| match package.version.as_str() {
            "" => format!("{package}>=0"),
            _ => package.to_string(),
        });
        CommandLine::new(["poetry", "add"]).with(options).with(packages).with_variable("VIRTUAL_ENV", &self.environment)
    }
}

/// Outside a project, Poetry calls an environment `<project>-<8 characters>-py<version>`, with at most 42 of the name.
fn is_named_after(environment: &Utf8Path, project: &Utf8Path) -> bool {
    let file: Option<toml::Table> = text::read(&project.join("pyproject.toml")).ok().and_then(|text| text.parse().ok());
    let name = file.as_ref().and_then(|file| {
        let in_tool = || file.get("tool")?.get("poetry")?.get("name");
        file.get("project").and_then(|project| project.get("name")).or_else(in_tool)?.as_str()
    });
    let name: String = normalized(name.unwrap_or("non-package-mode")).chars().take(42).collect();
    let rest = environment.file_name().and_then(|folder| folder.strip_prefix(&name)?.strip_prefix('-'));
    rest.and_then(|rest| rest.get(8..)).is_some_and(|end| end.starts_with("-py"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_without_a_version_is_left_to_the_solver() {
        let pip = Pip::of(&Prefix::open("/nowhere/env".into()).unwrap());
        let poetry = Poetry { environment: "/nowhere/env".into(), project: "/nowhere".into(), pip };
        let command = poetry.install(&[Package::parse("nvidia-cuda-cccl"), Package::parse("nvidia-nvvm==13.0.*")]);
        assert!(command.words.ends_with(&["nvidia-cuda-cccl>=0".into(), "nvidia-nvvm==13.0.*".into()]));
    }
}
