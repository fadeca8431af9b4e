//! Names the cause of the usual mistakes in a config file, where the TOML parser's own words would mislead.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::schema::{KEYS, LIBRARY_KEYS};

/// The most edits by which an unknown key is taken for a misspelling.
const MAX_TYPOS: usize = 2;
/// Straight quotes, and those that a word processor makes of them.
const QUOTES: [char; 7] = ['"', '\'', '`', '“', '”', '‘', '’'];

pub(super) struct Mistake {
    /// In bytes from the start of the file.
    offset: usize,
    pub(super) cause: String,
}

impl Mistake {
    pub(super) fn at<T>(place: &Spanned<T>, cause: impl ToString) -> Self {
        Self { offset: place.span().start, cause: cause.to_string() }
    }

    /// The number of its line, from 1.
    pub(super) fn line_in(&self, text: &str) -> usize {
        1 + text.bytes().take(self.offset).filter(|byte| *byte == b'\n').count()
    }
}

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        Self { offset: error.span().map_or(0, |span| span.start), cause: error.message().trim().to_owned() }
    }
}

/// Explains text that is not TOML.
pub(super) fn in_syntax(text: &str, error: &toml::de::Error) -> Mistake {
    let mut mistake = Mistake::from(error.clone());
    let line = text.split('\n').nth(mistake.line_in(text) - 1).unwrap_or_default();
    let before = text.get(..mistake.offset).unwrap_or_default();
    if let Some(cause) = explain_line(line.trim_ascii(), before.rfind('[') > before.rfind(']')) {
        mistake.cause = cause;
    }
    mistake
}

/// What is wrong with a line, if a changed spelling of it is TOML.
fn explain_line(line: &str, is_in_array: bool) -> Option<String> {
    if DeTable::parse(line).is_ok() {
        return None;
    }
    if line.starts_with("```") {
        return Some("this is a Markdown fence; remove it and the closing one".into());
    }
    if let Some(space) = line.chars().find(|c| c.is_whitespace() && !c.is_ascii()) {
        return Some(format!("it has the special space U+{:04X}; type a plain one in its place", u32::from(space)));
    }
    let code = line.split(" #").next()?.trim();
    let Some(separator) = code.find(['=', ':']) else {
        let is_bare = !code.is_empty() && !code.contains(['"', '\'', '[', ']']) && is_in_array;
        return is_bare.then(|| format!("text needs quotes; write {}", quoted_items(code)));
    };
    let (key, value) = (code[..separator].trim(), code[separator + 1..].trim());
    let (cause, value) = if value.is_empty() {
        return Some(format!("`{key}` has no value; give it one, or remove the line"));
    } else if ["no-toolchain-file", "no-python-hook"].contains(&key) {
        return Some(format!("write {key} = true, or false"));
    } else if code[separator..].starts_with(':') {
        ("a key is followed by `=`, not `:`", quoted_value(value))
    } else if value.starts_with('"') && value.contains('\\') {
        ("a backslash starts an escape between double quotes", quoted_value(value))
    } else if value.contains(&QUOTES[2..]) {
        ("only straight quotes enclose text", quoted_value(value))
    } else if !value.starts_with(['"', '\'', '{']) && value.starts_with('[') == value.ends_with(']') {
        ("text needs quotes", quoted_value(value))
    } else {
        return None;
    };
    let corrected = format!("{key} = {value}");
    DeTable::parse(&corrected).is_ok().then(|| format!("{cause}; write {corrected}"))
}

fn quoted_value(value: &str) -> String {
    match value.strip_prefix('[').and_then(|value| value.strip_suffix(']')) {
        Some(items) => format!("[{}]", quoted_items(items)),
        None => quoted(value),
    }
}

fn quoted_items(items: &str) -> String {
    let items = items.split(',').map(str::trim).filter(|item| !item.is_empty());
    items.map(quoted).collect::<Vec<_>>().join(", ")
}

fn quoted(text: &str) -> String {
    let text = text.trim_matches(QUOTES);
    if text.contains('\\') { format!("'{text}'") } else { format!("\"{text}\"") }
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
