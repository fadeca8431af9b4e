//! Meson's own CUDA dependency and language, and its use of pkg-config.

use super::{CONDA_129, WHEELS_12, WHEELS_13};
use crate::support::files;

const BUILD: &str = "meson setup build || { cat build/meson-logs/meson-log.txt; exit 1; }; ninja -C build\n";

#[test]
fn the_cuda_dependency_needs_no_nvcc() {
    let (scratch, prefix) = WHEELS_12.installed();
    files::write(
        scratch.work().join("meson.build"),
        "project('consumer', 'c')
        executable('runtime', 'runtime.c', dependencies: dependency('cuda', version: '>=12.9', modules: ['cudart']))
        executable('nvrtc', 'nvrtc.c', dependencies: dependency('nvrtc'))",
    );
    let script = format!("{BUILD}env -i build/runtime; env -i build/nvrtc");
    scratch.activated(&prefix, &script).succeeds().prints(WHEELS_12.runtime).prints(WHEELS_12.nvrtc());
}

#[test]
fn the_cuda_language_and_cudnn_build_together() {
    for real in [WHEELS_13, CONDA_129] {
        let (scratch, prefix) = real.installed();
        files::write(
            scratch.work().join("meson.build"),
            "project('consumer', 'c', 'cuda')
            executable('saxpy', 'saxpy.cu', dependencies: dependency('cuda', modules: ['cublas']))
            executable('cudnn', 'cudnn.c', dependencies: dependency('cudnn', version: '>=9'))",
        );
        // Meson hands conda's LDFLAGS to nvcc, with their `-Wl,` options.
        let script = format!("{BUILD}env -i build/saxpy; env -i build/cudnn");
        scratch.activated(&prefix, &script).succeeds().prints(real.saxpy()).prints("cudnn: headers 9");
    }
}
