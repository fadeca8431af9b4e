//! `cuda-shim.toml`: the flags' choices, kept with a project.

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::formats::text;
use cuda_shim_detect::machine::same_file;
use cuda_shim_detect::{Choice, Host, Request, UserLibrary};
use cuda_shim_render::apply::is_this_users;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::cli::args::{Presentation, Selection};
use crate::cli::failure::{Failure, Result};
use crate::cli::report;

const FILE: &str = "cuda-shim.toml";
const SIZE_LIMIT: u64 = 64 << 10;
const KEYS: [&str; 10] =
    ["prefix", "cuda", "cudnn", "nccl", "require", "target", "arch", "library-path", "no-toolchain-file", "library"];
const LIBRARY_KEYS: [&str; 4] = ["name", "headers", "libraries", "root"];
/// The keys whose values people write without quotes.
const VERSION_KEYS: [&str; 4] = ["cuda", "cudnn", "nccl", "arch"];

/// A config file, with its paths made absolute.
#[derive(Default)]
pub struct Config {
    pub path: Utf8PathBuf,
    pub prefix: Option<Utf8PathBuf>,
    pub selection: Selection,
    pub presentation: Presentation,
    pub libraries: Vec<UserLibrary>,
}

/// A mistake, and the byte that it is at.
type Mistake = (usize, String);
type Read<T> = std::result::Result<T, Mistake>;
type Value<'a> = Spanned<DeValue<'a>>;

impl Config {
    /// The nearest file from the working folder up to the repository's root or the home folder.
    pub fn find(host: &Host) -> Result<Option<Self>> {
        let home = host.home();
        for folder in host.working_folder().ancestors().filter(|folder| folder.is_absolute()) {
            let path = folder.join(FILE);
            // A link that leads nowhere has no owner to ask, and reading it names the fault.
            if is_this_users(&path) || path.is_symlink() && !path.exists() {
                return Self::read(&path, host).map(Some);
            }
            if path.exists() {
                report::message("warning", &format!("ignoring {path}, which belongs to another user"), None);
            }
            if folder.join(".git").exists() || home.as_ref().is_some_and(|home| same_file(home, folder)) {
                break;
            }
        }
        Ok(None)
    }

    fn read(path: &Utf8Path, host: &Host) -> Result<Self> {
        let unusable = |cause: &dyn std::fmt::Display| Failure::usage(format!("{path}: {cause}"));
        let bytes = text::read_start(path, SIZE_LIMIT + 1).map_err(|error| unusable(&error))?;
        if bytes.len() as u64 > SIZE_LIMIT {
            return Err(unusable(&format!("larger than the limit of {} KiB", SIZE_LIMIT >> 10)));
        }
        let text = String::from_utf8(bytes).map_err(|_| unusable(&"it is not UTF-8").with_fix("save it as UTF-8"))?;
        Self::parse(&text, path, host.home().as_deref()).map_err(Failure::usage)
    }

    /// Reads the text of the file at `path`. An error names the file and the line.
    pub fn parse(text: &str, path: &Utf8Path, home: Option<&Utf8Path>) -> std::result::Result<Self, String> {
        let text = quote_versions(text.trim_start_matches('\u{feff}'));
        let reader = Reader { text: &text, folder: path.parent().unwrap_or(path), home };
        let table = DeTable::parse(&text)
            .map_err(|error| (error.span().map_or(0, |span| span.start), error.message().trim().to_owned()));
        let config = table.and_then(|table| reader.config(table.get_ref())).map_err(|(at, cause)| {
            format!("{path}, line {}: {cause}", 1 + text.bytes().take(at).filter(|byte| *byte == b'\n').count())
        })?;
        Ok(Self { path: path.to_owned(), ..config })
    }
}

/// Quotes `cuda = 12.10` as it is written. As TOML it would be the number 12.1, and `9.1.0` would be no value at all.
fn quote_versions(text: &str) -> String {
    let quoted = |line: &str| {
        let (key, rest) = line.split_once('=')?;
        let value = rest.split('#').next()?.trim();
        let is_bare =
            value.starts_with(|c: char| c.is_ascii_digit() || "<>=!".contains(c)) && !value.contains(['"', '\'', '\\']);
        (is_bare && VERSION_KEYS.contains(&key.trim())).then(|| format!("{key}= \"{value}\"\n"))
    };
    text.split_inclusive('\n').map(|line| quoted(line).unwrap_or_else(|| line.to_owned())).collect()
}

struct Reader<'a> {
    text: &'a str,
    folder: &'a Utf8Path,
    home: Option<&'a Utf8Path>,
}

