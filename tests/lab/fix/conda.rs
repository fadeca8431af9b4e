//! Fixes in conda environments.

use super::{assert_fix_works, online_shell, write_config};
use crate::support::doctor::DoctorFixture;
use crate::support::made_up::Toolkit;
use crate::support::{Scratch, files};

#[test]
fn components_are_added_and_repaired() {
    let fixture = DoctorFixture::real("conda124");
    files::remove(fixture.prefix.join("targets/x86_64-linux/include/crt"));
    assert_fix_works(&fixture, "error", "missing-part").suggests("the files of cuda-crt");

    write_config(&fixture, "require = ['nvtx', 'profiler']");
    assert_fix_works(&fixture, "error", "missing-part");
}

#[test]
fn adding_nvcc_ends_the_warning_about_another_releases() {
    let fixture = DoctorFixture::real("conda124");
    Toolkit::new("13.0").system(&fixture.scratch.sysroot());
    assert_fix_works(&fixture, "warning", "foreign-nvcc");

    write_config(&fixture, "require = ['cufilt']");
    assert_fix_works(&fixture, "error", "missing-part").suggests("cuda-cuxxfilt");
}

#[test]
fn a_pixi_project_keeps_its_manifest_and_lock() {
    let scratch = Scratch::new();
    let manifest = "[workspace]\nchannels = ['conda-forge']\nplatforms = ['linux-64']\n[dependencies]\ncuda-version = '12.4.*'\ncuda-cudart-dev = '*'\n";
    files::write(scratch.work().join("pixi.toml"), manifest);
    let script = "pixi install; sha256sum pixi.* .pixi/envs/default/conda-meta/*.json >sums; cuda-shim fix --yes; sha256sum --check --quiet sums
        pixi install --locked; cuda-shim run -- nvcc --version";
    online_shell(&scratch, script).succeeds().prints("release 12.4");
}
