//! Where the user's conda settings say that conda-forge is.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::formats::text;
use cuda_shim_detect::{Host, Prefix};
use itertools::Itertools;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_yaml_ng::Value;

use crate::ui::failure::{Failure, Result};

const CONDA_FORGE: &str = "conda-forge";

pub(super) struct Mirror {
    /// `None` where the settings name no other place than the usual one.
    pub url: Option<String>,
    /// The proxies and certificates, for a client that does not read conda's files.
    pub network_variables: Vec<(String, String)>,
}

/// The keys of `.condarc` and `.mambarc` that matter here.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    #[serde(alias = "channel")]
    channels: Option<Vec<String>>,
    default_channels: Option<Vec<String>>,
    channel_alias: Option<String>,
    custom_channels: Option<BTreeMap<String, String>>,
    custom_multichannels: Option<BTreeMap<String, Vec<String>>>,
    mirrored_channels: Option<BTreeMap<String, Vec<String>>>,
    proxy_servers: Option<BTreeMap<String, Value>>,
    ssl_verify: Option<Value>,
}

impl Mirror {
    pub fn of_user(host: &Host, prefix: &Prefix) -> Result<Self> {
        let mut all = vec![Settings::of_variables(host)];
        for path in settings_files(host, prefix) {
            let Ok(text) = text::read(&path) else { continue };
            all.push(Settings::parse(&text).map_err(|error| {
                Failure::machine(format!("cannot tell whether {path} names a mirror of conda-forge: {error}"))
                    .with_fix("correct that file")
            })?);
        }
        let url = conda_forge_url(&all).or_else(|| of_pixi(host));
        let url = url.map(|url| expand_variables(&url, host).trim_end_matches('/').to_owned());
        let mut network_variables = Vec::new();
        for scheme in ["http", "https"] {
            let proxy = all.iter().find_map(|it| it.proxy_servers.as_ref()?.get(scheme)?.as_str());
            network_variables
                .extend(proxy.map(|proxy| (format!("{}_PROXY", scheme.to_uppercase()), expand_variables(proxy, host))));
        }
        let certificates =
            all.iter().find_map(|it| it.ssl_verify.as_ref()?.as_str()).filter(|it| Utf8Path::new(it).is_file());
        network_variables.extend(certificates.map(|path| ("SSL_CERT_FILE".to_owned(), path.to_owned())));
        Ok(Self { url, network_variables })
    }

    /// Adds to a client's failure that only the mirror was asked.
    pub fn explain(&self, mut failure: Failure) -> Failure {
        if self.url.is_some() && failure.status == 1 {
            failure.message +=
                "\n  conda-forge's packages were sought only at the mirror that your conda settings name";
            failure.fix =
                Some("fix the error above, or add conda-forge or a mirror of it to conda's `channels`".into());
        }
        failure
    }
}

impl Settings {
    fn parse(text: &str) -> serde_yaml_ng::Result<Self> {
        serde_yaml_ng::from_str::<Option<Self>>(text.trim_start_matches('\u{feff}')).map(Option::unwrap_or_default)
    }

    fn of_variables(host: &Host) -> Self {
        let value = |name: &str| host.variable(&format!("CONDA_{name}")).or(host.variable(&format!("MAMBA_{name}")));
        let list = |name: &str| value(name).map(|list| list.split(',').map(|it| it.trim().to_owned()).collect());
        Self {
            channels: list("CHANNELS"),
            default_channels: list("DEFAULT_CHANNELS"),
            channel_alias: value("CHANNEL_ALIAS").map(str::to_owned),
            ..Self::default()
        }
    }
}

/// `all` has the settings that win first.
fn conda_forge_url(all: &[Settings]) -> Option<String> {
    let defaults = all.iter().find_map(|it| it.default_channels.clone()).unwrap_or_default();
    let mut listed: Vec<String> = all.iter().flat_map(|it| it.channels.clone().unwrap_or_default()).collect();
    if listed.is_empty() || listed.iter().any(|channel| channel == "defaults") {
        listed.extend(defaults);
    }
    let is_like_conda_forge = |channel: &&String| {
        channel.trim_end_matches('/').rsplit('/').next().is_some_and(|name| name.contains(CONDA_FORGE))
    };
    if let Some(own) = listed
        .iter()
        .filter(is_like_conda_forge)
        .find_map(|channel| address(all, channel).or_else(|| at_alias(all, channel)))
    {
        return Some(own);
    }
    let named = address(all, CONDA_FORGE).or_else(|| at_alias(all, CONDA_FORGE));
    if named.is_some() || listed.iter().any(|channel| channel == CONDA_FORGE) {
        return named;
    }
    // A mirror can have any name, and must not be bypassed.
    listed.iter().filter_map(|channel| address(all, channel)).sorted_by_key(|url| url.starts_with("file:")).next()
}

