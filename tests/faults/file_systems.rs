//! A full disk, a power cut, a lower overlayfs layer, a read-only mount and no network.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

use crate::Subject;
use crate::support::made_up::Toolkit;
use crate::support::{BINARY, Prefix, Run, Scratch, Snapshot, files};

/// Unmounted when dropped.
struct Mount(Utf8PathBuf);

impl Mount {
    fn new(scratch: &Scratch, kind: &str, options: &str, folder: &Utf8Path) -> Self {
        scratch.command("mount").args(["-t", kind, "-o", options, kind]).arg(files::folder(folder)).succeeds();
        Self(folder.to_owned())
    }

    fn of_image(scratch: &Scratch, image: &Utf8Path, folder: &Utf8Path) -> Self {
        // Without this option ext4, unlike XFS, writes a file out before it replaces another.
        scratch
            .command("mount")
            .args(["-o", "loop,noauto_da_alloc", image.as_str()])
            .arg(files::folder(folder))
            .succeeds();
        Self(folder.to_owned())
    }

    fn remount(&self, scratch: &Scratch, options: &str) {
        scratch.command("mount").args(["-o", &format!("remount,{options}"), self.0.as_str()]).succeeds();
    }

    /// Leaves a tmpfs with only so many free blocks (`nr_blocks`) or inodes (`nr_inodes`).
    fn leave_free(&self, scratch: &Scratch, limit: &str, free: usize) {
        let format = if limit == "nr_blocks" { "%b-%f" } else { "%c-%d" };
        let used = scratch.bash(r#"echo $(($(stat -f -c "$1" "$2")))"#).args([format, self.0.as_str()]).succeeds();
        self.remount(scratch, &format!("{limit}={}", used.stdout.trim().parse::<usize>().unwrap() + free));
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        let unmounted = Command::new("umount").arg(&self.0).status().unwrap().success();
        assert!(unmounted || std::thread::panicking());
    }
}

const LARGE_LIMITS: &str = "nr_blocks=100000,nr_inodes=100000";

#[test]
fn a_full_disk() {
    let scratch = Scratch::new();
    let disk = Mount::new(&scratch, "tmpfs", LARGE_LIMITS, &scratch.path("disk"));
    let subject = Subject::new(&scratch, scratch.made_up_venv("disk/env"), &[]);
    let other = Toolkit::new("12.4").nvidia(scratch.path("other"));
    let mut failures = 0;
    // The copy of the binary takes thousands of blocks, so the disk fills at only a few points inside it.
    let binary_blocks = fs_err::metadata(BINARY).unwrap().len() as usize / 4096;
    let is_inside_binary = |free: usize| (60..binary_blocks).contains(&free) && !free.is_multiple_of(1500);
    for (limit, step) in [("nr_blocks", 3), ("nr_inodes", 7)] {
        for over_an_earlier_install in [false, true] {
            let amounts = (0..).step_by(step).filter(|&free| limit == "nr_inodes" || !is_inside_binary(free));
            for (round, free) in amounts.enumerate() {
                if over_an_earlier_install {
                    scratch.install(&subject.prefix).args(["--cuda", other.as_str()]).succeeds();
                }
                disk.leave_free(&scratch, limit, free);
                let outcome = scratch.install(&subject.prefix).arg("--reset").outcome();
                disk.remount(&scratch, LARGE_LIMITS);
                if outcome.code == Some(0) {
                    assert!(free > 0, "the disk was not full");
                    // The disk may have had no room for the bytecode, which is no failure.
                    subject.install(&scratch, &[]);
                    subject.uninstall(&scratch);
                    break;
                }
                assert_eq!(outcome.says("No space left").says(subject.prefix.as_str()).code, Some(1));
                failures += 1;
                if round % 2 == 0 {
                    subject.install(&scratch, &[]);
                }
                subject.uninstall(&scratch);
            }
        }
    }
    println!("{failures} installs ran out of blocks or inodes, each at another point: all recovered");
}

#[test]
fn uninstall_makes_room_on_a_full_disk() {
    let scratch = Scratch::new();
    let disk = Mount::new(&scratch, "tmpfs", LARGE_LIMITS, &scratch.path("disk"));
    for prefix in [scratch.made_up_conda("disk/conda"), scratch.made_up_venv("disk/venv")] {
        let subject = Subject::new(&scratch, prefix, &[]);
        subject.install(&scratch, &[]);
        disk.leave_free(&scratch, "nr_blocks", 0);
        subject.uninstall(&scratch);
        disk.remount(&scratch, LARGE_LIMITS);
    }
}

#[test]
fn a_prefix_on_a_lower_overlayfs_layer() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("image/env");
    files::write(prefix.join("lib/pkgconfig/cudnn.pc"), "# a package's");
    let subject = Subject::new(&scratch, prefix, &["--force"]);
    let other = Toolkit::new("12.4").nvidia(scratch.path("other"));

