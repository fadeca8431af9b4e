//! The packages that remedies name, for package managers that the lab does not have.

use crate::support::doctor::Report;
use crate::support::made_up::{MockDriver, Part, Toolkit};
use crate::support::{Scratch, files};

/// The fix that `list` prints for these flags.
fn fix_for(scratch: &Scratch, flags: &[&str]) -> String {
    let listed = scratch.shim(["list", "--json"]).args(flags).exits(1).json();
    listed["error"]["fix"].as_str().unwrap().split("  #").next().unwrap().to_owned()
}

#[test]
fn each_distribution_gets_its_own_manager_and_names() {
    for (os_release, profiler, nccl) in [
        (
            "ID=ubuntu\nID_LIKE=debian",
            "apt install cuda-profiler-api-12-4",
            "apt install 'libnccl2=*+cuda12.?' 'libnccl-dev=*+cuda12.?'",
        ),
        (
            "ID=\"rocky\"\nID_LIKE=\"rhel fedora\"",
            "dnf install cuda-profiler-api-12-4",
            "dnf install 'libnccl-devel-*+cuda12.?'",
        ),
        ("ID=\"opensuse-leap\"\nID_LIKE=\"suse opensuse\"", "zypper install cuda-profiler-api-12-4", ""),
        ("ID=manjaro\nID_LIKE=arch", "pacman -S cuda", "pacman -S nccl"),
    ] {
        let scratch = Scratch::new();
        Toolkit::new("12.4").system(&scratch.sysroot());
        files::write(scratch.sysroot().join("etc/os-release"), os_release);
        assert_eq!(fix_for(&scratch, &["--require", "profiler"]), format!("sudo {profiler}"));
        // zypper cannot be held to one CUDA major.
        let expected = if nccl.is_empty() {
            "add NCCL for CUDA 12.4 with NVIDIA's installer".into()
        } else {
            format!("sudo {nccl}")
        };
        assert_eq!(fix_for(&scratch, &["--require", "nccl"]), expected);
    }
}

#[test]
fn nvidias_names_follow_the_release() {
    for (release, missing, flags, expected) in [
        ("12.1", Some(Part::Crt), ["--require", "crt"], "cuda-nvcc-12-1"),
        ("12.2", Some(Part::Crt), ["--require", "crt"], "cuda-crt-12-2"),
        ("13.3", Some(Part::Cccl), ["--require", "cccl"], "cccl-13-3"),
        ("12.4", None, ["--require", "cufilt"], "cuda-cuxxfilt-12-4"),
        ("12.4", None, ["--cudnn", "8"], "'libcudnn8=*+cuda12.?' 'libcudnn8-dev=*+cuda12.?'"),
        ("12.4", None, ["--cudnn", "9"], "cudnn9-cuda-12"),
    ] {
        let scratch = Scratch::new().with_apt();
        let mut toolkit = Toolkit::new(release);
        if let Some(component) = missing {
            toolkit = toolkit.without(component);
        }
        toolkit.system(&scratch.sysroot());
        assert_eq!(fix_for(&scratch, &flags), format!("sudo apt install {expected}"));
    }
}

#[test]
fn debian_is_not_sent_to_a_package_that_lacks_the_library() {
    let scratch = Scratch::new().with_apt();
    Toolkit::new("11.8").debian(&scratch.sysroot());
    assert_eq!(fix_for(&scratch, &["--require", "cufft"]), "sudo apt install nvidia-cuda-dev");
    assert_eq!(fix_for(&scratch, &["--require", "cutensor"]), "sudo apt install cutensor-cuda-11");
    assert_eq!(fix_for(&scratch, &["--require", "nvjitlink"]), "nvJitLink began with CUDA 12.0; pass --cuda '>=12.0'");
}

#[test]
fn a_release_that_is_installed_already_is_switched_to() {
    for (driver, code) in [
        (MockDriver::new(12070, &[86]).named("GeForce"), "driver-too-old"),
        (MockDriver::new(13000, &[61]), "gpu-too-old"),
    ] {
        let scratch = Scratch::new();
        let prefix = scratch.venv("env");
        for release in ["12.4", "13.0"] {
            Toolkit::new(release).system(&scratch.sysroot());
        }
        driver.system(&scratch);
        scratch.install(&prefix).args(["--arch", "80"]).succeeds().prints("13.0.99");
        let doctor = || Report::of(scratch.activated(&prefix, "cuda-shim doctor --json"));
        scratch.bash(&doctor().finds("error", code).fix).succeeds();
        assert_eq!(doctor().json["findings"], serde_json::json!([]));
    }
}

#[test]
fn no_command_is_for_a_manager_that_the_system_lacks_or_for_another_release() {
    let scratch = Scratch::new();
    assert_eq!(fix_for(&scratch, &["--cuda", "11.8"]).find("apt"), None);
    let scratch = scratch.with_apt();
    assert!(fix_for(&scratch, &["--cuda", "11.8"]).contains("sudo apt install nvidia-cuda-toolkit"));
    files::write(scratch.sysroot().join("etc/os-release"), "ID=debian\nVERSION_ID=\"13\"\n");
    assert_eq!(fix_for(&scratch, &["--cuda", "11.8"]), "sudo apt install cuda-toolkit-11-8");
}
