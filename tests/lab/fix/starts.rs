//! Environments that their own manager would wreck, if it were asked to add CUDA.

use super::{RUNTIME_12_9, add_wheels, assert_compiles, fix, online_shell, uv_environment};
use crate::support::doctor::DoctorFixture;
use crate::support::made_up::{self, MockDriver};
use crate::support::{Prefix, Scratch, Snapshot, files};

/// Puts a package on record that no index has.
fn private_package(prefix: &Prefix, requirement: &str) {
    let record = prefix.site_packages().join("company_private-1.0.dist-info");
    files::write(
        record.join("METADATA"),
        format!("Name: company-private\nVersion: 1.0\nRequires-Dist: {requirement}\n"),
    );
    files::write(record.join("RECORD"), "");
}

#[test]
fn a_uv_project_keeps_its_files_its_python_and_what_was_installed_by_hand() {
    let scratch = Scratch::new();
    let script = "uv init --bare --python python3; uv add nvidia-cuda-runtime==13.0.96; uv pip install six";
    online_shell(&scratch, script).succeeds();
    // From now on `uv add` would make the venv anew, and fail to build the project.
    files::write(scratch.work().join(".python-version"), "3.9\n");
    let project = scratch.work().join("pyproject.toml");
    files::write(&project, files::read(&project) + "[build-system]\nrequires = []\nbuild-backend = 'needs_nvcc'\n");
    let texts = || ["pyproject.toml", "uv.lock", ".venv/pyvenv.cfg"].map(|name| files::read(scratch.work().join(name)));
    let before = texts();
    online_shell(&scratch, "cuda-shim fix --yes").succeeds();
    assert_eq!(texts(), before);

    let fixture = DoctorFixture { prefix: Prefix::at(scratch.work().join(".venv")), scratch };
    fixture.scratch.activated(&fixture.prefix, "python -c 'import six'").succeeds();
    assert_compiles(&fixture, "13.0");
}

#[test]
fn a_later_nvcc_beside_pytorchs_headers_stays_and_one_that_matches_is_used() {
    let fixture = uv_environment("nvidia-cuda-runtime==13.0.96 nvidia-{cuda-nvcc,cuda-crt,nvvm}==13.2.51");
    private_package(&fixture.prefix, "nvidia-cuda-nvcc>=13.2");
    fix(&fixture, "");
    assert_compiles(&fixture, "13.0");
    fixture.scratch.command(fixture.wheel("cu13/bin/nvcc")).arg("--version").succeeds().prints("release 13.2");
    assert_eq!(fixture.report_after("").codes("error"), [""; 0]);
}

#[test]
fn a_conda_environment_that_cannot_be_solved_with_cuda_12_gets_it_all_the_same() {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    let record = r#"{"name": "pytorch-cuda", "version": "12.4", "build": "0", "constrains": ["cuda-nvcc-impl <0"]}"#;
    files::write(prefix.join("conda-meta/pytorch-cuda-12.4-0.json"), record);
    files::write(prefix.join("conda-meta/pinned"), "cuda-version 11.8.*\n");
    let fixture = DoctorFixture { scratch, prefix };
    fix(&fixture, "--cuda 12.4");
    assert_compiles(&fixture, "12.4");
}

#[test]
fn beside_condas_base_the_projects_venv_is_the_prefix() {
    let scratch = Scratch::new();
    let base = scratch.conda_prefix("base");
    files::folder(base.join("condabin"));
    let (venv, before) = (scratch.venv("home/work/.venv"), Snapshot::of(&base));
    made_up::torch(&venv, Some("12.8"));
    let plan =
        scratch.shim(["fix", "--dry-run"]).env("CONDA_PREFIX", base.as_str()).on_path(base.join("bin")).succeeds();
    plan.prints(format!("Plan for {venv}:")).prints("for CUDA 12.8");
    before.assert_untouched();
}

#[test]
fn a_venv_that_shares_its_bases_packages_still_imports_them() {
    let scratch = Scratch::new();
    let script = "micromamba create --quiet --prefix ../../base --channel conda-forge python=3.12
        uv pip install --quiet --python ../../base/bin/python nvidia-cuda-runtime-cu12==12.4.127
        ../../base/bin/python -m venv --system-site-packages --without-pip ../../env";
    online_shell(&scratch, script).succeeds();
    let fixture = DoctorFixture { prefix: Prefix::at(scratch.path("env")), scratch };
    fix(&fixture, "--require nvtx");
    fixture.scratch.activated(&fixture.prefix, "python -c 'import nvidia.cuda_runtime'").succeeds();
    assert_compiles(&fixture, "12.4");
}

#[test]
fn the_release_is_one_that_the_source_has() {
    let scratch = Scratch::new();
    MockDriver::new(13050, &[90]).system(&scratch);
    let fixture = DoctorFixture { prefix: scratch.conda_prefix("env"), scratch };
    fix(&fixture, "").prints("CUDA 13.");
    assert_eq!(fixture.report_after("").codes("error"), [""; 0]);
}

#[test]
fn a_build_number_is_honoured() {
    let fixture = uv_environment("");
    fix(&fixture, "--cuda 13.2.51");
    fixture.scratch.activated(&fixture.prefix, "nvcc --version").succeeds().prints("V13.2.51");
}

#[test]
fn the_compiler_goes_with_its_release() {
    let fixture = uv_environment(RUNTIME_12_9);
    fix(&fixture, "");
    online_shell(&fixture.scratch, &format!("uv pip uninstall --python {} nvidia-cuda-runtime-cu12", fixture.prefix))
        .succeeds();
    add_wheels(&fixture, "nvidia-cuda-runtime==13.0.96");
    made_up::torch(&fixture.prefix, Some("13.0"));
    let plan = fixture.scratch.shim_in(&fixture.prefix, "fix").arg("--dry-run").succeeds();
    plan.prints("for CUDA 13.0").omits("12.9");
    files::remove(fixture.prefix.site_packages().join("torch"));
    fix(&fixture, "");
    assert_compiles(&fixture, "13.0");
    let left = files::children(fixture.prefix.join("lib/cuda-shim"));
    assert!(left.iter().all(|path| !path.ends_with("compiler") && !path.as_str().contains(".fetched-")), "{left:?}");
}

#[test]
fn with_no_environment_releases_stand_side_by_side() {
    let scratch = Scratch::new();
    scratch.copy_consumers();
    files::write(scratch.work().join("Makefile"), "all:\n\tnvcc saxpy.cu -o saxpy && ./saxpy && nvcc --version\n");
    online_shell(&scratch, "cuda-shim fix --yes --cuda 12.4; cuda-shim fix --yes --cuda 12.9").succeeds();
    for release in ["12.4", "12.9"] {
        scratch.shim(["run", "--cuda", release, "--", "make"]).succeeds().prints(format!("release {release}"));
        scratch.shim(["list"]).succeeds().prints(format!("releases/{release}"));
    }
    files::write(scratch.work().join("cuda-shim.toml"), "cuda = '12.4'\nrequire = ['cuobjdump', 'nvprune']\n");
    let script = "cuda-shim fix --yes; cuda-shim run -- make; cuda-shim run -- cuobjdump -sass saxpy; cuda-shim run -- nvprune --version";
    online_shell(&scratch, script).succeeds().prints("release 12.4").prints("EXIT");

    let releases = scratch.home().join(".local/share/cuda-shim/releases");
    scratch.shim_in(&releases.join("12.9"), "uninstall").succeeds();
    assert_eq!(files::children(&releases), [releases.join("12.4")]);
}