impl Reader<'_> {
    fn config(&self, table: &DeTable) -> Read<Config> {
        let mut config = Config::default();
        let (selection, presentation) = (&mut config.selection, &mut config.presentation);
        for (key, value) in table {
            match known(key, &KEYS)? {
                "prefix" => config.prefix = Some(self.path(value)?),
                "cuda" => selection.cuda = Some(self.choice(value)?),
                "cudnn" => selection.cudnn = Some(self.choice(value)?),
                "nccl" => selection.nccl = Some(self.choice(value)?),
                "require" => selection.require = self.list(value)?,
                "target" => selection.target = Some(parsed(value, string(value)?)?),
                "arch" => presentation.arch = Some(parsed(value, &self.list(value)?.join(","))?),
                "library-path" => presentation.library_path = Some(parsed(value, string(value)?)?),
                "no-toolchain-file" => presentation.no_toolchain_file = boolean(value)?,
                _ => config.libraries = self.libraries(value)?,
            }
        }
        let mut request = Request::default();
        request.require.clone_from(&config.selection.require);
        request.libraries.clone_from(&config.libraries);
        let at =
            ["require", "library"].into_iter().find_map(|key| table.get(key)).map_or(0, |value| value.span().start);
        request.validate().map(|()| config).map_err(|cause| (at, cause))
    }

    fn libraries(&self, value: &Value) -> Read<Vec<UserLibrary>> {
        let tables = value.get_ref().as_array();
        let tables = tables.ok_or_else(|| expected(value, "a [[library]] table, with two brackets"))?;
        tables.iter().map(|table| self.library(table)).collect()
    }

    fn library(&self, table: &Value) -> Read<UserLibrary> {
        let mut library = UserLibrary::default();
        for (key, value) in table.get_ref().as_table().ok_or_else(|| expected(table, "a table"))? {
            match known(key, &LIBRARY_KEYS)? {
                "name" => library.name = string(value)?.to_owned(),
                "headers" => library.headers = self.list(value)?,
                "libraries" => library.libraries = self.list(value)?,
                _ => library.root = Some(self.path(value)?),
            }
        }
        let checked = if library.name.is_empty() { Err("a library needs a `name`".into()) } else { library.validate() };
        checked.map(|()| library).map_err(|cause| (table.span().start, cause))
    }

    fn choice(&self, value: &Value) -> Read<Choice> {
        match parsed(value, string(value)?)? {
            Choice::Path(_) => self.path(value).map(Choice::Path),
            version @ Choice::Version(_) => Ok(version),
        }
    }

    fn path(&self, value: &Value) -> Read<Utf8PathBuf> {
        let text = Some(string(value)?)
            .filter(|text| !text.is_empty())
            .ok_or_else(|| expected(value, "a path, not an empty value"))?;
        let (folder, rest) = self.home.zip(text.strip_prefix("~/")).unwrap_or((self.folder, text));
        Ok(folder.join(rest).components().collect())
    }

    /// An array, or one string with commas, as the flag takes it. Numbers are taken as they are written.
    fn list(&self, value: &Value) -> Read<Vec<String>> {
        let item = |item: &Value| match item.get_ref() {
            DeValue::Integer(_) | DeValue::Float(_) => Ok(self.text[item.span()].to_owned()),
            _ => string(item).map(str::to_owned),
        };
        match value.get_ref().as_array() {
            Some(items) => items.iter().map(item).collect(),
            None => {
                Ok(item(value)?.split(',').map(|item| item.trim().to_owned()).filter(|item| !item.is_empty()).collect())
            }
        }
    }
}

fn known(key: &Spanned<std::borrow::Cow<str>>, keys: &[&'static str]) -> Read<&'static str> {
    let name = key.get_ref().as_ref();
    keys.iter().copied().find(|known| *known == name).ok_or_else(|| {
        let nearest =
            keys.iter().min_by_key(|known| strsim::damerau_levenshtein(known, &name.to_lowercase())).unwrap_or(&"");
        (key.span().start, format!("unknown key `{name}`; did you mean `{nearest}`?"))
    })
}

fn string<'a>(value: &'a Value) -> Read<&'a str> {
    value.get_ref().as_str().ok_or_else(|| expected(value, "text in quotes"))
}

fn boolean(value: &Value) -> Read<bool> {
    value.get_ref().as_bool().ok_or_else(|| expected(value, "true or false"))
}

fn parsed<T: std::str::FromStr<Err: ToString>>(value: &Value, text: &str) -> Read<T> {
    text.parse().map_err(|error: T::Err| (value.span().start, error.to_string()))
}

fn expected(value: &Value, what: &str) -> Mistake {
    (value.span().start, format!("expected {what}"))
}
