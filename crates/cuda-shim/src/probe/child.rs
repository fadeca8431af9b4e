//! Runs a program with a time limit.

use std::io::{self, Read};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

/// How long a compiler gets to say what it is. A cold network file system can take seconds.
const ANSWER_LIMIT: Duration = Duration::from_secs(10);

/// What a compiler prints about itself, unless it cannot be started or does not end in time.
pub(super) fn answer(command: &mut Command) -> Option<Output> {
    output_within(command, ANSWER_LIMIT).ok().flatten()
}

/// Like [`Command::output`], but it gives `None` if the program is still running after `limit`.
pub fn output_within(command: &mut Command, limit: Duration) -> io::Result<Option<Output>> {
    let started = Instant::now();
    let left = || limit.saturating_sub(started.elapsed());
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let streams = [child.stdout.take().map(collect), child.stderr.take().map(collect)];
    let [Some(stdout), Some(stderr)] = streams.map(|stream| stream?.recv_timeout(left()).ok()) else {
        // A process that is stuck in the kernel's driver survives a kill, so it is not waited for.
        return child.kill().map(|()| None);
    };
    // A program can close its streams and go on running.
    Ok(wait_within(&mut child, left())?.map(|status| Output { status, stdout, stderr }))
}

/// Like [`Child::wait`], but it kills the program and gives `None` once `limit` has passed.
pub fn wait_within(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let status = child.wait_timeout(limit)?;
    if status.is_none() {
        child.kill()?;
    }
    Ok(status)
}

fn collect(mut stream: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).ok();
        sender.send(bytes).ok();
    });
    receiver
}
