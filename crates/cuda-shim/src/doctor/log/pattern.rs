//! The messages' patterns, in which `{}` is a word to capture and `{..}` is any short text.
//!
//! One pass finds which patterns have their longest fixed text in a window. Only those are compiled and run.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder, RegexSet, RegexSetBuilder};

/// The longest text that a placeholder stands for.
const LONGEST: usize = 250;

pub struct Patterns {
    fixed_texts: RegexSet,
    all: Vec<Pattern>,
}

pub struct Pattern {
    source: &'static str,
    regex: OnceLock<Regex>,
}

/// A regex of ASCII bytes, since a log need not be valid UTF-8.
pub fn ascii_regex(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("each regex is a constant that a test compiles")
}

impl Patterns {
    pub fn new(sources: impl Iterator<Item = &'static str>) -> Self {
        let all: Vec<Pattern> = sources.map(Pattern::new).collect();
        let texts = all.iter().map(|pattern| regex::escape(pattern.longest_fixed_text()));
        Self { fixed_texts: RegexSetBuilder::new(texts).unicode(false).build().expect("each text is escaped"), all }
    }

    /// The patterns that may match in `text`, each with its index.
    pub fn candidates(&self, text: &[u8]) -> impl Iterator<Item = (usize, &Pattern)> {
        self.fixed_texts.matches(text).into_iter().map(|index| (index, &self.all[index]))
    }
}

impl Pattern {
    pub fn new(source: &'static str) -> Self {
        Self { source, regex: OnceLock::new() }
    }

    pub fn spans<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
        self.regex().find_iter(text).map(|found| found.range())
    }

    /// The words that it captures at its first match in `text`.
    pub fn words(&self, text: &[u8]) -> Option<Vec<String>> {
        let found = self.regex().captures(text)?;
        let words = found.iter().skip(1).flatten().map(|word| &word.as_bytes()[word.len().saturating_sub(LONGEST)..]);
        Some(words.map(|word| String::from_utf8_lossy(word).trim_end_matches(['.', ':']).to_owned()).collect())
    }

    fn longest_fixed_text(&self) -> &'static str {
        let texts = self.source.split("{}").flat_map(|text| text.split("{..}"));
        texts.max_by_key(|text| text.len()).unwrap_or_default()
    }

    fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| {
            let source = regex::escape(self.source)
                .replace(r"\{\.\.\}", &format!(".{{0,{LONGEST}}}?"))
                .replace(r"\{\}", r"([A-Za-z0-9_+./\\:-]+)");
            ascii_regex(&source)
        })
    }
}
