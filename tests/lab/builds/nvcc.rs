//! nvcc and the host compiler, called by hand as a Makefile calls them.

use super::{CONDA_129, WHEELS_13, assert_links_the_driver};
use crate::support::{Scratch, files};

#[test]
fn the_launcher_sees_every_library_without_activation() {
    let (scratch, prefix) = WHEELS_13.installed();
    files::write(scratch.work().join("cudnn.cu"), files::read(scratch.work().join("cudnn.c")));
    let nvcc = prefix.join("bin/nvcc");
    scratch.command(&nvcc).args(["cudnn.cu", "-lcudnn", "-lcuda"]).succeeds();
    scratch.bash("./a.out").succeeds().prints("cudnn: headers 92900, library 92900");
    scratch.command(&nvcc).arg("absent file.cu").exits(1).says("absent file.cu");
}

#[test]
fn separate_compilation_links() {
    for real in [WHEELS_13, CONDA_129] {
        let (scratch, prefix) = real.installed();
        let script = r#""$CUDA_HOME/bin/nvcc" -rdc=true -cudart shared saxpy.cu -lcudadevrt; ./a.out"#;
        scratch.activated(&prefix, script).succeeds().prints(real.saxpy());
    }
}

#[test]
fn a_makefiles_usual_flags_work() {
    for real in [WHEELS_13, CONDA_129] {
        let (scratch, prefix) = real.installed();
        let script = r#"
            flags=(-I"$CUDA_HOME/include" -L"$CUDA_HOME/lib64")
            cc "${flags[@]}" runtime.c -lcudart -o runtime; ./runtime
            cc "${flags[@]}" nvrtc.c -lnvrtc -o nvrtc; ./nvrtc
            cc "${flags[@]}" driver.c -lcuda -o driver"#;
        scratch.activated(&prefix, script).succeeds().prints(real.runtime).prints(real.nvrtc());
        assert_links_the_driver(&scratch, "driver");
    }
}

#[test]
fn a_prefix_without_nvcc_compiles_with_a_complete_toolkit_of_its_major() {
    let scratch = Scratch::new();
    scratch.copy_consumers();
    let prefix = scratch.clone_of("wheels12", "env");
    let complete = scratch.clone_of("conda129", "complete");
    scratch.install(&prefix).env("CUDA_HOME", complete.as_str()).succeeds();
    scratch.activated(&prefix, "nvcc saxpy.cu; ./a.out").succeeds().prints(CONDA_129.saxpy());
}
