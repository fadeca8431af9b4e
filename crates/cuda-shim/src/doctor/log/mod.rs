//! Recognises CUDA's failures in the output of a build or a program. It reads any length in bounded memory.
//!
//! `messages` has the texts that are known word for word, and `wording` reads the rest.

mod messages;
mod names;
mod pattern;
mod subject;
mod symptom;
mod tone;
mod window;
mod wording;

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash};
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::sync::LazyLock;

use cuda_shim_detect::catalog::Lookup;
use encoding_rs_io::DecodeReaderBytesBuilder;
use messages::MESSAGES;
use pattern::Patterns;
pub use symptom::{BuildFault, Clue, Fault, RunFault, Symptom, Wanted, WantedKind};
pub use tone::{Tone, Topic};
use window::Window;

/// How many different sightings of one kind, and of one component, are kept.
const MAX_ALIKE: usize = 5;
/// How many messages are remembered as read.
const MAX_REMEMBERED: usize = 8192;

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(MESSAGES.iter().map(|(pattern, _)| *pattern)));

/// What a log holds.
#[derive(Default)]
pub struct LogContents {
    pub lines: u64,
    /// Whether it has NUL bytes, which text does not.
    pub is_binary: bool,
    /// The known messages are in the order of the log, and so are the guesses.
    pub sightings: Vec<Sighting>,
    /// The last error on each topic.
    last_errors: Vec<ErrorLine>,
}

/// A line that is marked as an error, whether or not it shows a symptom.
pub struct ErrorLine {
    topic: Topic,
    pub line: u64,
    pub text: String,
}

/// The first place where a log shows a symptom.
pub struct Sighting {
    pub symptom: Symptom,
    pub tone: Tone,
    /// Whether only its wording suggests the symptom, since it is no known message.
    pub is_guess: bool,
    pub line: u64,
    /// The message, without colours and on one line.
    pub text: String,
}

/// A symptom, and its place in the window.
struct Found {
    span: Range<usize>,
    symptom: Symptom,
    is_guess: bool,
}

/// The messages that have been read, so that a repetition costs only a hash.
#[derive(Default)]
struct Memory(HashSet<u64>);

/// Reads a log to its end.
pub fn scan(log: impl Read, lookup: &Lookup) -> io::Result<LogContents> {
    // PowerShell saves output as UTF-16.
    let mut log = BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(log));
    let (mut scan, mut window, mut piece) = (LogContents::default(), Window::default(), Vec::new());
    let mut memory = Memory::default();
    loop {
        piece.clear();
        let is_end = log.by_ref().take(window::STEP as u64).read_until(b'\n', &mut piece)? == 0;
        scan.is_binary |= piece.contains(&0);
        window.push(&piece);
        if is_end {
            window.finish();
        }
        if is_end || window.is_full() {
            let searched = window.searchable(is_end);
            scan.search(&window, &searched, &mut memory, lookup);
            window.advance(searched.end);
        }
        if is_end {
            scan.lines = window.lines();
            return Ok(scan);
        }
    }
}

impl LogContents {
    pub fn has_clue(&self, clue: Clue) -> bool {
        self.sightings.iter().any(|sighting| sighting.symptom == Symptom::Clue(clue))
    }

    pub fn last_error(&self, topic: Topic) -> Option<&ErrorLine> {
        self.last_errors.iter().find(|error| error.topic == topic)
    }

    fn search(&mut self, window: &Window, searched: &Range<usize>, memory: &mut Memory, lookup: &Lookup) {
        let known = known_messages(window, searched, memory, lookup);
        // A clue such as `-std=c++11` can be in a command that a complaint quotes.
        let explains_line = |found: &&Found| !matches!(found.symptom, Symptom::Clue(Clue::Cxx11 | Clue::IsolatedBuild));
        let ends = known.iter().filter(explains_line).flat_map(|found| [found.span.start, found.span.end - 1]);
        let known_lines: HashSet<u64> = ends.map(|offset| window.line_number(offset)).collect();
        known.into_iter().for_each(|found| self.record(window, found));

        // No guess counts beside an error that is known.
        let is_certain =
            |it: &Sighting| !it.is_guess && it.tone == Tone::Error && matches!(it.symptom, Symptom::Missing(_));
        if self.sightings.iter().any(is_certain) {
            return;
        }
        for found in guesses(window, searched, memory, lookup) {
            if !known_lines.contains(&window.line_number(found.span.start)) {
                self.record(window, found);
            }
        }
        for (topic, span) in tone::last_errors(window, searched) {
            let (line, text) = window.excerpt(&span);
            self.last_errors.retain(|error| error.topic != topic);
            self.last_errors.push(ErrorLine { topic, line, text });
        }
    }

