//! Places a mistake in a config file, and names unknown and misplaced keys.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::schema::{KEYS, LIBRARY_KEYS};

/// The most edits by which an unknown key is taken for a misspelling.
const MAX_TYPOS: usize = 2;

pub(super) struct Mistake {
    /// In bytes from the start of the file.
    offset: usize,
    pub(super) cause: String,
}

impl Mistake {
    pub(super) fn at<T>(place: &Spanned<T>, cause: impl ToString) -> Self {
        Self { offset: place.span().start, cause: cause.to_string() }
    }

    /// The parser takes a bare word for a misspelt number or boolean, and says that.
    pub(super) fn with_hint_on_quotes(mut self, text: &str) -> Self {
        let (before, word) = text.split_at_checked(self.offset).unwrap_or_default();
        let starts_value = before.trim_end().ends_with(['=', '[', ',']);
        if starts_value && word.starts_with(char::is_alphanumeric) && !self.cause.contains("quoted") {
            self.cause += "; text needs quotes";
        }
        self
    }

    /// Its line and column, from 1.
    pub(super) fn place_in(&self, text: &str) -> String {
        let before = text.get(..self.offset).unwrap_or(text);
        let column = before.chars().rev().take_while(|c| *c != '\n').count();
        format!("line {}, column {}", before.matches('\n').count() + 1, column + 1)
    }
}

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        Self { offset: error.span().map_or(0, |span| span.start), cause: error.message().trim().to_owned() }
    }
}

/// Fails at an unknown key or table, or at a known key in the wrong place.
pub(super) fn check_keys(file: &DeTable) -> Result<(), Mistake> {
    for (key, value) in file {
        let (name, value) = (key.get_ref().as_ref(), value.get_ref());
        let tables = value.as_array().filter(|items| items.iter().all(|item| item.get_ref().is_table()));
        let cause = match tables {
            Some(tables) if name == "library" => {
                tables.iter().filter_map(|table| table.get_ref().as_table()).try_for_each(check_library_keys)?;
                continue;
            }
            _ if name == "library" => "expected a [[library]] table, with two brackets".to_owned(),
            Some(tables) if !tables.is_empty() => format!("unknown table [[{name}]]; did you mean [[library]]?"),
            _ if value.is_table() => format!(
                "this file has no table [{}]; remove that heading, and write keys such as cuda = \"12.4\" at the top",
                table_name(name, value)
            ),
            _ if KEYS.contains(&name) => continue,
            _ if LIBRARY_KEYS.contains(&name) => format!("`{name}` belongs below a [[library]] heading"),
            _ => unknown_key(name, KEYS),
        };
        return Err(Mistake::at(key, cause));
    }
    Ok(())
}

fn check_library_keys(library: &DeTable) -> Result<(), Mistake> {
    let Some(key) = library.keys().find(|key| !LIBRARY_KEYS.contains(&key.get_ref().as_ref())) else { return Ok(()) };
    let name = key.get_ref().as_ref();
    Err(if KEYS.contains(&name) && name != "library" {
        Mistake::at(key, format!("`{name}` is not a key of [[library]]; move it above the first [[library]] heading"))
    } else {
        Mistake::at(key, unknown_key(name, LIBRARY_KEYS))
    })
}

/// The whole name of a table such as `tool.cuda-shim`.
fn table_name(name: &str, table: &DeValue) -> String {
    let first = table.as_table().and_then(|table| table.iter().next());
    match first.filter(|(_, value)| value.get_ref().is_table()) {
        Some((key, inner)) => format!("{name}.{}", table_name(key.get_ref(), inner.get_ref())),
        None => name.to_owned(),
    }
}

fn unknown_key(name: &str, keys: &[&str]) -> String {
    let spelling = name.to_lowercase().replace('_', "-");
    let typos = |key: &&str| strsim::damerau_levenshtein(key, &spelling);
    let is_close = |key: &&str| typos(key) <= MAX_TYPOS || spelling.starts_with(key) || key.ends_with(&spelling);
    match keys.iter().copied().filter(is_close).min_by_key(typos) {
        Some(nearest) => format!("unknown key `{name}`; did you mean `{nearest}`?"),
        None => format!("unknown key `{name}`; the keys are {}", keys.join(", ")),
    }
}
