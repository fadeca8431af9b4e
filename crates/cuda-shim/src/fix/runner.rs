//! Runs the programs that download packages.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use cuda_shim_detect::formats::text;
use cuda_shim_detect::{Host, Prefix};
use signal_hook::consts::SIGINT;
use signal_hook::flag;
use wait_timeout::ChildExt;

use super::cache::Cache;
use crate::probe::child::wait_within;
use crate::ui::CommandLine;
use crate::ui::failure::{Failure, Result};
use crate::ui::report;

/// Enough for several gigabytes over a slow line.
const TIME_LIMIT: Duration = Duration::from_secs(4 * 3600);
/// How long a program gets to end after Ctrl-C.
const GRACE: Duration = Duration::from_secs(30);
/// The status that shells give a command that Ctrl-C ended.
const INTERRUPTED_STATUS: u8 = 130;

static IS_INTERRUPTED: OnceLock<Arc<AtomicBool>> = OnceLock::new();

pub(super) struct Runner<'a> {
    pub host: &'a Host,
    pub prefix: &'a Prefix,
    pub cache: Cache,
    /// Whether the programs show their progress, which only a terminal has a use for.
    shows_progress: bool,
}

impl<'a> Runner<'a> {
    pub fn new(host: &'a Host, prefix: &'a Prefix, cache: Cache) -> io::Result<Self> {
        // Ctrl-C reaches the child too. This process outlives it to clean up, unless a second one comes.
        let is_interrupted = Arc::new(AtomicBool::new(false));
        if IS_INTERRUPTED.set(is_interrupted.clone()).is_ok() {
            flag::register_conditional_shutdown(SIGINT, INTERRUPTED_STATUS.into(), is_interrupted.clone())?;
            flag::register(SIGINT, is_interrupted)?;
        }
        Ok(Self { host, prefix, cache, shows_progress: io::stderr().is_terminal() && !report::is_quiet() })
    }

    /// Runs one command to its end. What it prints is shown on a terminal, or if it fails. A variable with an empty value is unset.
    pub fn execute(&self, line: &CommandLine) -> Result<()> {
        self.run(line, false)
    }

    /// Whether a command succeeds. It prints nothing.
    pub fn succeeds(&self, line: &CommandLine) -> bool {
        self.run(line, true).is_ok()
    }

    fn run(&self, line: &CommandLine, is_silent: bool) -> Result<()> {
        // A program that starts after Ctrl-C never gets that signal.
        self.fail_if_interrupted()?;
        let program = &line.words[0];
        let mut command = Command::new(program);
        command.args(&line.words[1..]).stdin(Stdio::null()).stdout(io::stderr());
        let scratch = self.cache.scratch_folder()?;
        let log = scratch.join("output");
        let is_captured = is_silent || !self.shows_progress;
        if is_captured {
            let file = File::create(&log)?;
            command.stdout(file.try_clone()?).stderr(file);
        }
        // No hook may act on a prefix that is being changed, and no module of the working folder may be imported.
        command.env("CUDA_SHIM_DISABLE", "1").env("PYTHONSAFEPATH", "1").env("TMPDIR", scratch);
        for (name, value) in &line.variables {
            if value.is_empty() {
                command.env_remove(name)
            } else {
                command.env(name, value)
            };
        }
        let child = command.spawn().map_err(|error| {
            Failure::machine(format!("cannot run {program}: {error}"))
                .with_fix(format!("install {program}, or put it on PATH"))
        })?;
        let status = wait(child)?;
        self.fail_if_interrupted()?;
        if status.is_some_and(|status| status.success()) {
            return Ok(());
        }
        let output = text::read(&log).unwrap_or_default();
        if !is_silent {
            report::lines(&output);
        }
        let cause = match status {
            Some(_) if report::is_quiet() => format!("{program} failed: {}", last_words(&output)),
            Some(status) => format!("{program} failed ({status}), and its own message is above"),
            None => format!("{program} did not end within {} hours", TIME_LIMIT.as_secs() / 3600),
        };
        Err(Failure::machine(format!("{cause}; nothing was changed"))
            .with_fix("fix the error above, then run `cuda-shim fix` again"))
    }

    pub fn fail_if_interrupted(&self) -> Result<()> {
        if is_interrupted() {
            return Err(Failure { status: INTERRUPTED_STATUS, ..Failure::machine("interrupted; nothing was changed") });
        }
        Ok(())
    }
}

fn is_interrupted() -> bool {
    IS_INTERRUPTED.get().is_some_and(|flag| flag.load(Ordering::SeqCst))
}

/// `None` if the program had to be killed.
fn wait(mut child: Child) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while !is_interrupted() && started.elapsed() < TIME_LIMIT {
        if let Some(status) = child.wait_timeout(Duration::from_secs(1))? {
            return Ok(Some(status));
        }
    }
    wait_within(&mut child, GRACE)
}

/// The lines in which a program gave its cause for failing.
fn last_words(output: &str) -> String {
    let lines: Vec<&str> = output.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(2)..].join(" ")
}
