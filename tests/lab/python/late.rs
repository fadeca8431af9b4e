//! The hook in a Python that is already running, and the compatibility driver's place in it.

use super::{assert_served_by, hook_folder, hooked_venv, python};
use crate::support::made_up::Toolkit;
use crate::support::{Scratch, files};

#[test]
fn it_can_be_applied_again_for_a_plain_folder_of_build_requirements() {
    let scratch = Scratch::new();
    let outer = hooked_venv(&scratch, "outer", "13.0");
    let overlay = scratch.plain_prefix("overlay");
    Toolkit::new("12.4").wheels(&overlay);
    files::write(overlay.site_packages().join("cuda_shim_auto-1.dist-info/METADATA"), "Name: cuda-shim-auto\n");
    scratch.install(&overlay).succeeds();

    let code = "import os, sys, _cuda_shim_hook as hook; hook.apply(sys.argv[1]); once = dict(os.environ), sys.meta_path[:]; \
        hook.apply(sys.argv[1]); assert once == (dict(os.environ), sys.meta_path); print(once[0])";
    let outcome = python(&scratch, &outer).args(["-c", code]).arg(overlay.site_packages()).succeeds();
    outcome.prints(format!("'CUDA_HOME': '{}'", overlay.root())).omits(outer.root());
}

#[test]
fn the_driver_is_loaded_once_before_the_first_package_that_uses_cuda() {
    let scratch = Scratch::new();
    let venv = hooked_venv(&scratch, "env", "13.0");
    for (name, module) in [("cupy_cuda13x", "cupy"), ("keopscore", "keopscore")] {
        files::write(venv.site_packages().join(module).join("__init__.py"), format!("print('{module}')"));
        let record = venv.site_packages().join(format!("{name}-13.0.dist-info"));
        files::write(record.join("METADATA"), format!("Name: {name}\nVersion: 13.0\n"));
        files::write(record.join("RECORD"), format!("{module}/__init__.py,,\n"));
    }
    assert_served_by(&venv, python(&scratch, &venv));
    files::folder(venv.join("lib/cuda-shim/compat"));
    assert_served_by(&venv, python(&scratch, &venv));

    files::write(hook_folder(&venv).join("driver.py"), "load = print");
    let outcome =
        python(&scratch, &venv).args(["-c", "import ctypes; print('first'); import cupy, keopscore"]).succeeds();
    assert_eq!(outcome.stdout, format!("first\n{venv}\ncupy\nkeopscore\n"));
}
