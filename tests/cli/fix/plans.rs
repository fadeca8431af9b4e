//! What `fix` plans, and that it does just that.

use serde_json::json;

use super::{lacking_cccl, with_pip};
use crate::support::doctor::Report;
use crate::support::made_up::{self, AddOn, MockDriver, Part, Toolkit};
use crate::support::{Prefix, Scratch, Snapshot, files};

fn plan(scratch: &Scratch, prefix: &Prefix, flags: &[&str]) -> String {
    scratch.shim_in(prefix, "fix").arg("--dry-run").args(flags).succeeds().stdout
}

#[test]
fn it_installs_then_writes_the_files_and_a_second_run_changes_nothing() {
    let scratch = Scratch::new();
    let (prefix, add) = lacking_cccl(&scratch, "an env & more");
    let (log, packages) = (with_pip(&scratch, &prefix, &add), Snapshot::of(prefix.site_packages()));
    scratch.shim_in(&prefix, "fix").arg("--yes").succeeds().says("Fetching nvidia-cuda-cccl").says("Installed into");
    assert!(
        files::read(&log).ends_with(" nvidia-cuda-cccl==13.0.99.* nvidia-cuda-runtime==13.0.*\n"),
        "{}",
        files::read(&log)
    );
    assert!(
        packages.changes().iter().all(|change| change.starts_with("added ") && change.contains("shim")),
        "{:?}",
        packages.changes()
    );
    assert!(prefix.root().join("include/cccl/thrust/version.h").exists());

    let everything = Snapshot::of(scratch.path(""));
    scratch.shim_in(&prefix, "fix").succeeds().says("No package is missing").says("Nothing to change");
    everything.assert_untouched();
}

#[test]
fn beside_pytorch_it_aims_at_what_extensions_include() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.8").without(Part::Crt).without(Part::Cccl).wheels(&prefix);
    made_up::torch(&prefix, Some("12.8"));
    let metadata = "Name: torch\nRequires-Dist: nvidia-cublas-cu12==12.8.99; platform_system == \"Linux\"\n";
    files::write(prefix.site_packages().join("torch-2.8.0+cu128.dist-info/METADATA"), metadata);
    with_pip(&scratch, &prefix, "exit 1");
    let everything = Snapshot::of(scratch.path(""));
    scratch.assert_snapshot("fix-plan-beside-pytorch", scratch.shim_in(&prefix, "fix").arg("--dry-run").succeeds());
    assert_eq!(plan(&scratch, &prefix, &["--runtime-only"]), "");
    everything.assert_untouched();
}

#[test]
fn the_release_is_the_requests_then_pytorchs_then_the_newest_that_the_machine_runs() {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    let pin = |flags: &[&str]| plan(&scratch, &prefix, flags).split("for CUDA ").nth(1).unwrap()[..4].to_owned();
    assert_eq!(pin(&[]), "13.0");
    MockDriver::new(12070, &[86]).system(&scratch);
    assert_eq!(pin(&[]), "12.6");
    MockDriver::new(13020, &[61]).system(&scratch);
    assert_eq!(pin(&[]), "12.9");
    MockDriver::new(13020, &[90]).system(&scratch);
    assert_eq!(pin(&[]), "13.2");
    assert_eq!(pin(&["--cuda", "12"]), "12.9");
    made_up::torch(&prefix, Some("12.4"));
    assert_eq!(pin(&[]), "12.4");
    assert_eq!(pin(&["--cuda", "12.6"]), "12.6");
}

#[test]
fn with_pytorch_and_no_gpu_it_says_that_builds_need_an_architecture() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    made_up::torch(&prefix, Some("13.0"));
    let doctor = || Report::of(scratch.shim_in(&prefix, "doctor").arg("--json"));
    scratch.bash(&doctor().finds("note", "no-architecture").names("--arch").fix).succeeds();
    doctor().lacks("no-architecture");
}

