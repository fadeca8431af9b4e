//! The part of a log that is in memory, as one plain line.
//!
//! Colours and the frames that pip and uv draw are removed, every kind of quote becomes `'`, and each run of white
//! space becomes one space. So a message matches however CMake or uv wrapped it.

use std::ops::Range;

use anstream::adapter::StripBytes;

/// How much is searched at a time, and the most that is read of a line at once.
pub const STEP: usize = 64 << 10;
/// How much is kept on each side of what is searched. No match is longer.
pub const MARGIN: usize = 2 << 10;
/// How much of a line is read and quoted on each side of a match.
const CONTEXT: usize = 160;

#[derive(Default)]
pub struct Window {
    text: Vec<u8>,
    /// Where each line that has text starts, and its number.
    starts: Vec<(usize, u64)>,
    /// Where the part that has not been searched starts.
    unsearched: usize,
    line: u64,
    is_mid_line: bool,
    colours: StripBytes,
}

impl Window {
    /// Adds a line, or the next piece of a long one.
    pub fn push(&mut self, mut piece: &[u8]) {
        if piece.is_empty() {
            return;
        }
        if !self.is_mid_line {
            self.line += 1;
            // An escape sequence that never ends must not swallow the rest of the log.
            self.colours = StripBytes::new();
            push_plain(&mut self.text, b' ');
            self.starts.pop_if(|(start, _)| *start == self.text.len());
            self.starts.push((self.text.len(), self.line));
            piece = without_docker_step(without_timestamp(piece));
        }
        self.is_mid_line = !piece.ends_with(b"\n");
        for visible in self.colours.strip_next(piece) {
            for byte in visible {
                push_plain(&mut self.text, *byte);
            }
        }
    }

    /// Ends the last line as every other ends.
    pub fn finish(&mut self) {
        push_plain(&mut self.text, b' ');
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub fn lines(&self) -> u64 {
        self.line
    }

    pub fn is_full(&self) -> bool {
        self.text.len() >= STEP + 2 * MARGIN
    }

    /// The part that is new, and that has all of its surroundings in the window.
    pub fn searchable(&self, is_end: bool) -> Range<usize> {
        self.unsearched..if is_end { self.text.len() } else { self.text.len() - MARGIN }
    }

    /// Forgets all but a margin of what comes before `searched`.
    pub fn advance(&mut self, searched: usize) {
        let cut = searched.saturating_sub(MARGIN);
        self.text.drain(..cut);
        self.starts.drain(..self.line_index(cut));
        self.starts.iter_mut().for_each(|(start, _)| *start = start.saturating_sub(cut));
        self.unsearched = searched - cut;
    }

    /// The lines that `span` covers, as far as they are near it.
    pub fn line_around(&self, span: &Range<usize>) -> Range<usize> {
        let whole = self.whole_lines(span);
        whole.start.max(span.start.saturating_sub(CONTEXT))..whole.end.min(span.end + CONTEXT)
    }

    /// The text just before `offset`.
    pub fn before(&self, offset: usize) -> &[u8] {
        &self.text[offset.saturating_sub(2 * CONTEXT)..offset]
    }

    /// The number of the line where `span` starts, and the text of the lines that it covers.
    pub fn excerpt(&self, span: &Range<usize>) -> (u64, String) {
        let (whole, near) = (self.whole_lines(span), self.line_around(span));
        let text = String::from_utf8_lossy(&self.text[near.clone()]).replace(char::is_control, "");
        let mark = |is_cut: bool| if is_cut { "..." } else { "" };
        let text = format!("{}{}{}", mark(near.start > whole.start), text.trim(), mark(near.end < whole.end));
        (self.line_number(span.start), text)
    }

    pub fn line_number(&self, offset: usize) -> u64 {
        self.starts[self.line_index(offset)].1
    }

    fn whole_lines(&self, span: &Range<usize>) -> Range<usize> {
        let next_line = self.starts.get(self.line_index(span.end - 1) + 1);
        let start = self.starts[self.line_index(span.start)].0.min(span.start);
        start..next_line.map_or(self.text.len(), |(start, _)| *start)
    }

    fn line_index(&self, offset: usize) -> usize {
        self.starts.partition_point(|(start, _)| *start <= offset).saturating_sub(1)
    }
}

fn push_plain(text: &mut Vec<u8>, byte: u8) {
    match (byte, text.as_slice()) {
        (b' ' | b'\t' | b'\n' | b'\r' | b'\x0c', [.., b' ']) => {}
        (b' ' | b'\t' | b'\n' | b'\r' | b'\x0c', _) => text.push(b' '),
        (b'"' | b'`', _) => text.push(b'\''),
        // U+2018, U+2019, U+201C and U+201D are the curved quotes.
        (0x98 | 0x99 | 0x9c | 0x9d, [.., 0xe2, 0x80]) => {
            text.truncate(text.len() - 2);
            text.push(b'\'');
        }
        // U+00A0 is the space of a log that was copied from a web page.
        (0xa0, [.., 0xc2]) => {
            text.pop();
            push_plain(text, b' ');
        }
        // U+2500 to U+25BF draw frames and arrows.
        (0x80..=0xbf, [.., 0xe2, 0x94..=0x96]) => {
            text.truncate(text.len() - 2);
            push_plain(text, b' ');
        }
        _ => text.push(byte),
    }
}

/// GitHub Actions starts each line with a time such as `2026-01-02T03:04:05.6789012Z`.
fn without_timestamp(line: &[u8]) -> &[u8] {
    let (first, rest) = first_word(line);
    let is_time = first.len() >= 20 && first[4] == b'-' && first[10] == b'T' && first.ends_with(b"Z");
    if is_time { rest } else { line }
}

/// `docker build` starts each line with its step and the seconds, such as `#12 3.456`.
fn without_docker_step(line: &[u8]) -> &[u8] {
    let is_number = |word: &[u8]| !word.is_empty() && word.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.');
    let Some((step, rest)) = line.strip_prefix(b"#").map(first_word) else { return line };
    let (seconds, rest) = first_word(rest);
    if is_number(step) && is_number(seconds) { rest } else { line }
}

/// What comes before and after the first space. Only a short word counts.
fn first_word(line: &[u8]) -> (&[u8], &[u8]) {
    match line.iter().take(40).position(|byte| *byte == b' ') {
        Some(space) => (&line[..space], &line[space + 1..]),
        None => (&[], line),
    }
}
