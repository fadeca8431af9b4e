//! The config file's keys, and what their values mean.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::machine::expand_home;
use cuda_shim_detect::{Choice, Platform, UserLibrary};
use cuda_shim_render::LibraryPath;
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, Deserializer};

use super::Config;
use super::mistakes::{self, Mistake};

pub(super) const KEYS: &[&str] = &[
    "prefix",
    "cuda",
    "cudnn",
    "nccl",
    "require",
    "target",
    "arch",
    "library-path",
    "no-toolchain-file",
    "no-python-hook",
    "library",
];
pub(super) const LIBRARY_KEYS: &[&str] = &["name", "headers", "libraries", "root"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct File {
    prefix: Option<Spanned<String>>,
    cuda: Option<Spanned<Choice>>,
    cudnn: Option<Spanned<Choice>>,
    nccl: Option<Spanned<Choice>>,
    require: Option<Spanned<List>>,
    target: Option<Platform>,
    arch: Option<Spanned<List>>,
    library_path: Option<Spanned<String>>,
    no_toolchain_file: bool,
    no_python_hook: bool,
    library: Vec<Spanned<Library>>,
}

#[derive(Deserialize)]
struct Library {
    name: Option<String>,
    headers: Option<List>,
    libraries: Option<List>,
    root: Option<Spanned<String>>,
}

/// An array, or one string with commas, as the flag takes it.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text in quotes, or an array of it")]
enum List {
    Array(Vec<Item>),
    Commas(Item),
}

/// Architectures such as `80` and `8.6` need no quotes.
#[derive(Deserialize)]
#[serde(untagged)]
enum Item {
    Text(String),
    Integer(i64),
    Float(f64),
}

impl List {
    fn items(&self) -> Vec<String> {
        match self {
            Self::Array(items) => items.iter().map(Item::text).collect(),
            Self::Commas(item) => {
                item.text().split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
            }
        }
    }
}

impl Item {
    fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Integer(number) => number.to_string(),
            // `Display` would write 9.0 as 9.
            Self::Float(number) => format!("{number:?}"),
        }
    }
}

/// Reads the text of the file at `path`.
pub(super) fn parse(text: &str, path: &Utf8Path, home: Option<&Utf8Path>) -> Result<Config, Mistake> {
    let table = DeTable::parse(text).map_err(|error| Mistake::from(error).with_hint_on_quotes(text))?;
    mistakes::check_keys(table.get_ref())?;
    let file = File::deserialize(Deserializer::from(table))?;
    let paths = Paths { folder: path.parent().unwrap_or(path), home };

    let mut config = Config { path: path.to_owned(), ..Config::default() };
    config.prefix = file.prefix.map(|prefix| paths.absolute(&prefix)).transpose()?;
    config.choices.libraries =
        file.library.iter().map(|library| user_library(library, &paths)).collect::<Result<_, _>>()?;
    config.choices.cuda = paths.choice(file.cuda)?;
    config.choices.cudnn = paths.choice(file.cudnn)?;
    config.choices.nccl = paths.choice(file.nccl)?;
    config.choices.target = file.target;
    config.choices.no_toolchain_file = file.no_toolchain_file;
    config.choices.no_python_hook = file.no_python_hook;
    if let Some(mode) = file.library_path {
        let parsed = mode.get_ref().parse::<LibraryPath>();
        config.choices.library_path =
            Some(parsed.map_err(|_| {
                Mistake::at(&mode, format!("`{}` is not one of auto, always and never", mode.get_ref()))
            })?);
    }
    if let Some(arch) = file.arch {
        let parsed = arch.get_ref().items().join(",").parse();
        config.choices.arch = Some(parsed.map_err(|cause| Mistake::at(&arch, cause))?);
    }
    if let Some(require) = file.require {
        config.choices.require = require.get_ref().items();
        config.choices.request().validate().map_err(|cause| Mistake::at(&require, cause))?;
    }
    Ok(config)
}

fn user_library(table: &Spanned<Library>, paths: &Paths) -> Result<UserLibrary, Mistake> {
    let Library { name, headers, libraries, root } = table.get_ref();
    let name = name.clone().filter(|name| !name.is_empty());
    let mut library = UserLibrary::default();
    library.name = name.ok_or_else(|| Mistake::at(table, "a library needs a `name`"))?;
    library.headers = headers.iter().flat_map(List::items).collect();
    library.libraries = libraries.iter().flat_map(List::items).collect();
    library.root = root.as_ref().map(|root| paths.absolute(root)).transpose()?;
    library.validate().map_err(|cause| Mistake::at(table, cause))?;
    Ok(library)
}

/// What the file's paths start from.
struct Paths<'a> {
    folder: &'a Utf8Path,
    home: Option<&'a Utf8Path>,
}

impl Paths<'_> {
    fn absolute(&self, value: &Spanned<String>) -> Result<Utf8PathBuf, Mistake> {
        if value.get_ref().is_empty() {
            return Err(Mistake::at(value, "expected a path, not an empty value"));
        }
        let path = expand_home(value.get_ref().as_ref(), self.home).map_err(|cause| Mistake::at(value, cause))?;
        Ok(self.folder.join(path).components().collect())
    }

    fn choice(&self, value: Option<Spanned<Choice>>) -> Result<Option<Choice>, Mistake> {
        let Some(value) = value else { return Ok(None) };
        Ok(Some(match value.get_ref() {
            Choice::Path(path) => Choice::Path(self.absolute(&Spanned::new(value.span(), path.to_string()))?),
            Choice::Version(_) => value.into_inner(),
        }))
    }
}
