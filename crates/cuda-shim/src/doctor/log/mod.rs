//! Recognises CUDA's failures in the output of a build or a program. It reads any length in bounded memory.

mod messages;
mod pattern;

mod window;

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::sync::LazyLock;

use cuda_shim_detect::catalog::Lookup;
use encoding_rs_io::DecodeReaderBytesBuilder;
use messages::MESSAGES;
pub use messages::{Fault, Symptom, Wanted, WantedKind};
use pattern::Pattern;
use window::Window;

/// How many different sightings of one kind, and of one component, are kept.
const MAX_ALIKE: usize = 5;

static PATTERNS: LazyLock<Vec<Pattern>> =
    LazyLock::new(|| MESSAGES.iter().map(|(pattern, _)| Pattern::new(pattern)).collect());

/// What a log holds.
#[derive(Default)]
pub struct LogContents {
    pub lines: u64,
    /// Whether it has NUL bytes, which text does not.
    pub is_binary: bool,
    /// In the order of the log.
    pub sightings: Vec<Sighting>,
}

/// The first place where a log shows a symptom.
pub struct Sighting {
    pub symptom: Symptom,
    pub line: u64,
    /// The message, without colours and on one line.
    pub text: String,
}

/// Reads a log to its end.
pub fn scan(log: impl Read, lookup: &Lookup) -> io::Result<LogContents> {
    // PowerShell saves output as UTF-16.
    let mut log = BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(log));
    let (mut scan, mut window, mut piece) = (LogContents::default(), Window::default(), Vec::new());
    loop {
        piece.clear();
        let is_end = log.by_ref().take(window::STEP as u64).read_until(b'\n', &mut piece)? == 0;
        scan.is_binary |= piece.contains(&0);
        window.push(&piece);
        if is_end || window.is_full() {
            let searched = window.searchable(is_end);
            scan.search(&window, &searched, lookup);
            window.advance(searched.end);
        }
        if is_end {
            scan.lines = window.lines();
            return Ok(scan);
        }
    }
}

impl LogContents {
    fn search(&mut self, window: &Window, searched: &Range<usize>, lookup: &Lookup) {
        let mut found = Vec::new();
        for (pattern, (_, meaning)) in PATTERNS.iter().zip(MESSAGES) {
            let matches = pattern.matches(window.text()).filter(|(span, _)| searched.contains(&(span.end - 1)));
            found.extend(matches.filter_map(|(span, words)| Some((span, meaning.symptom(&words, lookup)?))));
        }
        found.sort_by_key(|(span, _)| span.start);
        found.into_iter().for_each(|(span, symptom)| self.record(window, span, symptom));
    }

    fn record(&mut self, window: &Window, span: Range<usize>, symptom: Symptom) {
        let alike = self.sightings.iter().filter(|seen| seen.symptom.is_like(&symptom));
        if alike.clone().count() < MAX_ALIKE && !alike.clone().any(|seen| seen.symptom == symptom) {
            let (line, text) = window.excerpt(span);
            self.sightings.push(Sighting { symptom, line, text });
        }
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
        for log in [plain, coloured, windows, stamped, unended].map(String::into_bytes).into_iter().chain([little, big])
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
        let many: String = (0..2000).map(|index| format!("undefined reference to `cudaCall{index}'\n")).collect();
        let seen = seen((many + HEADER).as_bytes());
        assert_eq!((seen.len(), seen.last().unwrap().0), (MAX_ALIKE + 1, 2001));
    }
}