#[test]
fn several_findings_get_one_command_and_json_has_it_as_data() {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    Toolkit::new("12.4").without(Part::Nvcc).without(Part::Cccl).conda(&prefix);
    let merged = format!(
        "cuda-shim fix --prefix {prefix}  # fetches cuda-cccl cuda-cudart-dev cuda-nvcc-impl for CUDA 12.4 from conda-forge"
    );
    let text = format!("  fix: {merged}\n");
    for command in ["doctor", "install"] {
        let outcome = scratch.shim_in(&prefix, command).outcome();
        let said = format!("{}{}", outcome.tells(&text).stdout, outcome.stderr);
        assert_eq!(said.matches("cuda-shim fix").count(), 1, "{outcome}");
    }
    let report = Report::of(scratch.shim_in(&prefix, "doctor").arg("--json"));
    assert_eq!(report.json["merged"]["fix"], merged);
    let step = &report.json["findings"][0]["remedy"]["steps"][0];
    assert_eq!([&step["action"], &step["releases"]], [&json!("install-compiler"), &json!(["12.4"])]);
    assert_eq!(step["packages"][0], json!({ "name": "cuda-cccl", "version": "" }));
}

#[test]
fn a_wheel_that_another_majors_overwrote_is_written_again_at_its_own_version() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.8").wheels(&prefix);
    with_pip(&scratch, &prefix, "exit 1");
    AddOn::nccl("2.27.3").for_cuda(12).wheel(&prefix);
    let record = prefix.site_packages().join("nvidia_nccl_cu12-2.27.3.dist-info/RECORD");
    files::write(record, "nvidia/nccl/include/nccl.h,sha256=x,5\n");
    // A header that was patched by hand is no damage.
    assert_eq!(plan(&scratch, &prefix, &["--runtime-only"]), "");

    AddOn::nccl("2.29.7").for_cuda(13).wheel(&prefix);
    let planned = plan(&scratch, &prefix, &["--runtime-only"]);
    assert!(planned.contains("Restore the files of nvidia-nccl-cu12==2.27.3\n"), "{planned}");
}

#[test]
fn a_wheel_that_conda_has_repackaged_is_not_pips_to_repair() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    let record = prefix.site_packages().join("nvidia_dali_cuda120-1.50.0.dist-info");
    files::write(record.join("RECORD"), "nvidia/dali/libdali.so,sha256=x,5\n");
    files::write(record.join("INSTALLER"), "conda\n");
    assert_eq!(plan(&scratch, &prefix, &["--runtime-only"]), "");
    files::write(record.join("INSTALLER"), "pip\n");
    assert!(plan(&scratch, &prefix, &["--runtime-only"]).contains("Restore the files of nvidia-dali-cuda120==1.50.0"));
}

#[test]
fn beside_pytorch_the_compiler_is_one_that_pytorch_accepts() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    made_up::torch(&prefix, Some("13.0"));
    let table = "\nCUDA_GCC_VERSIONS: VersionMap = {\n    '13.0': ((6, 0, 0), (14, 0)),\n}\n";
    files::write(prefix.site_packages().join("torch/utils/cpp_extension.py"), table);
    made_up::made_up_compiler(&scratch, &scratch.path("bin/g++"), 14);
    let fix = scratch.shim_in(&prefix, "fix").arg("--dry-run").env("PATH", scratch.path("bin")).succeeds();
    fix.prints("PyTorch accepts gcc up to 13").prints("gxx_linux-64<14").prints("ninja");
}

#[test]
fn with_no_environment_the_release_gets_a_prefix_of_its_own() {
    let scratch = Scratch::new();
    let fix = || scratch.shim(["fix", "--dry-run"]);
    fix().args(["--cuda", "12.4"]).succeeds().prints("/.local/share/cuda-shim/releases/12.4:").prints("for CUDA 12.4");
    files::write(scratch.work().join("cuda-shim.toml"), "cuda = '12.6'");
    fix().succeeds().prints("/releases/12.6:");
    files::write(scratch.work().join("uv.lock"), "");
    fix().exits(2).says("create it first, with `uv sync`");
}

#[test]
fn all_is_every_library_that_the_release_has() {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    let planned = plan(&scratch, &prefix, &["--cuda", "12.2", "--require", "all"]);
    assert!(["libnpp-dev", "libcufile-dev", "libnvjitlink-dev"].iter().all(|name| planned.contains(name)), "{planned}");
    assert!(!planned.contains("nvfatbin") && !planned.contains("cudnn"), "{planned}");
    Toolkit::new("12.4").conda(&prefix);
    let planned = plan(&scratch, &prefix, &["--require", "all"]);
    assert!(planned.contains("libnvfatbin-dev") && !planned.contains("libcublas"), "{planned}");
}
