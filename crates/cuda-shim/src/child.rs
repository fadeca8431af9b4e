//! Runs a program that may never end.

use std::io::{self, Read};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

/// Like [`Command::output`], but it gives `None` if the program is still running after `limit`.
pub fn output_within(command: &mut Command, limit: Duration) -> io::Result<Option<Output>> {
    let started = Instant::now();
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let streams = [child.stdout.take().map(collect), child.stderr.take().map(collect)];
    match streams.map(|stream| stream?.recv_timeout(limit.saturating_sub(started.elapsed())).ok()) {
        [Some(stdout), Some(stderr)] => Ok(Some(Output { status: child.wait()?, stdout, stderr })),
        // A process that is stuck in the kernel's driver outlives even this, so it is not waited for.
        _ => child.kill().map(|()| None),
    }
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
