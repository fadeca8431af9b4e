//! Compares text with a file in `tests/cli/snapshots/expected`. `INSTA_UPDATE=always` rewrites the file instead.

use std::fmt::Display;

use camino::Utf8Path;

use super::{BINARY, Scratch, programs, source};

impl Scratch {
    /// Asserts that `text`, such as an [`Outcome`](super::Outcome), is what `<name>.snap` holds.
    /// What differs between machines and runs is replaced first.
    pub fn assert_snapshot(&self, name: &str, text: impl Display) {
        let compiler_version = self.command("gcc").arg("-dumpfullversion").succeeds().stdout;
        let text = text
            .to_string()
            .replace(BINARY, "cuda-shim")
            .replace(Utf8Path::new(BINARY).parent().unwrap().as_str(), "[BINARIES]")
            .replace(&programs::search_path(), "[PROGRAMS]")
            .replace(self.path("").as_str(), "[SCRATCH]")
            .replace(&format!("gcc {}", compiler_version.trim()), "gcc [VERSION]");
        let mut settings = insta::Settings::new();
        settings.set_snapshot_path(source("cli/snapshots/expected"));
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(name, text));
    }
}
