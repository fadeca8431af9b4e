//! Modes, when a later change runs under another umask than the first install.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use camino::Utf8PathBuf;

use crate::support::made_up::AddOn;
use crate::support::{Prefix, Scratch, files};

fn modes(prefix: &Prefix) -> BTreeMap<Utf8PathBuf, u32> {
    let paths = files::descendants(prefix).into_iter().filter(|path| !path.is_symlink());
    paths.map(|path| (path.clone(), path.metadata().unwrap().permissions().mode() & 0o777)).collect()
}

#[test]
fn a_refresh_keeps_modes_and_gives_new_files_their_neighbours() {
    for (first, later, allowed) in [("022", "077", 0o755), ("002", "077", 0o775), ("077", "000", 0o700)] {
        let scratch = Scratch::new();
        let prefix = scratch.made_up_venv("env");
        scratch.bash(r#"umask "$1"; cuda-shim install --prefix "$2""#).args([first, prefix.as_str()]).succeeds();
        scratch.command("chmod").arg("640").arg(prefix.manifest()).succeeds();
        AddOn::nccl("2.21.5").for_cuda(13).wheel(&prefix);
        let before = modes(&prefix);

        scratch.bash(r#"umask "$1"; . "$2/bin/activate""#).args([later, prefix.as_str()]).succeeds();
        let after = modes(&prefix);
        assert!(after.contains_key(&prefix.join("lib/cmake/nccl/nccl-config.cmake")));
        for (path, mode) in after {
            let new = if path.is_dir() { allowed } else { allowed & 0o666 };
            assert_eq!(mode, before.get(&path).copied().unwrap_or(new), "{path}, umask {first} then {later}");
        }
    }
}

#[test]
fn a_folder_that_is_open_to_all_passes_on_no_right_to_write() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    scratch.install(&prefix).succeeds();
    scratch.command("chmod").arg("1777").arg(prefix.join("lib/pkgconfig")).succeeds();
    AddOn::nccl("2.21.5").for_cuda(13).wheel(&prefix);
    scratch.install(&prefix).succeeds();
    assert_eq!(modes(&prefix)[&prefix.join("lib/pkgconfig/nccl.pc")], 0o644);
}
