//! Installs that looked at the prefix at the same time, and then took turns.

use std::fs::{self, File};
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::support::made_up::Toolkit;
use crate::support::{Prefix, Scratch};

/// The lock is on the prefix's folder, which a command opens once its plan is made.
fn wait_until_at_lock(child: &mut Child, prefix: &Prefix) {
    let descriptors = format!("/proc/{}/fd", child.id());
    let targets = || fs::read_dir(&descriptors).unwrap().flatten().flat_map(|entry| fs::read_link(entry.path()));
    while !targets().any(|target| target == prefix.as_std_path()) {
        assert!(child.try_wait().unwrap().is_none(), "the install did not wait");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn the_second_finds_the_work_done_and_leaves_the_prefix_current() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("13.0").wheels(&prefix);
    let lock = File::open(&*prefix).unwrap();
    lock.lock().unwrap();
    let waiting = [(); 2].map(|()| {
        let mut command = scratch.install(&prefix).into_command();
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        wait_until_at_lock(&mut child, &prefix);
        child
    });
    lock.unlock().unwrap();

    let outputs = waiting.map(|child| child.wait_with_output().unwrap());
    assert!(outputs.iter().all(|output| output.status.success()), "{outputs:#?}");
    let messages = outputs.map(|output| String::from_utf8(output.stderr).unwrap());
    for expected in ["Installed into", "Nothing to change"] {
        assert!(messages.iter().any(|message| message.contains(expected)), "{messages:#?}");
    }
    scratch.install(&prefix).succeeds().says("Nothing to change");
}
