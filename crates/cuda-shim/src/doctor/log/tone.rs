//! Whether a line of a log is an error or only a warning.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::pattern::ascii_regex;
use super::window::Window;

/// How a message is marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tone {
    Error,
    Plain,
    /// The tool went on.
    Warning,
}

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(r"(?:Error|Exception|\berror|\bERROR)(?:\[\w+\])?:|CMake Error|panicked at|Segmentation fault")
});

/// With CMake's status lines, a configure script's probes, and the levels `I` and `W` of Google's and Microsoft's loggers.
static WARNING: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(r"Warning\b|\b(?i:warn|warning)\b|\bINFO\b|^-- |^checking |^[IW]\d{4} |(?:^|: )[IW] |\[[IW]:")
});

/// What CMake and Rust put on the line before a message.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(r"(?:CMake (Warning|Error)(?: \(dev\))?(?: at \S+ \(\w+\)| in \S+)?|panicked at \S+): $")
});

/// Errors that only pass on an earlier one, or that follow from going on without a value.
static CONSEQUENCE: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(
        "(?i)NameError|UnboundLocalError|NoneType|subprocess|CalledProcess|metadata-generation|install-failure|\
         failed.(?:to.)?(?:wheel.)?build|not build wheels|failed with exit|errored out|custom build command|\
         compiling objects|building extension|returned \\d+ exit|configuration failed",
    )
});

static NAMES_CUDA: LazyLock<Regex> = LazyLock::new(|| ascii_regex(r"(?i)cuda|nvcc|cudnn|nccl|nvml|\bgpus?\b"));

/// Errors that only a program that reached the GPU can have.
static ON_GPU: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(r"(?i)out.?of.?memory|\bOOM\b|device-side assert|illegal (?:memory|address)|same device|cuda:\d")
});

/// The tone of the message at `span`.
pub fn of(window: &Window, span: &Range<usize>) -> Tone {
    let (text, line) = (window.text(), window.line_around(span));

    if WARNING.is_match(&text[line.start..span.start]) {
        return Tone::Warning;
    }
    if ERROR.is_match(&text[line.clone()]) {
        return Tone::Error;
    }
    match HEADING.captures(window.before(line.start)) {
        Some(heading) if heading.get(1).is_some_and(|level| level.as_bytes() == b"Warning") => Tone::Warning,
        Some(_) => Tone::Error,
        None => Tone::Plain,
    }
}

/// The last error that does not follow from how CUDA is set up, as far as its words tell.
pub fn last_unrelated_error(window: &Window, searched: &Range<usize>) -> Option<Range<usize>> {
    let text = window.text();
    let errors: Vec<Range<usize>> = ERROR.find_iter(text).map(|found| found.range()).collect();
    errors.into_iter().rev().filter(|span| searched.contains(&(span.end - 1))).find(|span| {
        let line = window.line_around(span);
        // CMake's and Rust's message is on the next line.
        let is_heading = HEADING.is_match(&text[line.clone()]) && line.end < text.len();
        let end = if is_heading { window.line_around(&(line.end..line.end + 1)).end } else { line.end };
        let message = &text[span.start..end];
        let is_related = NAMES_CUDA.is_match(message) && !ON_GPU.is_match(&text[line.start..end]);
        !is_related && !CONSEQUENCE.is_match(&text[line.start..end]) && !WARNING.is_match(&text[line.start..span.start])
    })
}