    // Each step runs in a new layer over the earlier ones, as each RUN of a Dockerfile does.
    let steps: [&dyn Fn(); 5] = [
        &|| subject.install(&scratch, &["--force"]),
        &|| drop(scratch.install(&subject.prefix).args(["--cuda", other.as_str()]).succeeds()),
        &|| subject.install(&scratch, &["--force"]),
        &|| subject.uninstall(&scratch),
        &|| subject.original.assert_restored(),
    ];
    let _layers = Mount::new(&scratch, "tmpfs", LARGE_LIMITS, &scratch.path("layers"));
    let image = scratch.path("image");
    let mut lower = image.to_string();
    for (index, step) in steps.iter().enumerate() {
        let [upper, work] = ["upper", "work"].map(|name| files::folder(scratch.path(format!("layers/{name}{index}"))));
        let options = format!("lowerdir={lower},upperdir={upper},workdir={work},redirect_dir=off");
        let _container = Mount::new(&scratch, "overlay", &options, &image);
        step();
        lower = format!("{upper}:{lower}");
    }
    println!("install, two changes of toolkit and uninstall, each over a lower layer: restored");
}

/// `fix`, with empty wheels in place of an index, so that pip gets as far as writing.
fn fix_from_local_wheels(scratch: &Scratch, prefix: &Prefix) -> Run {
    let script = r#"
import sys, zipfile
for name in "cuda_toolkit nvidia_cuda_nvcc nvidia_cuda_crt nvidia_nvvm nvidia_cuda_cccl nvidia_cuda_runtime".split():
    folder = f"{name}-13.0.2.dist-info"
    with zipfile.ZipFile(f"{sys.argv[1]}/{name}-13.0.2-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{folder}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 13.0.2\n")
        wheel.writestr(f"{folder}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{folder}/RECORD", "")
"#;
    let wheels = files::folder(scratch.path("wheels"));
    scratch.command("python3").args(["-c", script, wheels.as_str()]).succeeds();
    scratch
        .shim_in(prefix, "fix")
        .args(["--yes", "--cuda", "13.0"])
        .env("PIP_NO_INDEX", "1")
        .env("PIP_FIND_LINKS", wheels)
}

#[test]
fn fix_in_a_read_only_prefix_says_so_and_installs_nowhere_else() {
    let scratch = Scratch::new();
    let disk = Mount::new(&scratch, "tmpfs", LARGE_LIMITS, &scratch.path("disk"));
    // Such a venv sees the user's site folder, as a conda environment does.
    let prefix = Prefix::at(scratch.path("disk/env"));
    scratch.command("python3").args(["-m", "venv", "--system-site-packages", prefix.as_str()]).succeeds();
    disk.remount(&scratch, "ro");
    fix_from_local_wheels(&scratch, &prefix).exits(1).says("Read-only file system").says("ask the prefix's owner");
    assert!(!scratch.home().join(".local/lib").exists());
}

#[test]
fn fix_without_a_network_shows_pips_error_and_changes_nothing() {
    let scratch = Scratch::new();
    let prefix = Prefix::at(scratch.path("env"));
    scratch.command("python3").args(["-m", "venv", prefix.as_str()]).succeeds();
    let before = Snapshot::of(&prefix);
    let fix = scratch.command("unshare").args(["--net", BINARY, "fix", "--yes", "--prefix", prefix.as_str()]);
    fix.env("PIP_RETRIES", "0").exits(1).says("No matching distribution found").says("nothing was changed");
    before.assert_untouched();
}

#[test]
fn a_read_only_prefix_is_named_and_still_serves_run() {
    let scratch = Scratch::new();
    let disk = Mount::new(&scratch, "tmpfs", LARGE_LIMITS, &scratch.path("disk"));
    let prefix = scratch.made_up_venv("disk/env");
    disk.remount(&scratch, "ro");
    let before = Snapshot::of(&prefix);
    scratch.install(&prefix).exits(1).says("Read-only").says(prefix.as_str()).says("cuda-shim run");
    scratch.shim_in(&prefix, "run").args(["--", "pkg-config", "--modversion", "cudnn"]).succeeds().prints("9.1.7");
    before.assert_untouched();

    disk.remount(&scratch, "rw");
    scratch.install(&prefix).succeeds();
    disk.remount(&scratch, "ro");
    scratch.install(&prefix).succeeds();
}

#[test]
fn a_power_cut_right_after_install() {
    let scratch = Scratch::new();
    let [image, cut, folder] = ["disk.img", "cut.img", "disk"].map(|name| scratch.path(name));
    scratch.command("/sbin/mkfs.ext4").args(["-q", image.as_str(), "400M"]).succeeds();
    let disk = Mount::of_image(&scratch, &image, &folder);
    let prefix = scratch.made_up_venv("disk/env");
    let original = Snapshot::of(&prefix);
    scratch.command("sync").args(["--file-system", folder.as_str()]).succeeds();
    scratch.install(&prefix).succeeds();
    let installed = Snapshot::of(&prefix);
    // Syncing a new file commits every rename, and none of the other files' contents.
    scratch
        .bash(r#"touch "$1/new"; sync "$1/new"; cp --sparse=always "$2" "$3""#)
        .args([&folder, &image, &cut])
        .succeeds();
    drop(disk);

    let _after_restart = Mount::of_image(&scratch, &cut, &folder);
    assert_eq!(files::read(prefix.root().join("version.txt")), "", "the cut lost nothing");
    scratch.bash(r#". "$1/bin/activate"; echo "$VIRTUAL_ENV""#).arg(prefix.as_str()).succeeds().prints(prefix.as_str());
    scratch.install(&prefix).succeeds();
    installed.assert_restored();
    scratch.shim_in(&prefix, "uninstall").succeeds();
    original.assert_restored();
}
