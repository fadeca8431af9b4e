//! uv. `uv sync` removes what `uv pip install` added, so a project gets development dependencies.

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::{project_above, project_around};
use crate::machine::same_file;
use crate::remedy::{CommandLine, Package};
use crate::{Host, Prefix};

/// Names a project's environment where that is not `.venv`.
const ENVIRONMENT_VARIABLE: &str = "UV_PROJECT_ENVIRONMENT";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Uv {
    environment: Utf8PathBuf,
    /// The folder of the project whose environment this is.
    pub(super) project: Option<Utf8PathBuf>,
}

impl Uv {
    pub(super) fn of(host: &Host, prefix: &Prefix) -> Self {
        let is_named_by = |project: &&Utf8Path| {
            host.variable(ENVIRONMENT_VARIABLE).is_some_and(|named| same_file(&project.join(named), &prefix.path))
        };
        let project = project_above(prefix, "uv.lock").or_else(|| project_around(host, "uv.lock").filter(is_named_by));
        Self { environment: prefix.path.clone(), project: project.map(Utf8Path::to_owned) }
    }

    pub(super) fn install(&self, packages: &[Package], keep: &[Package]) -> CommandLine {
        let Some(project) = &self.project else { return self.pip_install().with(packages).with(keep) };
        // The lock file serves every platform, and macOS has none of these wheels.
        let options = ["--project", project.as_str(), "--dev", "--marker", "sys_platform != 'darwin'"];
        let command = CommandLine::new(["uv", "add"]).with(options).with(packages);
        if self.environment == project.join(".venv") {
            command
        } else {
            command.with_variable(ENVIRONMENT_VARIABLE, &self.environment)
        }
    }

    pub(super) fn reinstall(&self, packages: &[Package]) -> CommandLine {
        self.pip_install().with(packages).with(["--reinstall", "--no-deps"])
    }

    fn pip_install(&self) -> CommandLine {
        CommandLine::new(["uv", "pip", "install", "--python", self.environment.as_str()])
    }
}
