//! What conda and pip recorded about the packages that they installed.

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;

use crate::Version;
use crate::catalog::ComponentSpec;
use crate::formats::text;
use crate::locate::Context;
use crate::machine::folder_cache::Listing;

/// Where an install's package records are.
#[derive(Clone, Debug)]
pub(crate) enum Records {
    None,
    /// In this `conda-meta` folder.
    Conda(Utf8PathBuf),
    /// In this `site-packages` folder.
    Wheels(Utf8PathBuf),
}

impl Records {
    /// The version of the package that holds a component of a toolkit of this major.
    pub(crate) fn version(&self, context: &Context, spec: &ComponentSpec, major: u32) -> Option<Version> {
        let (folder, name) = match self {
            Self::None => return None,
            Self::Conda(folder) => (folder, spec.packages.conda.clone()?),
            Self::Wheels(folder) => (folder, spec.packages.wheel_name(false, major)?.replace('-', "_")),
        };
        recorded_version(&context.folders.list(folder), &name)
    }

    /// The version of the metapackage that stands for a whole release.
    pub(crate) fn release_number(&self, context: &Context) -> Option<Version> {
        let (folder, names) = match self {
            Self::None => return None,
            Self::Conda(folder) => (folder, &["cuda-toolkit", "cuda-compiler", "cuda-libraries", "cudatoolkit"][..]),
            Self::Wheels(folder) => (folder, &["cuda_toolkit"][..]),
        };
        names.iter().find_map(|name| recorded_version(&context.folders.list(folder), name))
    }

    /// The version of an add-on's package.
    pub(crate) fn addon_version(&self, context: &Context, spec: &ComponentSpec) -> Option<Version> {
        self.addon_record(context, spec)?.1.split('-').skip(1).find_map(Version::leading)
    }

    /// The CUDA major that an add-on's package is built for.
    pub(crate) fn cuda_major(&self, context: &Context, spec: &ComponentSpec) -> Option<u32> {
        let (folder, record) = self.addon_record(context, spec)?;
        match self {
            Self::Conda(_) => conda_cuda_major(&text::read_bytes(&folder.join(record)).ok()?),
            _ => record.split('-').next()?.rsplit_once("_cu")?.1.parse().ok(),
        }
    }

    /// The folder and the name of an add-on's record.
    fn addon_record(&self, context: &Context, spec: &ComponentSpec) -> Option<(&Utf8PathBuf, String)> {
        let (folder, listed) = match self {
            Self::None => return None,
            Self::Conda(folder) => (folder, &spec.packages.conda),
            Self::Wheels(folder) => (folder, &spec.packages.wheel),
        };
        let listing = context.folders.list(folder);
        listed.clone().into_iter().chain([format!("lib{}", spec.name), spec.name.clone()]).find_map(|name| {
            let start = if matches!(self, Self::Conda(_)) {
                format!("{name}-")
            } else {
                format!("{}_cu", name.replace('-', "_"))
            };
            let mut records = listing.matching(&format!("{start}*"));
            records.retain(|record| Version::leading(&record[start.len()..]).is_some() && record.contains('-'));
            // Wheels for two majors write to the same folder, so with two records only the library tells.
            (records.len() == 1).then(|| (folder, records[0].to_owned()))
        })
    }
}

/// The version in the name of a package's record: `<name>-<version>.dist-info`, or conda's `<name>-<version>-<build>.json`.
pub(crate) fn recorded_version(records: &Listing, name: &str) -> Option<Version> {
    records.matching(&format!("{name}-*")).into_iter().find_map(|record| Version::leading(&record[name.len() + 1..]))
}

/// The release number in the `version.json` that NVIDIA's installers write.
pub(super) fn of_version_file(top: &Utf8Path) -> Option<Version> {
    let file: serde_json::Value = serde_json::from_slice(&text::read_bytes(&top.join("version.json")).ok()?).ok()?;
    // Some releases have a date as their third number.
    file["cuda"]["version"].as_str()?.parse().ok().filter(|version: &Version| version.patch() < 10)
}

/// Reads a dependency such as `cuda-version >=12,<13.0a0` or `cudatoolkit 11.*`.
fn conda_cuda_major(record: &[u8]) -> Option<u32> {
    #[derive(Deserialize)]
    struct Record {
        depends: Vec<String>,
    }
    serde_json::from_slice::<Record>(record).ok()?.depends.iter().find_map(|dependency| {
        let range = dependency.strip_prefix("cuda-version ").or_else(|| dependency.strip_prefix("cudatoolkit "))?;
        let bound = |text: &str| Version::leading(text.trim_start_matches(['>', '=']));
        let lowest = bound(range)?.major();
        let fits_one_major = match range.split_once(",<") {
            Some((_, upper)) if upper.starts_with('=') => bound(upper)?.major() == lowest,
            Some((_, upper)) => bound(upper)?.release() <= Version::new([lowest.saturating_add(1), 0]),
            None => !range.starts_with('>'),
        };
        fits_one_major.then_some(lowest)
    })
}

#[cfg(test)]
mod tests {
    use super::conda_cuda_major;

    #[test]
    fn a_record_tells_the_major_only_if_it_allows_just_one() {
        for (dependency, expected) in [
            ("cuda-version >=12,<13.0a0", Some(12)),
            ("cuda-version >=12.4,<12.5.0a0", Some(12)),
            ("cudatoolkit 11.*", Some(11)),
            ("cuda-version >=12", None),
            ("cuda-version >=12,<14", None),
            ("cuda-version >=11.8,<12.9", None),
            ("cuda-version >=12,<=13", None),
            ("cuda-version >=12,<=12.9", Some(12)),
            ("cuda-version <13", None),
            ("libgcc >=14", None),
        ] {
            assert_eq!(
                conda_cuda_major(format!(r#"{{"depends": ["{dependency}"]}}"#).as_bytes()),
                expected,
                "{dependency}"
            );
        }
    }
}
