//! SIGKILL in the middle of `install` and `uninstall`.
//!
//! strace delivers the signal on entry to the Nth call of one kind that changes the file system. So every kill lands
//! mid-run however fast the machine is, and a failure can be repeated.

use std::collections::BTreeMap;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::Subject;
use crate::support::made_up::Toolkit;
use crate::support::{BINARY, Run, Scratch, Snapshot, files};

const KILLS_OF_EACH_COMMAND: usize = 40;
const CHANGING_CALLS: &str = "/^(rename|link|symlink|unlink|mkdir|rmdir|write|f?chmod|f(data)?sync|utimens|ftruncate)";

/// After an activation there is no root, or one whose compiler, headers and libraries are of one release.
const WHOLE_OR_NOTHING: &str = r#"
    [[ ${CUDA_HOME-} ]] || exit 0
    cd "$CUDA_HOME"
    [[ $(<version.txt) =~ ([0-9]+)\.([0-9]+) ]]
    major=${BASH_REMATCH[1]} minor=${BASH_REMATCH[2]}
    grep "define CUDA_VERSION $((major * 1000 + minor * 10))" include/cuda.h
    [[ $(bin/nvcc --version) == *"release $major.$minor"* ]]
    ls -L "lib64/libcudart.so.$major" lib64/stubs/libcuda.so
    pkg-config --exists "cudart >= $major" "cudart < $((major + 1))"
    [[ -z $(find . -xtype l) ]]"#;

struct TracedCommand<'a> {
    scratch: &'a Scratch,
    arguments: Vec<&'a str>,
}

impl TracedCommand<'_> {
    fn strace(&self, expression: &str) -> Run {
        let options = ["--output=trace", "-e", &format!("trace={CHANGING_CALLS}"), "-e", expression, BINARY];
        self.scratch.command("strace").args(options).args(&self.arguments)
    }

    /// Runs undisturbed, and counts the calls of each kind.
    fn calls(&self) -> Vec<(String, u32)> {
        self.strace("quiet=all").succeeds();
        let mut counts = BTreeMap::new();
        let trace = files::read(self.scratch.work().join("trace"));
        for (call, _) in trace.lines().filter_map(|line| line.split_once('(')) {
            *counts.entry(call.to_owned()).or_default() += 1;
        }
        counts.into_iter().collect()
    }

    /// Picks the kind first, so that the many links do not crowd out the few renames.
    fn kill(&self, calls: &[(String, u32)], random: &mut TestRng) -> String {
        let (call, count) = &calls[random.random_range(..calls.len())];
        let injection = format!("inject={call}:signal=KILL:when={}", random.random_range(1..=*count));
        let outcome = self.strace(&injection).outcome();
        assert!(outcome.code.is_none(), "the kill missed\n{outcome}");
        injection
    }
}

/// Kills one command many times. `prepare` takes the uninstalled prefix to the state that the command starts from.
fn kill_many(scratch: &Scratch, subject: &Subject, command: &[&str], prepare: impl Fn()) {
    let traced = TracedCommand { scratch, arguments: [command, &["--prefix", subject.prefix.as_str()]].concat() };
    prepare();
    let start = Snapshot::of(&subject.prefix);
    let calls = traced.calls();
    let end = Snapshot::of(&subject.prefix);
    subject.uninstall(scratch);

    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut half_done = 0;
    for round in 0..KILLS_OF_EACH_COMMAND {
        prepare();
        let injection = traced.kill(&calls, &mut random);
        let _on_panic = PrintOnPanic(format!("{command:?} was killed by strace -e {injection}"));
        let left = Snapshot::of(&subject.prefix);
        half_done += usize::from(left.differs_from(&start) && left.differs_from(&end));
        match round % 3 {
            0 => subject.install(scratch, &["--force"]),
            1 => drop(scratch.activated(&subject.prefix, WHOLE_OR_NOTHING).succeeds()),
            _ => {}
        }
        subject.uninstall(scratch);
    }
    println!(
        "{}: {KILLS_OF_EACH_COMMAND} kills, {half_done} left work half done, all recovered",
        command[..command.len().min(2)].join(" ")
    );
    assert!(half_done > KILLS_OF_EACH_COMMAND / 3, "too few kills landed between the first and the last change");
}

/// Prints its text if it is dropped during a panic.
struct PrintOnPanic(String);

impl Drop for PrintOnPanic {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}

/// Each round reads the whole prefix several times, so pip's own files are left out.
fn real_wheels(scratch: &Scratch) -> Subject {
    let prefix = scratch.clone_of("wheels13", "env");
    files::remove(prefix.site_packages().join("pip"));
    Subject::new(scratch, prefix, &["--force"])
}

#[test]
fn of_a_first_install_on_real_wheels() {
    let scratch = Scratch::new();
    kill_many(&scratch, &real_wheels(&scratch), &["install"], || {});
}

#[test]
fn of_a_change_of_toolkit_on_real_wheels() {
    let scratch = Scratch::new();
    let subject = real_wheels(&scratch);
    let other = Toolkit::new("12.4").nvidia(scratch.path("other"));
    let install = || drop(scratch.install(&subject.prefix).succeeds());
    kill_many(&scratch, &subject, &["install", "--cuda", other.as_str()], install);
}

#[test]
fn of_an_uninstall_on_real_wheels() {
    let scratch = Scratch::new();
    let subject = real_wheels(&scratch);
    kill_many(&scratch, &subject, &["uninstall"], || drop(scratch.install(&subject.prefix).succeeds()));
}

#[test]
fn in_a_conda_environment_whose_files_are_replaced() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    for name in ["cuda", "cudart", "cublas", "cudnn", "nccl"] {
        files::write(prefix.join(format!("lib/pkgconfig/{name}.pc")), format!("# a package's {name}"));
    }
    let subject = Subject::new(&scratch, prefix, &["--force"]);
    kill_many(&scratch, &subject, &["install", "--force"], || {});
    kill_many(&scratch, &subject, &["uninstall"], || subject.install(&scratch, &["--force"]));
}
