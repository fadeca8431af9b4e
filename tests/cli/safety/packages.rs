//! Packages that come to, and go from, a path that cuda-shim also writes.

use camino::Utf8PathBuf;

use crate::support::{Prefix, Scratch, Snapshot, files};

const PATH: &str = "lib/pkgconfig/cudart.pc";
/// A package that was built with cuda-shim may name it, so only its record shows whose file this is.
const THEIRS: &str = "# built against lib/cuda-shim/toolkit\nName: cudart\n";

/// A prefix, and a package there that has only [`PATH`].
struct Fixture {
    scratch: Scratch,
    prefix: Prefix,
    is_conda: bool,
}

impl Fixture {
    fn each() -> impl Iterator<Item = Self> {
        [true, false].into_iter().map(|is_conda| {
            let scratch = Scratch::new();
            let prefix = if is_conda { scratch.made_up_conda("env") } else { scratch.made_up_venv("env") };
            files::folder(prefix.join("lib/pkgconfig"));
            Self { scratch, prefix, is_conda }
        })
    }

    /// Returns what the package manager would remove along with the file.
    fn add_package(&self, version: &str) -> Utf8PathBuf {
        files::write(self.prefix.join(PATH), format!("{THEIRS}Version: {version}\n"));
        if self.is_conda {
            let record = self.prefix.join(format!("conda-meta/theirs-{version}-0.json"));
            return files::write(record, format!(r#"{{"depends": [], "files": ["{PATH}"]}}"#));
        }
        let info = self.prefix.site_packages().join(format!("theirs-{version}.dist-info"));
        files::write(info.join("RECORD"), format!("../../../{PATH},sha256=x,1\r\n"));
        info
    }

    fn remove_package(&self, record: Utf8PathBuf) {
        files::remove(record);
        files::remove(self.prefix.join(PATH));
    }

    fn run_without_warning(&self, command: &str) {
        let outcome = self.scratch.shim_in(&self.prefix, command).succeeds();
        outcome.omits("warning: left").omits("cuda-shim-saved");
    }
}

#[test]
fn a_package_that_takes_over_our_path_is_no_warning() {
    for fixture in Fixture::each() {
        let Fixture { scratch, prefix, .. } = &fixture;
        scratch.install(prefix).succeeds();
        let record = fixture.add_package("1");
        fixture.run_without_warning("install");
        scratch.shim_in(prefix, "doctor").arg("--json").outcome().omits("edited-files");

        // The same text with no record is an edit.
        files::remove(record);
        scratch.install(prefix).succeeds().says(format!("warning: left {}", prefix.join(PATH)));
        scratch.shim_in(prefix, "doctor").arg("--json").outcome().prints("edited-files");

        files::write(prefix.join(PATH), "Name: cudart\n");
        fixture.run_without_warning("install");
        fixture.run_without_warning("uninstall");
        assert_eq!(files::read(prefix.join(PATH)), "Name: cudart\n");
    }
}

#[test]
fn a_removed_packages_file_never_returns() {
    for installs_between in [false, true] {
        for fixture in Fixture::each() {
            let without_package = Snapshot::of(&fixture.prefix);
            let record = fixture.add_package("1");
            fixture.scratch.install(&fixture.prefix).arg("--force").succeeds();
            fixture.remove_package(record);
            if installs_between {
                fixture.run_without_warning("install");
            }
            fixture.run_without_warning("uninstall");
            without_package.assert_restored();
        }
    }
}

#[test]
fn an_upgraded_or_reinstalled_package_keeps_its_present_file() {
    for (version, forces_again) in [("1", false), ("2", false), ("2", true)] {
        for fixture in Fixture::each() {
            let record = fixture.add_package(version);
            let upgraded = Snapshot::of(&fixture.prefix);
            fixture.remove_package(record);

            let record = fixture.add_package("1");
            fixture.scratch.install(&fixture.prefix).arg("--force").succeeds();
            fixture.remove_package(record);
            fixture.add_package(version);
            if forces_again {
                fixture.scratch.install(&fixture.prefix).arg("--force").succeeds();
            }
            fixture.run_without_warning("uninstall");
            upgraded.assert_restored();
        }
    }
}

#[test]
fn a_saved_file_with_no_record_is_neither_revived_nor_lost() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    let file = files::write(prefix.join(PATH), THEIRS);
    scratch.install(&prefix).arg("--force").succeeds();
    files::remove(&file);
    let saved = format!("{file}.cuda-shim-saved");
    scratch.shim_in(&prefix, "uninstall").succeeds().says(format!("note: left {saved}"));
    assert!(!file.exists());
    assert_eq!(files::read(saved), THEIRS);
}
