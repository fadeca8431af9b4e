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

/// How many of a window's errors are read, from its end.
const ERRORS_READ: usize = 32;

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(r"(?:Error|Exception|\berror|\bERROR)(?:\[\w+\])?:|CMake Error|panicked at|Segmentation fault")
});

/// With CMake's status lines, a configure script's probes, and the levels `I` and `W` of Google's and Microsoft's loggers.
static WARNING: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(r"Warning\b|\b(?i:warn|warning)\b|\bINFO\b|^-- |^checking |^[IW]\d{4} |(?:^|: )[IW] |\[[IW]:")
});

/// What CMake and Rust put on the line before a message.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(r"(?:CMake (Warning|Error)(?: \(dev\))?(?: at (?:\w:)?[^:]+:\d+ \(\w+\)| in \S+)?|panicked at \S+): $")
});

/// Errors that only pass on an earlier one, or that follow from going on without a value.
static CONSEQUENCE: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(
        "(?i)NameError|UnboundLocalError|NoneType|subprocess|CalledProcess|metadata-generation|install-failure|\
         failed.(?:to.)?(?:wheel.)?build|not build wheels|failed with exit|errored out|custom build command|\
         compiling objects|building extension|returned \\d+ exit|configuration failed",
    )
});

static NAMES_TOOLKIT: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(r"(?i)\bnvcc\b|cuda_?(?:home|path|root)\b|cuda.?(?:toolkit|compiler|installation|sdk)")
});

static NAMES_RUNTIME: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(r"(?i)[ '(](?:cuda|cudnn|cublas|nccl|nvml|gpus?)(?:[ .,:')]|_error|_status)"));

/// A compiler's error starts with its place in the source.
static IN_SOURCE: LazyLock<Regex> = LazyLock::new(|| ascii_regex(r"[:(]\d+\)?: (?:fatal )?$"));

/// Errors that only a program that reached the GPU can have.
static ON_GPU: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(r"(?i)out.?of.?memory|\bOOM\b|device-side assert|illegal (?:memory|address)|same device|cuda:\d")
});

/// The tone of the message at `span`.
pub fn of(window: &Window, span: &Range<usize>) -> Tone {
    let (text, line) = (window.text(), window.line_around(span));

    // NCCL reports its failures as WARN.
    let before = &text[line.start..span.start];
    if WARNING.is_match(before) && !before.windows(9).any(|word| word == b"NCCL WARN") {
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

/// What an error is about, as far as its words tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Toolkit,
    /// CUDA at run time.
    Runtime,
    /// Anything but how CUDA is set up.
    Unrelated,
}

/// The last errors in the searched part, without those that only follow from another.
pub fn last_errors(window: &Window, searched: &Range<usize>) -> Vec<(Topic, Range<usize>)> {
    let mut errors: Vec<Range<usize>> = ERROR.find_iter(window.text()).map(|found| found.range()).collect();
    errors.retain(|span| searched.contains(&(span.end - 1)));
    // In "RuntimeError: CUDA error: ...", the message starts at the first mark.
    errors.dedup_by_key(|span| window.line_number(span.start));
    let last = errors.split_off(errors.len().saturating_sub(ERRORS_READ));
    last.into_iter().filter_map(|span| topic(window, span)).collect()
}

fn topic(window: &Window, mut span: Range<usize>) -> Option<(Topic, Range<usize>)> {
    let (text, mut line) = (window.text(), window.line_around(&span));
    if HEADING.is_match(&text[line.clone()]) && line.end < text.len() {
        line.end = window.line_around(&(line.end..line.end + 1)).end;
        span.end = line.end;
    }
    let (before, message, whole) = (&text[line.start..span.start], &text[span.start..line.end], &text[line]);
    let topic = if WARNING.is_match(before) || CONSEQUENCE.is_match(whole) {
        return None;
    } else if ON_GPU.is_match(whole) || IN_SOURCE.is_match(before) {
        Topic::Unrelated
    } else if NAMES_TOOLKIT.is_match(message) {
        Topic::Toolkit
    } else if NAMES_RUNTIME.is_match(message) {
        Topic::Runtime
    } else {
        Topic::Unrelated
    };
    Some((topic, span))
}
