//! The compatibility driver, in a prefix that machines with different drivers share.

use super::{hooked_venv, python};
use crate::support::made_up::{MockDriver, torch};
use crate::support::{Scratch, files};

#[test]
fn a_cuda_package_gets_it_where_it_works_and_the_probe_runs_once() {
    let scratch = Scratch::new();
    let venv = hooked_venv(&scratch, "env", "13.0");
    torch(&venv, Some("13.0"));
    files::write(venv.site_packages().join("torch-2.9.0+cu130.dist-info/RECORD"), "torch/version.py,,\n");
    let probes = scratch.path("probes");
    let counting = format!("FILE *log = fopen(\"{probes}\", \"a\"); fputs(\"x\", log); return fclose(log)");
    MockDriver::new(13020, &[90]).cuda_init(&counting).write(&scratch, &venv.join("lib/cuda-shim/compat/cuda-compat"));
    let has_compat = |module: &str| {
        let code = format!("import {module}; print(open('/proc/self/maps').read())");
        python(&scratch, &venv).args(["-c", &code]).succeeds().stdout.contains("cuda-compat/libcuda.so.1")
    };

    MockDriver::new(12080, &[90]).system(&scratch);
    assert!(!has_compat("json") && !probes.exists());
    assert!(has_compat("torch") && has_compat("torch"));
    assert_eq!(files::read(&probes), "x");

    MockDriver::new(13030, &[90]).system(&scratch);
    assert!(!has_compat("torch") && !has_compat("torch"));
    assert_eq!(files::read(&probes), "xx");
}
