//! Whatever a prefix held, and however it was installed and reinstalled, `uninstall` gives it back.

use proptest::prelude::*;

use crate::support::made_up::{AddOn, Part, Toolkit};
use crate::support::{Prefix, Scratch, Snapshot, files};

/// Places that `install` writes to or through.
const OBSTACLE_PATHS: [&str; 8] = [
    "lib/pkgconfig/cuda.pc",
    "lib/pkgconfig/cudnn.pc",
    "lib/pkgconfig/other.pc",
    "lib/cmake/cudnn/cudnn-config.cmake",
    "lib/cmake/CUDAToolkit/notes.txt",
    "lib/cuda-shim/cmake/toolchain.cmake",
    "lib/cuda-shim/toolkit/include",
    "etc/conda/activate.d/other.sh",
];
const FLAGS: [&str; 6] =
    ["--force", "--dry-run", "--cuda=11", "--library-path=always", "--no-toolchain-file", "--require=curand"];

#[derive(Clone, Copy, Debug)]
enum Obstacle {
    File,
    Link,
    Folder,
}

#[derive(Clone, Copy, Debug)]
enum Layout {
    Conda,
    WheelsInConda,
    Venv,
    System,
}

fn lay_out(scratch: &Scratch, layout: Layout, toolkit: &Toolkit) -> Prefix {
    let prefix = match layout {
        Layout::Conda | Layout::WheelsInConda => scratch.conda_prefix("env"),
        Layout::Venv => scratch.venv("env"),
        Layout::System => scratch.plain_prefix("env"),
    };
    match layout {
        Layout::Conda => toolkit.conda(&prefix),
        Layout::WheelsInConda | Layout::Venv => toolkit.wheels(&prefix),
        Layout::System => drop(toolkit.system(&scratch.sysroot())),
    }
    prefix
}

proptest! {
    #![proptest_config(super::seeded(40))]

    #[test]
    fn uninstall_undoes_any_series_of_installs(
        layout in prop::sample::select(&[Layout::Conda, Layout::WheelsInConda, Layout::Venv, Layout::System]),
        major in 12..=13u32,
        missing in prop::sample::subsequence(&[Part::Nvcc, Part::Cccl, Part::Nvrtc, Part::Curand, Part::Stubs], 0..3),
        obstacles in prop::collection::btree_map(
            prop::sample::select(&OBSTACLE_PATHS),
            prop::sample::select(&[Obstacle::File, Obstacle::Link, Obstacle::Folder]),
            0..4,
        ),
        installs in prop::collection::vec(prop::sample::subsequence(&FLAGS, 0..3), 1..4),
    ) {
        let scratch = Scratch::new();
        let toolkit = missing.into_iter().fold(Toolkit::new(&format!("{major}.0")), Toolkit::without);
        let prefix = lay_out(&scratch, layout, &toolkit);
        Toolkit::new("11.8").system(&scratch.sysroot());
        AddOn::cudnn("9.1.7").for_cuda(major).wheel(&prefix);
        for (path, obstacle) in obstacles {
            let path = prefix.join(path);
            match obstacle {
                Obstacle::File => files::write(path, "mine"),
                Obstacle::Link => files::link(path, scratch.work()),
                Obstacle::Folder => files::write(path.join("inside"), "mine"),
            };
        }
        let everything = Snapshot::of(scratch.path(""));
        let original = Snapshot::of(&prefix);
        for flags in installs {
            let before = Snapshot::of(&prefix);
            let outcome = scratch.install(&prefix).args(&flags).outcome();
            assert!(matches!(outcome.code, Some(0 | 1)), "{outcome}");
            if outcome.code == Some(1) || flags.contains(&"--dry-run") {
                before.assert_restored();
                continue;
            }
            let installed = Snapshot::of(&prefix);
            scratch.install(&prefix).args(&flags).succeeds();
            installed.assert_untouched();
        }
        scratch.shim_in(&prefix, "uninstall").succeeds();
        original.assert_restored();
        let mut outside = everything.changes();
        outside.retain(|change| !change.contains("home/.cache"));
        assert_eq!(outside, [""; 0]);
    }
}
