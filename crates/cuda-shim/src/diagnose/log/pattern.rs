//! Matches one message's pattern. In a pattern, `{}` is a word to capture, and `{..}` is any short text.

use std::ops::Range;

/// The longest word, and the longest text that `{..}` stands for.
const LONGEST: usize = 250;

/// The first literal text of a pattern, which the search looks for.
pub fn anchor(pattern: &str) -> &str {
    let literal = pattern.strip_prefix("{}").unwrap_or(pattern);
    literal.split('{').next().unwrap_or(literal)
}

/// Where `pattern` matches and the words that it captures, given that its anchor is at `anchor_at`.
pub fn matches(pattern: &str, text: &[u8], anchor_at: usize) -> Option<(Range<usize>, Vec<String>)> {
    let (mut start, mut words) = (anchor_at, Vec::new());
    if pattern.starts_with("{}") {
        start -= text[..anchor_at].iter().rev().take(LONGEST).take_while(|byte| is_in_word(**byte)).count();
        words.push(&text[start..anchor_at]);
    }
    let end = match_from(pattern.strip_prefix("{}").unwrap_or(pattern), text, anchor_at, &mut words)?;
    let tidy = |word: &[u8]| String::from_utf8_lossy(word).trim_end_matches(['.', ':']).to_owned();
    Some((start..end, words.into_iter().map(tidy).collect()))
}

/// Where the match of `pattern` that starts at `at` ends.
fn match_from<'t>(pattern: &str, text: &'t [u8], at: usize, words: &mut Vec<&'t [u8]>) -> Option<usize> {
    if let Some(rest) = pattern.strip_prefix("{..}") {
        return (at..text.len().min(at + LONGEST)).find_map(|next| match_from(rest, text, next, words));
    }
    if let Some(rest) = pattern.strip_prefix("{}") {
        let longest = text[at..].iter().take(LONGEST).take_while(|byte| is_in_word(**byte)).count();
        for next in (at + 1..=at + longest).rev() {
            words.push(&text[at..next]);
            if let Some(end) = match_from(rest, text, next, words) {
                return Some(end);
            }
            words.pop();
        }
        return None;
    }
    if pattern.is_empty() {
        return Some(at);
    }
    let (literal, rest) = pattern.split_at(anchor(pattern).len());
    if text[at..].starts_with(literal.as_bytes()) { match_from(rest, text, at + literal.len(), words) } else { None }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-+./\\:".contains(&byte)
}
