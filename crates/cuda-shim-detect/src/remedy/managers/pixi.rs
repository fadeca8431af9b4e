//! pixi. Packages are added to a feature, and an environment is made of features.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::formats::text;
use crate::remedy::{CommandLine, Package};
use crate::{Cpu, Platform, Prefix, PrefixKind};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Pixi {
    pub(super) manifest: Utf8PathBuf,
    environment: String,
    /// `None` is the default feature.
    feature: Option<String>,
    /// Whether the packages are wheels.
    pypi: bool,
}

/// `conda-meta/pixi`.
#[derive(Deserialize)]
struct EnvironmentFile {
    manifest_path: Utf8PathBuf,
    environment_name: String,
}

impl Pixi {
    /// `None` unless the prefix is pixi's.
    pub(super) fn of(prefix: &Prefix, pypi: bool) -> Option<Self> {
        if prefix.kind != PrefixKind::Pixi {
            return None;
        }
        let file = text::read_bytes(&prefix.path.join("conda-meta/pixi")).ok()?;
        let EnvironmentFile { manifest_path, environment_name: environment } = serde_json::from_slice(&file).ok()?;
        // A project that was moved or copied still has its old path on record.
        let project =
            prefix.path.ancestors().nth(3).filter(|project| prefix.path.starts_with(project.join(".pixi/envs")));
        let manifest =
            project.zip(manifest_path.file_name()).map_or(manifest_path.clone(), |(project, name)| project.join(name));
        let feature = text::read(&manifest).ok().and_then(|text| own_feature(&text.parse().ok()?, &environment));
        Some(Self { manifest, environment, feature, pypi })
    }

    /// `pixi add` by itself installs only the default environment.
    pub(super) fn install(&self, packages: &[Package]) -> Vec<CommandLine> {
        let mut add = self.command("add").with(["--no-install", "--platform", subdir(Platform::current())]);
        if let Some(feature) = &self.feature {
            add = add.with(["--feature", feature]);
        }
        if self.pypi {
            add = add.with(["--pypi"]);
        }
        vec![add.with(packages), self.command("install").with(["--environment", &self.environment])]
    }

    pub(super) fn reinstall(&self, packages: &[Package]) -> CommandLine {
        self.command("reinstall")
            .with(["--environment", &self.environment])
            .with(packages.iter().map(|package| &package.name))
    }

    fn command(&self, verb: &str) -> CommandLine {
        CommandLine::new(["pixi", verb, "--manifest-path", self.manifest.as_str()])
    }
}

/// The feature of `environment` that the fewest other environments share.
fn own_feature(manifest: &toml::Table, environment: &str) -> Option<String> {
    let in_pyproject = || manifest.get("tool")?.get("pixi")?.get("environments");
    let environments = manifest.get("environments").or_else(in_pyproject)?.as_table()?;
    let users = |feature: &&str| environments.values().filter(|other| features(other).contains(feature)).count();
    features(environments.get(environment)?).into_iter().min_by_key(users).map(str::to_owned)
}

/// An environment is a list of features, or a table with one.
fn features(environment: &toml::Value) -> Vec<&str> {
    let list = environment.get("features").unwrap_or(environment).as_array();
    list.into_iter().flatten().filter_map(toml::Value::as_str).collect()
}

/// conda's name for a platform.
fn subdir(platform: Platform) -> &'static str {
    match platform.cpu {
        _ if platform.is_windows() => "win-64",
        Cpu::X86_64 => "linux-64",
        Cpu::Aarch64 => "linux-aarch64",
        Cpu::Ppc64le => "linux-ppc64le",
    }
}

#[cfg(test)]
mod tests {
    use super::own_feature;

    #[test]
    fn packages_go_to_the_feature_that_changes_the_fewest_environments() {
        let manifest = "[tool.pixi.environments]\ncpu = ['test']\ngpu = { features = ['test', 'cuda'] }\nbare = []";
        let manifest = manifest.parse().unwrap();
        assert_eq!(own_feature(&manifest, "gpu").as_deref(), Some("cuda"));
        assert_eq!(own_feature(&manifest, "bare"), None);
        assert_eq!(own_feature(&manifest, "default"), None);
    }
}
