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
    let log = with_pip(&scratch, &prefix, &add);
    scratch.shim_in(&prefix, "fix").arg("--yes").succeeds().prints("lacks CCCL").says("Installed into");
    assert_eq!(
        files::read(&log),
        "-m\npip\ninstall\nnvidia-cuda-cccl\ncuda-toolkit[cccl]==13.0.*\nnvidia-cuda-runtime==13.0.99\n"
    );
    assert!(prefix.root().join("include/cccl/thrust/version.h").exists());

    let everything = Snapshot::of(scratch.path(""));
    scratch.shim_in(&prefix, "fix").succeeds().says("No package is missing").says("Nothing to change");
    everything.assert_untouched();
}

#[test]
fn beside_pytorch_it_aims_at_what_extensions_include_and_keeps_pytorchs_pins() {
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
    let pin = |flags: &[&str]| plan(&scratch, &prefix, flags).split("cuda-version=").nth(1).unwrap()[..4].to_owned();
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
    let merged = format!("conda install -p {prefix} -c conda-forge cuda-cccl cuda-nvcc cuda-version=12.4");
    let text = format!("  fix: {merged}\n  or: cuda-shim fix --prefix {prefix}\n");
    for command in ["doctor", "install"] {
        let outcome = scratch.shim_in(&prefix, command).outcome();
        let said = format!("{}{}", outcome.tells(&text).stdout, outcome.stderr);
        assert_eq!(said.matches("conda install").count(), 1, "{outcome}");
    }
    let report = Report::of(scratch.shim_in(&prefix, "doctor").arg("--json"));
    assert_eq!(report.json["merged"]["fix"], merged);
    let step = &report.json["findings"][0]["remedy"]["steps"][0];
    assert_eq!(step["manager"], json!({ "name": "conda", "program": "conda", "environment": prefix.as_str() }));
    assert_eq!(step["packages"][1], json!({ "name": "cuda-version", "extras": [], "version": "=12.4" }));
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
    assert!(planned.contains("pip install nvidia-nccl-cu12==2.27.3 --force-reinstall --no-deps\n"), "{planned}");
}
