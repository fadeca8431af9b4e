//! `cuda-shim.toml`: where it is sought, and how it is read.

use camino::Utf8PathBuf;

use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Prefix, Run, Scratch, files, source};

/// A machine with CUDA 12.1, 12.4, 12.10 and 13.0.
struct Machine {
    scratch: Scratch,
    prefix: Prefix,
}

impl Machine {
    fn new() -> Self {
        let scratch = Scratch::new();
        for release in ["12.1", "12.4", "12.10", "13.0"] {
            Toolkit::new(release).system(&scratch.sysroot());
        }
        Self { prefix: scratch.plain_prefix("env"), scratch }
    }

    /// Writes the file into a folder under the scratch folder.
    fn config(&self, folder: &str, text: impl AsRef<[u8]>) -> Utf8PathBuf {
        files::write(self.scratch.path(folder).join("cuda-shim.toml"), text)
    }

    fn install_from(&self, folder: &str) -> Run {
        self.scratch.install(&self.prefix).cwd(files::folder(self.scratch.path(folder)))
    }

    #[track_caller]
    fn assert_chooses(&self, release: &str, install: Run) {
        let outcome = install.succeeds();
        let chosen = files::read(self.prefix.root().join("version.txt"));
        assert!(chosen.contains(&format!(" {release}.")), "wanted {release}, got {chosen}\n{outcome}");
    }
}

#[test]
fn the_nearest_file_wins_and_flags_beat_it() {
    let machine = Machine::new();
    machine.config("home", "cuda = '12.1'");
    machine.assert_chooses("12.1", machine.install_from("home/project/src"));
    let nearer = machine.config("home/project", "cuda = '12.4'");
    machine.assert_chooses("12.4", machine.install_from("home/project/src"));
    machine.assert_chooses("13.0", machine.install_from("home/project/src").args(["--cuda", "13"]));
    for command in ["install", "list", "env"] {
        machine.scratch.shim_in(&machine.prefix, command).cwd(nearer.parent().unwrap()).succeeds().tells(&nearer);
    }
}

#[test]
fn the_search_stops_at_the_home_folder_and_at_a_repositorys_root() {
    let machine = Machine::new();
    machine.config("", "cuda = '12.1'");
    machine.assert_chooses("13.0", machine.install_from("home/project"));

    machine.config("home", "cuda = '12.1'");
    files::folder(machine.scratch.path("home/clone/.git"));
    files::write(machine.scratch.path("home/worktree/.git"), "gitdir: ../clone/.git");
    machine.assert_chooses("13.0", machine.install_from("home/clone/src"));
    machine.assert_chooses("13.0", machine.install_from("home/worktree/src"));

    machine.config("home/clone", "cuda = '12.4'");
    machine.assert_chooses("12.4", machine.install_from("home/clone/src"));
}

#[test]
fn its_paths_start_from_its_folder() {
    let machine = Machine::new();
    Toolkit::new("11.8").nvidia(machine.scratch.path("home/vendor/cuda"));
    machine.config("home/project", "cuda = '../vendor/cuda'");
    machine.assert_chooses("11.8", machine.install_from("home/project/src/deep"));
}

#[test]
fn harmless_spellings_read_like_the_clean_file() {
    let machine = Machine::new();
    let spellings = [
        ("\u{feff}cuda = \"12.4\"\n", "12.4"),
        ("# pinned\r\ncuda = \"12.1\"\r\n\r\n", "12.1"),
        ("cuda = 12.4", "12.4"),
        ("cuda = 12.1 # not 12.10", "12.1"),
        ("\u{feff}# é\r\ncuda = 12.10\r\n", "12.10"),
        ("cuda = 13", "13.0"),
        ("cuda = 12.4.99", "12.4"),
        ("cuda = '>=12.2, <12.5'", "12.4"),
        ("", "13.0"),
    ];
    for (text, release) in spellings {
        machine.config("home", text);
        machine.assert_chooses(release, machine.install_from("home"));
    }
}

#[test]
fn a_wrong_file_exits_2_with_its_name_the_line_and_the_cause() {
    let machine = Machine::new();
    let mistakes: [(&[u8], &str); 9] = [
        (b"cudnnn = '9'", "`cudnn`"),
        (b"library_path = 'never'", "`library-path`"),
        (b"library-path = 'often'", "always"),
        (b"cuda = '>=twelve'", "twelve"),
        (b"cuda = ''", "empty"),
        (b"cuda = true", "boolean"),
        (b"cuda = '12", "string"),
        (b"require = ['cubals']", "cublas"),
        (b"nccl = '2'", "duplicate"),
    ];
    for (line, cause) in mistakes {
        let file = machine.config("home", [b"nccl = '2'\n\n", line].concat());
        let outcome = machine.install_from("home").exits(2);
        outcome.says(&file).says(cause);
        assert!(outcome.stderr.contains("line 3") || outcome.stderr.contains(".toml:3"), "{outcome}");
    }
    assert!(files::children(&machine.prefix).is_empty());
}

#[test]
fn something_that_is_not_a_small_text_file_is_named() {
    let machine = Machine::new();
    let file = machine.config("home", b"cuda = '\xff'");
    machine.install_from("home").exits(2).says(&file).says("UTF-8");
    for make in ["mkfifo", "mkdir", "truncate --size 8G", "ln -s cuda-shim.toml"] {
        files::remove(&file);
        machine.scratch.bash(&format!(r#"{make} "$1""#)).arg(&file).succeeds();
        machine.install_from("home").exits(2).says(&file);
    }
}

#[test]
fn the_first_releases_file_still_opens() {
    let machine = Machine::new();
    machine.config("home", files::read(source("data/fixtures/format-1/cuda-shim.toml")));
    AddOn::cudnn("9.1.7").tarball(machine.scratch.path("home/vendor/cudnn"));
    AddOn::nccl("2.21.5").system(&machine.scratch.sysroot());
    machine.assert_chooses("12.4", machine.install_from("home"));
    let versions = ["cudnn", "nccl"].map(|name| machine.scratch.activated_pc_field(&machine.prefix, name, "Version"));
    assert_eq!(versions, ["9.1.7", "2.21.5"]);
    let script = r#"echo "[$CUDAARCHS] [${LD_LIBRARY_PATH-}]""#;
    machine.scratch.activated(&machine.prefix, script).succeeds().prints("[80").prints("[]");
}