    fn record(&mut self, window: &Window, Found { span, symptom, is_guess }: Found) {
        let tone = tone::of(window, &span);
        let is_alike =
            |seen: &&Sighting| seen.tone == tone && seen.is_guess == is_guess && seen.symptom.is_like(&symptom);
        let alike = self.sightings.iter().filter(is_alike);
        if alike.clone().count() < MAX_ALIKE && !alike.clone().any(|seen| seen.symptom == symptom) {
            let (line, text) = window.excerpt(&span);
            self.sightings.push(Sighting { symptom, tone, is_guess, line, text });
        }
    }
}

fn known_messages(window: &Window, searched: &Range<usize>, memory: &mut Memory, lookup: &Lookup) -> Vec<Found> {
    let (text, mut found) = (window.text(), Vec::new());
    for (index, pattern) in PATTERNS.candidates(text) {
        for span in pattern.spans(text).filter(|span| searched.contains(&(span.end - 1))) {
            // The same message may be a warning in one place and an error in another.
            let message = (index, &text[span.clone()], tone::of(window, &span));
            let read = || MESSAGES[index].1.symptom(pattern.words(&text[span.clone()])?, lookup);
            found.extend(memory.if_unread(message, read).map(|symptom| Found { span, symptom, is_guess: false }));
        }
    }
    found.sort_by_key(|found| found.span.start);
    found
}

fn guesses(window: &Window, searched: &Range<usize>, memory: &mut Memory, lookup: &Lookup) -> Vec<Found> {
    let (text, mut found) = (window.text(), Vec::new());
    for span in wording::phrases(text).filter(|span| searched.contains(&(span.end - 1))) {
        let line = window.line_around(&span);
        let phrase = span.start - line.start..span.end - line.start;
        // Lines that differ only in a time or a counter say the same.
        let message: Vec<u8> = text[line.clone()].iter().copied().filter(|byte| !byte.is_ascii_digit()).collect();
        let read = || wording::symptom(&text[line], phrase.clone(), lookup);
        let symptom = memory.if_unread((phrase.start, message), read);
        found.extend(symptom.map(|symptom| Found { span, symptom, is_guess: true }));
    }
    found
}

impl Memory {
    /// Reads a message, unless that has been done.
    fn if_unread(&mut self, message: impl Hash, read: impl FnOnce() -> Option<Symptom>) -> Option<Symptom> {
        if self.0.len() == MAX_REMEMBERED {
            self.0.clear();
        }
        let hash = self.0.hasher().hash_one(message);
        if self.0.insert(hash) { read() } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: &str = "a.c:1:10: fatal error: cufft.h: No such file or directory";

    fn seen(log: &[u8]) -> Vec<(u64, String)> {
        let sightings = scan(log, &Lookup::new(&[])).unwrap().sightings;
        sightings.into_iter().map(|sighting| (sighting.line, sighting.text)).collect()
    }

    #[test]
    fn colours_line_ends_and_encodings_change_nothing() {
        let plain = format!("é\n\n{HEADER}\nend");
        let coloured = plain.replace("fatal error: ", "\x1b[01;31m\x1b[Kfatal error: \x1b[m\x1b[K");
        let windows = format!("\u{feff}{}", coloured.replace('\n', "\r\n"));
        let little: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let stamped = plain.replace('\n', "\n2026-01-02T03:04:05.6789012Z #12 3.456 ");
        let unended = format!("\x1b]0;title\n\n{HEADER}");
        let copied = plain.replace(' ', "\u{a0}");
        for log in [plain, coloured, windows, stamped, unended, copied]
            .map(String::into_bytes)
            .into_iter()
            .chain([little, big])
        {
            assert_eq!(seen(&log), [(3, HEADER.to_owned())], "{log:?}");
        }
    }

    #[test]
    fn a_message_is_found_wherever_the_window_ends() {
        let message = " Target ‘a’ links to: \x1b[1mCUDA::cufft\x1b[0m but the target was not found ";
        for edge in [window::STEP, 2 * window::STEP, 2 * window::STEP - window::MARGIN] {
            for before in (edge - message.len()..=edge).step_by(7) {
                let log = ["x".repeat(before), message.into(), "y".repeat(2 * window::MARGIN)].concat();
                let seen = seen(log.as_bytes());
                assert!(seen.len() == 1 && seen[0].1.contains("'a' links to: CUDA::cufft but"), "{before}: {seen:?}");
            }
        }
    }

    #[test]
    fn endless_different_errors_keep_few_sightings_and_hide_no_other() {
        let many: String = (0..2000).map(|index| format!("undefined reference to `cudaMalloc{index}'\n")).collect();
        let seen = seen((many + HEADER).as_bytes());
        assert_eq!((seen.len(), seen.last().unwrap().0), (MAX_ALIKE + 1, 2001));
    }
}