/// The address that a channel is, or that the settings give its name.
fn address(all: &[Settings], channel: &str) -> Option<String> {
    if channel.contains("://") || channel.starts_with('$') {
        return Some(channel.to_owned());
    }
    if channel.starts_with('/') {
        return Some(format!("file://{channel}"));
    }
    let first_of = |map: &Option<BTreeMap<String, Vec<String>>>| {
        map.as_ref()?.get(channel)?.iter().find(|it| it.contains("://")).cloned()
    };
    all.iter().find_map(|it| {
        let custom = || Some(format!("{}/{channel}", it.custom_channels.as_ref()?.get(channel)?.trim_end_matches('/')));
        first_of(&it.mirrored_channels).or_else(|| first_of(&it.custom_multichannels)).or_else(custom)
    })
}

fn at_alias(all: &[Settings], channel: &str) -> Option<String> {
    all.iter().find_map(|it| Some(format!("{}/{channel}", it.channel_alias.as_ref()?.trim_end_matches('/'))))
}

fn of_pixi(host: &Host) -> Option<String> {
    let home = host.variable("PIXI_HOME").map(Utf8PathBuf::from).or_else(|| Some(host.home()?.join(".pixi")))?;
    let config: toml::Table = text::read(&home.join("config.toml")).ok()?.parse().ok()?;
    let (_, mirrors) =
        config.get("mirrors")?.as_table()?.iter().find(|(url, _)| url.trim_end_matches('/').ends_with(CONDA_FORGE))?;
    Some(mirrors.get(0)?.as_str()?.to_owned())
}

/// conda expands `$NAME` and `${NAME}` in addresses, so that files need not hold passwords.
fn expand_variables(text: &str, host: &Host) -> String {
    let variable = Regex::new(r"(?-u)\$\{?(\w+)\}?").expect("it is a constant");
    variable.replace_all(text, |found: &Captures| host.variable(&found[1]).unwrap_or(&found[0]).to_owned()).into_owned()
}

/// The files that conda and mamba read, the one that wins first.
fn settings_files(host: &Host, prefix: &Prefix) -> Vec<Utf8PathBuf> {
    let path = |name: &str| host.variable(name).map(|path| host.absolute(path));
    let in_home = |name: &str| host.home().map(|home| home.join(name));
    let config = path("XDG_CONFIG_HOME").or(in_home(".config"));
    let base = path("CONDA_EXE")
        .or(host.programs("conda").next())
        .and_then(|conda| Some(conda.parent()?.parent()?.to_owned()));
    let folders = [
        Some(prefix.path.clone()),
        path("CONDA_PREFIX"),
        host.home(),
        in_home(".mamba"),
        in_home(".conda"),
        config.as_ref().map(|it| it.join("mamba")),
        config.map(|it| it.join("conda")),
        path("MAMBA_ROOT_PREFIX"),
        path("CONDA_ROOT"),
        base,
        Some(host.system_path("/var/lib/conda")),
        Some(host.system_path("/etc/conda")),
    ];
    let mut files: Vec<Utf8PathBuf> = [path("MAMBARC"), path("CONDARC")].into_iter().flatten().collect();
    for folder in folders.into_iter().flatten() {
        let dropped_in =
            folder.join("condarc.d").read_dir_utf8().into_iter().flatten().flatten().map(|entry| entry.into_path());
        files.extend(dropped_in.filter(|file| matches!(file.extension(), Some("yml" | "yaml"))).sorted().rev());
        files.extend([".mambarc", "condarc", ".condarc"].map(|name| folder.join(name)));
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mirror_is_found_however_it_is_written() {
        for (settings, expected) in [
            ("", None),
            ("channels:\n", None),
            ("channels: [conda-forge, bioconda, defaults]", None),
            ("channels: [https://m/private, conda-forge]", None),
            ("\u{feff}channels:\r\n  - https://m/conda-forge/\r\n", Some("https://m/conda-forge/")),
            ("channels: [https://m/private, https://m/conda-forge-remote]", Some("https://m/conda-forge-remote")),
            ("channels: [https://m/all]", Some("https://m/all")),
            ("channels: [mirror]\ncustom_channels: {mirror: 'https://m'}", Some("https://m/mirror")),
            ("channel_alias: https://m/", Some("https://m/conda-forge")),
            (
                "custom_channels: {conda-forge: 'https://m/cloud'}\ndefault_channels: [https://m/main]",
                Some("https://m/cloud/conda-forge"),
            ),
            ("custom_multichannels: {conda-forge: ['https://m/a']}", Some("https://m/a")),
            ("channels: [conda-forge]\nmirrored_channels: {conda-forge: ['https://m/b']}", Some("https://m/b")),
            ("default_channels: [https://m/conda-forge]", Some("https://m/conda-forge")),
        ] {
            assert_eq!(conda_forge_url(&[Settings::parse(settings).unwrap()]).as_deref(), expected, "{settings}");
        }
    }
}
