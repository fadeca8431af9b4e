//! The Windows binary under wine, with NVIDIA's real Windows files. `just windows` builds it and runs these.

mod builds;
mod commands;
#[allow(dead_code, reason = "the other test binary uses the rest")]
#[path = "../installs.rs"]
mod installs;
mod links;
mod shells;
#[allow(dead_code, unused_imports, reason = "the other test binary uses the rest")]
#[path = "../../support/mod.rs"]
mod support;

use camino::Utf8Path;
use support::{Run, Scratch, files};

/// A path as Windows programs spell it. Wine's drive `Z:` is `/`.
fn windows(path: impl AsRef<Utf8Path>) -> String {
    format!("Z:{}", path.as_ref().as_str().replace('/', "\\"))
}

/// Takes CCCL's 1500 headers out of an install. Wine has no junctions, so each would be a link of its own.
fn light<T: AsRef<Utf8Path>>(install: T) -> T {
    let is_cccl = |path: &&camino::Utf8PathBuf| path.ends_with("include/cccl") || path.ends_with("x64/cccl");
    files::descendants(&install).iter().filter(is_cccl).for_each(files::remove);
    install
}

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run these tests with `just windows`"))
}

impl Scratch {
    fn wine(&self, program: &str) -> Run {
        let binaries = windows(Utf8Path::new(&setting("WINDOWS_BINARY")).parent().unwrap());
        let run = self.command("wine").arg(program).env("WINEPATH", binaries);
        ["WINEPREFIX", "WINEDEBUG"].iter().fold(run, |run, name| run.env(name, setting(name)))
    }

    /// `cuda-shim.exe COMMAND --prefix PREFIX`.
    fn exe_in(&self, prefix: &Utf8Path, command: &str) -> Run {
        self.wine(&setting("WINDOWS_BINARY")).args([command, "--prefix", &windows(prefix)])
    }

    /// A batch file with these lines, in wine's cmd. `cuda-shim` is on its PATH.
    fn batch(&self, lines: &str) -> Run {
        files::write(self.work().join("test.bat"), format!("@echo off\n{lines}\n").replace('\n', "\r\n"));
        self.wine("cmd").args(["/c", "test.bat"])
    }
}
