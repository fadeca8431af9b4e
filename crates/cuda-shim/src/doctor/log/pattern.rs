//! A message's pattern, in which `{}` is a word to capture and `{..}` is any short text.

use std::ops::Range;

use regex::bytes::{Regex, RegexBuilder};

/// The longest text that `{..}` stands for.
const LONGEST: usize = 250;

pub struct Pattern(Regex);

impl Pattern {
    pub fn new(pattern: &str) -> Self {
        let source = regex::escape(pattern)
            .replace(r"\{\.\.\}", &format!(".{{0,{LONGEST}}}?"))
            .replace(r"\{\}", r"([A-Za-z0-9_+./\\:-]+)");
        Self(RegexBuilder::new(&source).unicode(false).build().expect("all but the two placeholders is escaped"))
    }

    /// Where it matches, and the words that it captures there.
    pub fn matches<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = (Range<usize>, Vec<String>)> + 'a {
        self.0.captures_iter(text).map(|found| {
            let words =
                found.iter().skip(1).flatten().map(|word| &word.as_bytes()[word.len().saturating_sub(LONGEST)..]);
            let words = words.map(|word| String::from_utf8_lossy(word).trim_end_matches(['.', ':']).to_owned());
            (found.get_match().range(), words.collect())
        })
    }
}
